// Package figures draws a sweep's curves and samples as PNG, SVG and PDF.
//
// A builder reads the store and fills a Figure with plain data: grids of panels
// and a legend. Write lays that out with gonum/plot.
package figures

import (
	"bytes"
	"html"
	"io"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// A Figure is a picture, by default seven inches wide: the text width of a two-column paper.
// Title and Caption are plain text for the page around it and are not drawn.
type Figure struct {
	Title, Caption string

	legend []key
	grids  []grid
	series []series // in the order in which they got their pens
	width  vg.Length
}

// WithWidth is the figure on a page of that many inches. Its text keeps its size, and its panels take more or fewer rows.
func (f Figure) WithWidth(inches float64) *Figure {
	f.width = vg.Length(inches) * vg.Inch
	return &f
}

// Relabel passes the panels' titles, the axes' labels and the legend through a function.
func (f *Figure) Relabel(rename func(string) string) {
	for i, k := range f.legend {
		f.legend[i].label = rename(k.label)
	}
	for _, g := range f.grids {
		for i := range g.panels {
			p := &g.panels[i]
			for _, text := range []*string{&p.title, &p.subtitle, &p.x.label, &p.y.label} {
				*text = rename(*text)
			}
			if p.bar != nil {
				p.bar.label = rename(p.bar.label)
			}
		}
	}
}

// Formats lists what Write takes.
func Formats() []string { return []string{"png", "svg", "pdf"} }

// Write renders the figure. The same figure always gives the same bytes, and
// any number of goroutines may write it at once.
func (f *Figure) Write(w io.Writer, format string) error {
	switch format {
	case "png":
		return writePNG(w, f.layOut())
	case "svg":
		return f.writeSVG(w, f.layOut())
	case "pdf":
		return f.writePDF(w, f.layOut())
	}
	return fault.Unknown("figure format", format, Formats())
}

func (f *Figure) writeSVG(w io.Writer, p *page) error {
	canvas := vgsvg.New(p.width, p.height)
	p.draw(canvas)
	var document bytes.Buffer
	if _, err := canvas.WriteTo(&document); err != nil {
		return err
	}
	// vgsvg cannot set line caps, a description, or fonts to fall back on.
	// Arial and Helvetica have the widths of Liberation Sans.
	const root = `xmlns:xlink="http://www.w3.org/1999/xlink">`
	_, err := strings.NewReplacer(
		root, `stroke-linecap="round" stroke-linejoin="round" role="img">`+
			"\n<title>"+html.EscapeString(printable(f.Title))+"</title><desc>"+html.EscapeString(printable(f.Caption))+"</desc>",
		`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
	).WriteString(w, document.String())
	return err
}

// draw paints the page on a canvas whose strokes have round caps and joins.
func (p *page) draw(canvas vg.Canvas) {
	c := draw.NewCanvas(canvas, p.width, p.height)
	c.SetColor(white)
	c.Fill(c.Path())
	for _, paint := range p.parts {
		paint(c)
	}
}
