package figures

import (
	"image/color"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// The colours are Okabe and Ito's, which stay apart under colour blindness.
var (
	blue      = rgb(0x0072b2)
	vermilion = rgb(0xd55e00)
	green     = rgb(0x009e73)

	ink   = rgb(0x222222)
	grey  = rgb(0x808080)
	faint = rgb(0xe4e4e4)
	white = rgb(0xffffff)
)

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// A pen is how one series is drawn. A zero width draws no line, and a nil shape no marker.
type pen struct {
	color  color.NRGBA
	width  vg.Length
	dashes []vg.Length
	shape  draw.GlyphDrawer
}

func (p pen) line() draw.LineStyle {
	return draw.LineStyle{Color: p.color, Width: p.width, Dashes: p.dashes}
}

func (p pen) marker() draw.GlyphStyle {
	return draw.GlyphStyle{Color: p.color, Radius: 1.9, Shape: p.shape}
}

var (
	gridPen = pen{color: faint, width: 0.4}
	edgePen = pen{color: grey, width: 0.5}
	// A graticule shows on land and shading too.
	graticulePen = pen{color: translucent(ink, 0.14), width: 0.4}
	rulePen      = pen{color: grey, width: 0.7, dashes: []vg.Length{2.5, 2.5}}
)

// lettering is centred text of that size in points.
func lettering(size vg.Length) text.Style {
	return text.Style{
		Color:   ink,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign:  draw.XCenter,
		YAlign:  draw.YCenter,
		Handler: plot.DefaultTextHandler,
	}
}

// printable makes one line of users' text, without the control characters that XML forbids.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, s)
}

// shorten cuts the middle out of text that is wider than width, since labels
// that share a beginning differ at the end.
func shorten(s string, style text.Style, width vg.Length) string {
	const longest = 200 // characters; more never fit on the page
	s = printable(s)
	runes := []rune(s)
	for keep := min(len(runes), longest) / 2; keep > 0 && style.Width(s) > width; keep-- {
		s = string(runes[:keep]) + "…" + string(runes[len(runes)-keep+1:])
	}
	return s
}
