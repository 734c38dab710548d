package document

import (
	"context"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/rmfbench/rmfbench/reports/tables"
)

// pageHead forbids scripts and the network, so that the page is known to be whole.
const pageHead = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>` + title + `</title>
<style>
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2em; border-bottom: 1px solid #8888 }
pre { padding: .6em 1em; background: #8882; white-space: pre-wrap }
nav a { display: inline-block; margin-right: 1.5em }
figure { margin: 2em 0 }
img { width: 100%; min-width: 50rem; background: white } /* any narrower, and its labels could not be read */
` + tables.Style + `</style>
`

// WriteHTML writes the report as one page that holds its figures.
func (d *Document) WriteHTML(ctx context.Context, w io.Writer) error {
	if err := d.draw(ctx); err != nil {
		return err
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s<h1>%s</h1>\n<nav>\n", pageHead, title)
	for _, s := range d.sections {
		if s.level == 2 {
			fmt.Fprintf(&b, "<a href=\"#%s\">%s</a>\n", anchor(s.heading), html.EscapeString(s.heading))
		}
	}
	b.WriteString("</nav>\n")
	for _, s := range d.sections {
		if err := s.html(&b); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, b.String()+"</html>\n")
	return err
}

// WritePage writes some tables as a page of their own.
func WritePage(w io.Writer, some ...tables.Table) error {
	if _, err := io.WriteString(w, pageHead); err != nil {
		return err
	}
	return tables.Write(w, "html", some...)
}

func (s section) html(b *strings.Builder) error {
	escape := html.EscapeString
	if s.level > 0 {
		fmt.Fprintf(b, "<h%d id=\"%s\">%s</h%[1]d>\n", s.level, anchor(s.heading), escape(s.heading))
	}
	for _, text := range s.paragraphs {
		fmt.Fprintf(b, "<p>%s</p>\n", escape(text))
	}
	if len(s.commands) > 0 {
		fmt.Fprintf(b, "<pre>%s</pre>\n", escape(strings.Join(s.commands, "\n")))
	}
	if err := tables.Write(b, "html", s.tables...); err != nil {
		return err
	}
	for _, p := range s.pictures {
		b.WriteString("<figure>")
		if p.png != nil {
			fmt.Fprintf(b, "<div class=\"scroll\"><img alt=\"%s\" src=\"data:image/png;base64,%s\"></div>",
				escape(p.figure.Heading()), base64.StdEncoding.EncodeToString(p.png))
		}
		fmt.Fprintf(b, "\n<figcaption><strong>%s.</strong> %s</figcaption></figure>\n", escape(p.figure.Heading()), escape(p.caption))
	}
	return nil
}
