package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/fault"
)

type sampleCommand struct {
	modelFlags
	Count int    `short:"n" default:"1000" help:"How many samples."`
	Noise string `placeholder:"FILE" help:"Start from these points, in the same coordinates, and write a sample for each."`
	NFE   int    `name:"nfe" default:"1" help:"Evaluations of the network for each sample."`
	Label string `placeholder:"CLASS" help:"The class to draw from, if the model was trained with labels (default: no label)."`
	Seed  int64  `help:"The same seed gives the same samples."`
}

func checkNFE(nfe int) error {
	const most = 1000
	if nfe < 1 || nfe > most {
		return fault.Input("--nfe must be between 1 and %d, not %d", most, nfe)
	}
	return nil
}

func (c *sampleCommand) Run(a *app) error {
	fileType, err := datasets.FileType(c.Out)
	if err := cmp.Or(checkNFE(c.NFE), err); err != nil {
		return err
	}
	model, err := c.open(a)
	if err != nil {
		return err
	}
	defer model.Close()
	noise, err := c.noise(a, model)
	if err != nil {
		return err
	}
	if most := datasets.MaxValues / model.Manifold.Ambient(); c.Count < 1 || c.Count > most {
		return fault.Input("-n must be between 1 and %d on this dataset, not %d; for more, write several files with different --seed", most, c.Count)
	}
	labels, err := c.labels(model)
	if err != nil {
		return err
	}
	return a.writeOutput(c.Out, pointsFile.under(model.format), func(w io.Writer) error {
		points := make([]float64, c.Count*model.Manifold.Ambient())
		if err := model.SampleFrom(a.ctx, points, noise, labels, c.NFE, c.Seed); err != nil {
			return err
		}
		if sum := floats.Sum(points); math.IsNaN(sum) || math.IsInf(sum, 0) {
			return fmt.Errorf("run %s gave samples that are not finite", c.Ref)
		}
		return model.format.Write(w, fileType, datasets.Part{Points: points}, nil)
	})
}

func (c *sampleCommand) noise(a *app, model storedModel) ([]float64, error) {
	switch {
	case c.Noise == "":
		return nil, nil
	case model.Method.Flat || !model.HasFlow():
		return nil, fault.Input("%s does not start from noise on the manifold; leave out --noise", model.Method.Key)
	}
	noise, err := model.format.ReadSamples(a.ctx, c.Noise)
	c.Count = len(noise) / model.Manifold.Ambient()
	return noise, cmp.Or(c.checkApartFrom(c.Noise), err)
}

func (c *sampleCommand) labels(model storedModel) ([]int, error) {
	class := slices.Index(model.classes, c.Label)
	switch {
	case c.Label == "":
		return nil, nil
	case !model.Conditional():
		return nil, fault.Input("run %s was trained without labels; leave out --label", c.Ref)
	case class < 0:
		return nil, fault.Unknown("label", c.Label, model.classes)
	}
	return slices.Repeat([]int{class}, c.Count), nil
}
