package figures

import (
	"cmp"
	"image"
	"image/color"
	"image/png"
	"io"
	"slices"

	"git.sr.ht/~sbinet/gg"
	"gonum.org/v1/plot/vg/vgimg"
)

const dpi = 216 // three pixels to a point

func writePNG(w io.Writer, p *page) error {
	picture := image.NewRGBA(image.Rect(0, 0, int(p.width.Dots(dpi)), int(p.height.Dots(dpi))))
	context := gg.NewContextForRGBA(picture)
	context.SetLineCapRound()
	context.SetLineJoinRound()
	context.InvertY()
	p.draw(vgimg.NewWith(vgimg.UseImageWithContext(picture, context), vgimg.UseDPI(dpi)))
	return png.Encode(w, quantize(picture))
}

// quantize keeps the 256 commonest colours, told apart at five bits a channel,
// and gives the others the nearest of those. A figure has a few inks and their
// blends, so it looks the same in a third of the bytes.
func quantize(picture *image.RGBA) *image.Paletted {
	type bucket struct{ id, count, r, g, b int }
	bucketOf := func(p []uint8) int { return int(p[0]>>3)<<10 | int(p[1]>>3)<<5 | int(p[2]>>3) }
	buckets := make([]bucket, 1<<15)
	for p := picture.Pix; len(p) >= 4; p = p[4:] {
		id := bucketOf(p)
		b := &buckets[id]
		*b = bucket{id, b.count + 1, b.r + int(p[0]), b.g + int(p[1]), b.b + int(p[2])}
	}
	buckets = slices.DeleteFunc(buckets, func(b bucket) bool { return b.count == 0 })
	slices.SortStableFunc(buckets, func(a, b bucket) int { return cmp.Compare(b.count, a.count) })

	var palette color.Palette
	var index [1 << 15]uint8
	for _, b := range buckets {
		mean := func(sum int) uint8 { return uint8((sum + b.count/2) / b.count) }
		c := color.RGBA{R: mean(b.r), G: mean(b.g), B: mean(b.b), A: 255}
		if len(palette) < 256 {
			palette = append(palette, c)
		}
		index[b.id] = uint8(palette.Index(c))
	}
	out := image.NewPaletted(picture.Rect, palette)
	for i := range out.Pix {
		out.Pix[i] = index[bucketOf(picture.Pix[4*i:])]
	}
	return out
}
