package tables

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	markdownEscaper = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`, "#", `\#`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;")
	// An underscore between two letters or digits is never emphasis.
	innerUnderscore = regexp.MustCompile(`([\pL\pN])\\_([\pL\pN])`)
)

// Markdown escapes a text for one line or table cell of GitHub's Markdown.
func Markdown(text string) string {
	text = markdownEscaper.Replace(Line(text))
	if !strings.Contains(text, "_") {
		return text
	}
	return innerUnderscore.ReplaceAllString(text, "${1}_${2}")
}

// MarkdownCode sets a command as a block of code.
func MarkdownCode(command string) string { return "    " + Line(command) + "\n" }

func writeMarkdown(b *strings.Builder, l layout) {
	if l.Title != "" {
		fmt.Fprintf(b, "**%s**\n\n", Markdown(strings.TrimSpace(l.Title)))
	}
	if l.Source != "" {
		fmt.Fprintf(b, "%s\n\n", Markdown(l.Source))
	}
	markdownRow(b, l.header)
	for _, numeric := range l.numeric {
		if numeric {
			b.WriteString("|--:")
		} else {
			b.WriteString("|:--")
		}
	}
	b.WriteString("|\n")
	for _, row := range l.rows {
		markdownRow(b, row)
	}
	if len(l.Notes) > 0 {
		fmt.Fprintf(b, "\n%s\n", Markdown(strings.Join(l.Notes, " ")))
	}
	for i, note := range l.footnotes {
		fmt.Fprintf(b, "\n<sup>%s</sup> %s\n", mark(i), Markdown(note))
	}
	for _, command := range l.Commands {
		fmt.Fprintf(b, "\n%s\n\n%s", fillPrompt, MarkdownCode(command))
	}
}

func markdownRow(b *strings.Builder, row []spot) {
	for _, s := range row {
		text := Markdown(s.text)
		switch {
		case s.rank == Best:
			text = "**" + text + "**"
		case s.rank == Second:
			text = "<ins>" + text + "</ins>" // GitHub strips <u>
		case s.published && text != "":
			text = "*" + text + "*"
		}
		if s.marks != "" {
			text += "<sup>" + s.marks + "</sup>"
		}
		b.WriteString("| " + text + " ")
	}
	b.WriteString("|\n")
}
