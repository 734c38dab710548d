package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/bench/sweep"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network/engines"
	"github.com/rmfbench/rmfbench/store"
)

type sampleCommand struct {
	Ref    string `arg:"" name:"run" help:"A run's id, as bench runs lists it, or the start of its key."`
	Count  int    `short:"n" default:"1000" help:"How many samples."`
	NFE    int    `name:"nfe" default:"1" help:"Evaluations of the network for each sample."`
	Label  string `placeholder:"CLASS" help:"The class to draw from, if the model was trained with labels (default: no label)."`
	Coords string `placeholder:"NAME" help:"Such as ambient (default: the dataset's own)."`
	Seed   int64  `help:"The same seed gives the same samples."`
	Engine string `placeholder:"NAME" help:"The engine (default: cpu)."`
	Out    string `placeholder:"FILE" help:"A .csv or .npy file (default: CSV on standard output)."`
}

func (c *sampleCommand) Run(a *app) error {
	const mostNFE = 1000
	if c.NFE < 1 || c.NFE > mostNFE {
		return fault.Input("--nfe must be between 1 and %d, not %d", mostNFE, c.NFE)
	}
	format, err := datasets.FormatOf(c.Out)
	if err != nil {
		return err
	}
	model, data, err := c.load(a)
	if err != nil {
		return err
	}
	defer model.Close()
	manifold, err := geometry.New(data.Manifold, data.Ambient)
	if err != nil {
		return err
	}
	if most := datasets.MaxValues / data.Ambient; c.Count < 1 || c.Count > most {
		return fault.Input("-n must be between 1 and %d on this dataset, not %d; for more, write several files with different --seed", most, c.Count)
	}
	coords := cmp.Or(c.Coords, data.Coords)
	if err := datasets.CheckCoords(manifold, coords); err != nil {
		return err
	}
	labels, err := c.labels(model, data)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error {
		points := make([]float64, c.Count*data.Ambient)
		if err := model.Sample(a.ctx, points, labels, c.NFE, c.Seed); err != nil {
			return err
		}
		if sum := floats.Sum(points); math.IsNaN(sum) || math.IsInf(sum, 0) {
			return fmt.Errorf("run %s gave samples that are not finite", c.Ref)
		}
		return datasets.WritePoints(w, format, manifold, coords, datasets.Part{Points: points}, nil)
	}
	if c.Out == "" {
		return write(a.stdout)
	}
	return a.writeFile(c.Out, write)
}

func (c *sampleCommand) load(a *app) (model *methods.Model, data store.Data, err error) {
	backend, err := engines.Find(c.Engine)
	if err != nil {
		return nil, data, err
	}
	st, err := store.OpenExisting(a.DB)
	if err != nil {
		return nil, data, err
	}
	defer st.Close()
	run, err := st.Find(c.Ref)
	if err != nil {
		return nil, data, err
	}
	if data, err = st.Data(run.Data); err != nil {
		return nil, data, err
	}
	model, err = sweep.LoadModel(st, run, backend, func() int { return runtime.GOMAXPROCS(0) })
	return model, data, err
}

func (c *sampleCommand) labels(model *methods.Model, data store.Data) ([]int, error) {
	class := slices.Index(data.Classes, c.Label)
	switch {
	case c.Label == "":
		return nil, nil
	case !model.Conditional():
		return nil, fault.Input("run %s was trained without labels; leave out --label", c.Ref)
	case class < 0:
		return nil, fault.Unknown("label", c.Label, data.Classes)
	}
	return slices.Repeat([]int{class}, c.Count), nil
}
