package tables

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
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
		fmt.Fprintf(b, "**%s**\n\n", Markdown(strings.TrimSpace(l.caption())))
	}
	if l.Source != "" {
		fmt.Fprintf(b, "%s\n\n", Markdown(l.Source))
	}
	b.WriteString(l.draw(renderer.NewMarkdown(), tw.PaddingDefault, func(s spot, _ int) string { return markdownCell(s) }))
	if text := l.paragraph(); text != "" {
		fmt.Fprintf(b, "\n%s\n", Markdown(text))
	}
	for i, note := range l.footnotes {
		fmt.Fprintf(b, "\n<sup>%s</sup> %s\n", mark(i), Markdown(note))
	}
	for _, command := range l.Commands {
		fmt.Fprintf(b, "\n%s\n\n%s", fillPrompt, MarkdownCode(command))
	}
}

func markdownCell(s spot) string {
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
	return text
}
