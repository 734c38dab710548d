package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/bench/sweep"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network/engines"
	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/reports/paper"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// figureSource lets figures draw a store's runs with this program's manifolds and methods.
func (a *app) figureSource(st *store.Store) figures.Source {
	return figures.Source{Store: st, Manifolds: a.registry.Manifolds, Density: func(run store.Run) (figures.LogDensity, error) {
		if run.Settings["engine"] == nil { // samples that were made elsewhere
			return nil, nil
		}
		data, err := st.Data(run.Data)
		if err != nil {
			return nil, err
		}
		trained, err := sweep.LoadModel(st, run, data, a.registry)
		if err != nil || !trained.Method.HasLikelihood(trained.Manifold, trained.Shape.Settings) {
			return nil, err
		}
		return func(points []float64) ([]float64, error) { return a.logDensity(trained, points) }, nil
	}}
}

func (a *app) logDensity(trained methods.Trained, points []float64) ([]float64, error) {
	backend, err := engines.Find("")
	if err != nil {
		return nil, err
	}
	model, err := trained.Open(backend, func() int { return runtime.GOMAXPROCS(0) })
	if err != nil {
		return nil, err
	}
	defer model.Close()
	return score.LogDensity(a.ctx, model.Manifold, model, points)
}

// inches reads a width such as 3.25in, 8.5cm or 235pt, in TeX's points.
func inches(width string) (float64, error) {
	for unit, perInch := range map[string]float64{"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27} {
		number, ok := strings.CutSuffix(width, unit)
		if n, _ := strconv.ParseFloat(strings.TrimSpace(number), 64); ok && 2 <= n/perInch && n/perInch <= 20 {
			return n / perInch, nil
		}
	}
	return 0, fault.Input("--width takes a length from 2in to 20in, such as 3.25in, 8.5cm, 85mm or 235pt, and not %q", width)
}

func (c *reportCommand) writeFigure(a *app, st *store.Store, report paper.Report, labels *labels) error {
	recipe, err := paper.FindFigure(c.Figure)
	if err != nil {
		return err
	}
	format, err := c.format("a figure", figures.Formats()...)
	if err != nil {
		return err
	}
	width, err := inches(cmp.Or(c.Width, "7in"))
	if err != nil {
		return err
	}
	path := cmp.Or(c.Out, filepath.Join(filepath.Dir(a.DB), "figure-"+c.Figure+"."+format))
	if out, ok := a.stdout.(*os.File); path == "-" && ok && term.IsTerminal(int(out.Fd())) {
		return fault.Input("a figure is not written to a terminal; name a file with --out")
	}
	s, err := report.SweepFor(recipe)
	if s == nil && err == nil { // Build will say what this one lacks
		s, err = report.Load(report.Sweeps[0])
	}
	if err != nil {
		return err
	}
	figure, err := a.figureSource(st).Build(recipe.Recipe, s)
	if err != nil {
		return err
	}
	figure.Relabel(labels.rename)
	if err := labels.check(); err != nil {
		return err
	}
	if err := deliver(a, path, func(w io.Writer) error { return figure.WithWidth(width).Write(w, format) }); err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "%s. %s\n", tables.Line(figure.Title), tables.Line(figure.Caption))
	return nil
}
