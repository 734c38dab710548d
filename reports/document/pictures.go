package document

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

type picture struct {
	id, file       string
	sweep          *summary.Summary
	title, caption string
	png            []byte // nil if it could not be drawn; the caption then says why
}

// ChooseFigure returns the latest sweep that offers a figure, or nil.
func ChooseFigure(catalog *summary.Catalog, id string) (*summary.Summary, error) {
	return catalog.Latest(catalog.ForFigure(id), func(s *summary.Summary) bool { return figures.Offers(id, s) })
}

func (d *Document) addFigures() error {
	var pictures []*picture
	for _, id := range figures.IDs() {
		s, err := ChooseFigure(d.catalog, id)
		if err != nil {
			return err
		}
		p := &picture{id: id, file: "figures/figure-" + id + ".png", sweep: s, title: figures.Title(id)}
		if _, err := strconv.Atoi(id); err == nil {
			p.title = "Figure " + id + ". " + p.title
		} else if i := slices.IndexFunc(d.used, func(s *summary.Summary) bool { return figures.Offers(id, s) }); i >= 0 {
			p.sweep = d.used[i] // that of the first table, rather than whichever ran last
		}
		if s == nil || id == "samples" && slices.ContainsFunc(pictures, showsSamples) {
			continue
		}
		pictures = append(pictures, p)
		if err := d.use(p.sweep.Sweep); err != nil {
			return err
		}
	}
	if pictures != nil {
		d.add(section{level: 2, heading: "Figures", pictures: pictures})
	}
	return nil
}

func showsSamples(p *picture) bool { return p.id == "3" || p.id == "7" || p.id == "8" }

// draw renders the figures, as many at once as there are cores. One that cannot
// be drawn, say for want of its sample files, costs only itself.
func (d *Document) draw(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range d.sections {
		for _, p := range s.pictures {
			group.Go(func() error {
				if ctx.Err() == nil {
					p.draw(d.store)
				}
				return ctx.Err()
			})
		}
	}
	return group.Wait()
}

func (p *picture) draw(st *store.Store) {
	var png bytes.Buffer
	figure, err := figures.Build(p.id, st, p.sweep)
	if err == nil {
		err = figure.Write(&png, "png")
	}
	if err != nil {
		p.caption = withoutPaths(fmt.Sprintf("It could not be drawn from %s: %v", p.sweep.Name(), err))
		return
	}
	p.caption, p.png = figure.Caption, png.Bytes()
}
