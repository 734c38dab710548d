package tables

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// writeLaTeX writes a float in ASCII that needs only booktabs. With graphicx
// loaded too, a table wider than the text is scaled to fit.
func writeLaTeX(b *strings.Builder, l layout) {
	b.WriteString("% Needs \\usepackage{booktabs}; with graphicx, a wide table shrinks to fit.\n\\begin{table}[htbp]\n\\centering\n")
	if l.Title != "" {
		fmt.Fprintf(b, "\\caption{%s}\n", latex(l.Title)) // LaTeX numbers the float itself
	}
	if l.ID != "" {
		fmt.Fprintf(b, "\\label{tab:%s}\n", Slug(l.ID))
	}
	b.WriteString("\\smallskip\\small\\setlength{\\tabcolsep}{3pt}\\providecommand{\\resizebox}[3]{#3}\n")
	b.WriteString("\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n")
	tabular(b, l)
	b.WriteString("}\n\\par\\smallskip\\raggedright\\footnotesize\n")
	if text := strings.TrimSpace(l.Source + " " + l.paragraph()); text != "" {
		fmt.Fprintf(b, "%s\\par\n", latex(text))
	}
	for i, note := range l.footnotes {
		fmt.Fprintf(b, "\\textsuperscript{%s}%s\\par\n", mark(i), latex(note))
	}
	for _, command := range l.Commands {
		fmt.Fprintf(b, "%s \\texttt{%s}\\par\n", fillPrompt, latex(command))
	}
	b.WriteString("\\end{table}\n")
}

func tabular(b *strings.Builder, l layout) {
	b.WriteString("\\begin{tabular}{@{}")
	for _, numeric := range l.numeric {
		if numeric {
			b.WriteByte('r')
		} else {
			b.WriteByte('l')
		}
	}
	b.WriteString("@{}}\n\\toprule\n")
	latexRow(b, l.header)
	for i, row := range l.rows {
		if i == 0 || l.Rows[i].Rule {
			b.WriteString("\\midrule\n")
		}
		latexRow(b, row)
	}
	b.WriteString("\\bottomrule\n\\end{tabular}")
}

func latexRow(b *strings.Builder, row []spot) {
	for i, s := range row {
		if i > 0 {
			b.WriteString(" & ")
		}
		text, spread := latex(s.text), ""
		if number.MatchString(s.text) {
			if text, spread, _ = strings.Cut(text, ` $\pm$ `); text[0] == '-' {
				text = "$-$" + text[1:]
			}
		}
		switch {
		case s.rank == Best:
			text = `\textbf{` + text + "}"
		case s.rank == Second:
			text = `\underline{` + text + "}"
		case s.published && text != "":
			text = `\textit{` + text + "}"
		}
		if b.WriteString(text); spread != "" { // small, so that a table fits one column of a paper
			b.WriteString(strings.Replace(`\textsubscript{$\pm$`+spread+"}", "$0.", "$.", 1))
		}
		if s.marks != "" {
			b.WriteString(`\textsuperscript{` + s.marks + "}")
		}
	}
	b.WriteString(" \\\\\n")
}

// latex escapes a text. A character that LaTeX's standard fonts lack is spelled
// as its code point, so that the document always compiles.
func latex(text string) string {
	var b strings.Builder
	runes := []rune(norm.NFC.String(Line(text)))
	for i, r := range runes {
		parts := []rune(norm.NFD.String(string(r)))
		switch {
		case latexSymbols[r] != "":
			b.WriteString(latexSymbols[r])
		case r == '-' && i > 0 && runes[i-1] == '-': // no ligature in --set
			b.WriteString("{}-")
		case r <= unicode.MaxASCII:
			b.WriteRune(r)
		case len(parts) == 2 && parts[0] <= unicode.MaxASCII && unicode.IsLetter(parts[0]) && latexAccents[parts[1]] != "":
			fmt.Fprintf(&b, `\%s{%c}`, latexAccents[parts[1]], parts[0])
		default:
			fmt.Fprintf(&b, "{[}%U{]}", r)
		}
	}
	return b.String()
}

var latexAccents = map[rune]string{
	0x300: "`", 0x301: "'", 0x302: "^", 0x303: "~", 0x304: "=", 0x306: "u", 0x307: ".", 0x308: `"`, 0x30a: "r", 0x30b: "H", 0x30c: "v", 0x327: "c",
}

var latexSymbols = map[rune]string{
	'\\': `$\backslash$`, '{': `$\{$`, '}': `$\}$`, '$': `\$`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`, '^': `\^{}`, '~': `\~{}`,
	'<': `$<$`, '>': `$>$`, '|': `$|$`, '"': `\texttt{"}`, '`': "\\`{}", '[': `{[}`, ']': `{]}`, '*': `{*}`,
	'–': `{--}`, '—': `{---}`, '‘': "{`}", '’': `{'}`, '“': "{``}", '”': `{''}`, '…': `\dots{}`,
	'ß': `\ss{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`, 'ø': `\o{}`, 'Ø': `\O{}`, 'ł': `\l{}`, 'Ł': `\L{}`, 'œ': `\oe{}`,
	'±': `$\pm$`, '−': `$-$`, '×': `$\times$`, '·': `$\cdot$`, '°': `$^\circ$`, '≤': `$\le$`, '≥': `$\ge$`, '≈': `$\approx$`, '≠': `$\ne$`,
	'↓': `$\downarrow$`, '↑': `$\uparrow$`, '→': `$\to$`, '∇': `$\nabla$`, '∞': `$\infty$`, '√': `$\surd$`, 'µ': `$\mu$`,
	'¹': `$^1$`, '²': `$^2$`, '³': `$^3$`, '⁷': `$^7$`, '₁': `$_1$`, '₂': `$_2$`,
	'α': `$\alpha$`, 'β': `$\beta$`, 'γ': `$\gamma$`, 'δ': `$\delta$`, 'ε': `$\varepsilon$`, 'ζ': `$\zeta$`, 'η': `$\eta$`, 'θ': `$\theta$`,
	'ι': `$\iota$`, 'κ': `$\kappa$`, 'λ': `$\lambda$`, 'μ': `$\mu$`, 'ν': `$\nu$`, 'ξ': `$\xi$`, 'ο': `$o$`, 'π': `$\pi$`, 'ρ': `$\rho$`,
	'σ': `$\sigma$`, 'ς': `$\varsigma$`, 'τ': `$\tau$`, 'υ': `$\upsilon$`, 'φ': `$\varphi$`, 'χ': `$\chi$`, 'ψ': `$\psi$`, 'ω': `$\omega$`,
	'Γ': `$\Gamma$`, 'Δ': `$\Delta$`, 'Θ': `$\Theta$`, 'Λ': `$\Lambda$`, 'Ξ': `$\Xi$`, 'Π': `$\Pi$`, 'Σ': `$\Sigma$`, 'Φ': `$\Phi$`,
	'Ψ': `$\Psi$`, 'Ω': `$\Omega$`,
}
