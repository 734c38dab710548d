package cli

import (
	"fmt"
	"io"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/words"
)

type densityCommand struct {
	modelFlags
	File   string `arg:"" help:"The points, in a file like the dataset's own or like those that bench sample writes."`
	Lowest int    `placeholder:"N" help:"Write only the N least likely points, the least likely first."`
}

func (c *densityCommand) Run(a *app) error {
	fileType, err := datasets.FileType(c.Out)
	if err != nil {
		return err
	}
	if c.Lowest < 0 {
		return fault.Input("--lowest must be at least 1, not %d", c.Lowest)
	}
	if err := c.checkApartFrom(c.File); err != nil {
		return err
	}
	model, err := c.open(a)
	if err != nil {
		return err
	}
	defer model.Close()
	if !model.HasLikelihood() {
		return fault.Input("run %s has no density: %s with these settings gives samples alone; kde and rfm have one", c.Ref, model.Method.Key)
	}
	points, skipped, err := model.format.ReadPoints(a.ctx, c.File)
	if err != nil {
		return err
	}
	if skipped > 0 {
		fmt.Fprintf(a.stderr, "Left out %s without a position.\n", words.Count(skipped, "row"))
	}
	return a.writeOutput(c.Out, densityFile, func(w io.Writer) error {
		densities, err := score.LogDensity(a.ctx, model.Manifold, model, points)
		if err != nil {
			return err
		}
		if c.Lowest > 0 {
			points, densities = lowest(points, densities, c.Lowest)
		}
		return model.format.WriteDensities(w, fileType, points, densities)
	})
}

// lowest returns the n points of least density, in rising order.
func lowest(points, densities []float64, n int) (picked, theirs []float64) {
	width, order := len(points)/len(densities), make([]int, len(densities))
	floats.ArgsortStable(densities, order)
	n = min(n, len(order))
	for _, i := range order[:n] {
		picked = append(picked, points[i*width:(i+1)*width]...)
	}
	return picked, densities[:n]
}
