package figures

import (
	"image"
	"image/color"
	"io"
	"math"
	"strings"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pdfCanvas is the part of vg.Canvas that figures use. It stands in for
// gonum's vgpdf, which knows no Greek and stamps each file with the time.
type pdfCanvas struct {
	doc    *fpdf.Fpdf
	height float64
	width  vg.Length // of lines
}

func (f *Figure) writePDF(w io.Writer, p *page) error {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: p.width.Points(), Ht: p.height.Points()}})
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetTitle(basicPlane(f.Title), true)
	doc.SetSubject(basicPlane(f.Caption), true)
	// fpdf writes into the font's bytes while it makes a subset.
	doc.AddUTF8FontFromBytes("sans", "", append([]byte(nil), liberationsansregular.TTF...))
	doc.SetLineCapStyle("round")
	doc.SetLineJoinStyle("round")
	doc.AddPage()
	p.draw(&pdfCanvas{doc: doc, height: p.height.Points()})
	return doc.Output(w)
}

// basicPlane replaces the characters above U+FFFF, which fpdf cannot encode.
func basicPlane(s string) string {
	return strings.Map(func(r rune) rune {
		if r > 0xffff {
			return '?'
		}
		return r
	}, s)
}

// at converts to fpdf's coordinates, which run down from the top.
func (c *pdfCanvas) at(p vg.Point) (x, y float64) { return p.X.Points(), c.height - p.Y.Points() }

func (c *pdfCanvas) SetLineWidth(w vg.Length) {
	c.width = w
	c.doc.SetLineWidth(w.Points())
}

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	dashes := make([]float64, len(pattern))
	for i, length := range pattern {
		dashes[i] = length.Points()
	}
	c.doc.SetDashPattern(dashes, offset.Points())
}

func (c *pdfCanvas) SetColor(to color.Color) {
	plain := color.NRGBAModel.Convert(to).(color.NRGBA)
	r, g, b := int(plain.R), int(plain.G), int(plain.B)
	c.doc.SetDrawColor(r, g, b)
	c.doc.SetFillColor(r, g, b)
	c.doc.SetTextColor(r, g, b)
	c.doc.SetAlpha(float64(plain.A)/255, "Normal")
}

func (c *pdfCanvas) Push() { c.doc.TransformBegin() }
func (c *pdfCanvas) Pop()  { c.doc.TransformEnd() }

func (c *pdfCanvas) Rotate(radians float64) {
	c.doc.TransformRotate(radians*180/math.Pi, 0, c.height)
}

func (c *pdfCanvas) Stroke(path vg.Path) {
	if c.width > 0 {
		c.paint(path, "D")
	}
}

func (c *pdfCanvas) Fill(path vg.Path) { c.paint(path, "F") }

func (c *pdfCanvas) paint(path vg.Path, style string) {
	for _, part := range path {
		switch part.Type {
		case vg.MoveComp:
			c.doc.MoveTo(c.at(part.Pos))
		case vg.LineComp:
			c.doc.LineTo(c.at(part.Pos))
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.unsupported("a curved path")
		}
	}
	c.doc.DrawPath(style)
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.doc.SetFont("sans", "", face.Font.Size.Points())
	x, y := c.at(at)
	c.doc.Text(x, y, basicPlane(text))
}

func (c *pdfCanvas) Translate(vg.Point)                  { c.unsupported("a translation") }
func (c *pdfCanvas) Scale(_, _ float64)                  { c.unsupported("a scaling") }
func (c *pdfCanvas) DrawImage(vg.Rectangle, image.Image) { c.unsupported("an image") }

func (c *pdfCanvas) unsupported(what string) { c.doc.SetErrorf("the PDF writer cannot draw %s", what) }
