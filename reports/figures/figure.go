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

// A Figure is a picture seven inches wide, the text width of a two-column paper.
// Title and Caption are plain text for the page around it and are not drawn.
type Figure struct {
	Title, Caption string

	legend []key
	grids  []grid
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
	canvas := vgsvg.New(pageWidth, p.height)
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
	c := draw.NewCanvas(canvas, pageWidth, p.height)
	c.SetColor(white)
	c.Fill(c.Path())
	for _, paint := range p.parts {
		paint(c)
	}
}
