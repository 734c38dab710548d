package document

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/reports/paper"
	"github.com/rmfbench/rmfbench/reports/summary"
)

type picture struct {
	figure  paper.Figure
	sweep   *summary.Summary
	caption string
	png     []byte
	err     error // why it could not be drawn, which the caption says too
}

func (d *Document) addFigures() error {
	var pictures []*picture
	for _, f := range paper.Figures() {
		s, err := d.report.SweepFor(f)
		if err != nil {
			return err
		}
		if s == nil || f.Number == 0 && f.Samples && slices.ContainsFunc(pictures, func(p *picture) bool { return p.figure.Samples }) {
			continue
		}
		if i := slices.IndexFunc(d.used, func(s *summary.Summary) bool { return f.Part(s) != nil }); i >= 0 && f.Number == 0 {
			s = d.used[i] // that of the first table, rather than whichever ran last
		}
		pictures = append(pictures, &picture{figure: f, sweep: s})
		if err := d.use(s.Sweep); err != nil {
			return err
		}
	}
	if pictures != nil {
		d.add(section{level: 2, heading: "Figures", pictures: pictures})
	}
	return nil
}

// Undrawn says why the written report lacks a figure, or is nil.
func (d *Document) Undrawn() error {
	for _, s := range d.sections {
		for _, p := range s.pictures {
			if p.err != nil {
				return p.err
			}
		}
	}
	return nil
}

// draw renders the figures, as many at once as there are cores. One that cannot
// be drawn, say for want of its sample files, costs only itself.
func (d *Document) draw(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range d.sections {
		for _, p := range s.pictures {
			group.Go(func() error {
				if ctx.Err() == nil {
					p.draw(d.source)
				}
				return ctx.Err()
			})
		}
	}
	return group.Wait()
}

func (p *picture) draw(source figures.Source) {
	var png bytes.Buffer
	figure, err := source.Build(p.figure.Recipe, p.sweep)
	if err == nil {
		err = figure.Write(&png, "png")
	}
	if p.err = err; err != nil {
		p.caption = words.WithoutPaths(fmt.Sprintf("It could not be drawn from %s: %v", p.sweep.Name(), err))
		return
	}
	p.caption, p.png = figure.Caption, png.Bytes()
}
