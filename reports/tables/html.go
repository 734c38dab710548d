package tables

import (
	"fmt"
	"html"
	"net/url"
	"strings"
)

// Style is a style sheet for the HTML of tables. It takes its colours from the page, whose
// background is --card. On a narrow screen even "mean ± sd" wraps. A table that is still too wide
// scrolls, as does anything of the class "scroll", and is shaded at the edge that hides some of it.
const Style = `figure.table { margin: 1.5em 0 }
figure.table table, .scroll {
  display: block; overflow-x: auto;
  background: linear-gradient(var(--card, Canvas) 0 0) left / 24px 100% no-repeat local,
    linear-gradient(var(--card, Canvas) 0 0) right / 24px 100% no-repeat local,
    linear-gradient(to right, #888a, #8880) left / 24px 100% no-repeat, linear-gradient(to left, #888a, #8880) right / 24px 100% no-repeat
}
figure.table figcaption { font-weight: 600 }
figure.table table { width: fit-content; max-width: 100%; border-collapse: collapse; margin: .5em 0; border-block: 2px solid; font-variant-numeric: tabular-nums; font-size: 14px }
figure.table th, figure.table td { padding: .2em .6em; text-align: left }
figure.table thead tr { border-bottom: 1px solid }
figure.table tr.rule { border-top: 1px solid #8888 }
figure.table .number { text-align: right }
figure.table td.number { white-space: nowrap }
figure.table .paper { font-style: italic; font-weight: normal; opacity: .7 }
figure.table sup { line-height: 0 }
figure.table p { margin: .2em 0; font-size: .85em; opacity: .8 }
@media (max-width: 640px) {
  figure.table table { font-size: 13px }
  figure.table th, figure.table td { padding: .2em .3em }
  figure.table td.number { white-space: normal }
}
`

func writeHTML(b *strings.Builder, l layout) {
	b.WriteString("<figure class=\"table\">\n")
	if l.Title != "" {
		fmt.Fprintf(b, "<figcaption>%s</figcaption>\n", htmlText(l.caption()))
	}
	if l.Source != "" {
		fmt.Fprintf(b, "<p class=\"source\">%s</p>\n", htmlText(l.Source))
	}
	b.WriteString("<table>\n<thead><tr>")
	htmlRow(b, "th", l.header, l.numeric)
	b.WriteString("</tr></thead>\n<tbody>\n")
	for i, row := range l.rows {
		if l.Rows[i].Rule {
			b.WriteString(`<tr class="rule">`)
		} else {
			b.WriteString("<tr>")
		}
		htmlRow(b, "td", row, l.numeric)
		b.WriteString("</tr>\n")
	}
	b.WriteString("</tbody>\n</table>\n")
	if text := l.paragraph(); text != "" {
		fmt.Fprintf(b, "<p>%s</p>\n", htmlText(text))
	}
	for i, note := range l.footnotes {
		fmt.Fprintf(b, "<p><sup>%s</sup> %s</p>\n", mark(i), htmlText(note))
	}
	for _, command := range l.Commands {
		fmt.Fprintf(b, "<p>%s <code>%s</code></p>\n", fillPrompt, htmlText(command))
	}
	b.WriteString("</figure>\n")
}

func htmlRow(b *strings.Builder, tag string, row []spot, numeric []bool) {
	for i, s := range row {
		text := htmlText(s.text)
		switch s.rank {
		case Best:
			text = "<strong>" + text + "</strong>"
		case Second:
			text = "<u>" + text + "</u>"
		}
		if link, err := url.Parse(s.link); s.link != "" && err == nil && link.Scheme == "" && link.Host == "" {
			text = `<a href="` + html.EscapeString(s.link) + `">` + text + "</a>"
		}
		if s.marks != "" {
			text += "<sup>" + s.marks + "</sup>"
		}
		var classes []string
		if numeric[i] {
			classes = append(classes, "number")
		}
		if s.published {
			classes = append(classes, "paper")
		}
		b.WriteString("<" + tag)
		if classes != nil {
			b.WriteString(` class="` + strings.Join(classes, " ") + `"`)
		}
		b.WriteString(">" + text + "</" + tag + ">")
	}
}

func htmlText(text string) string { return html.EscapeString(Line(text)) }
