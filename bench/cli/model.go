package cli

import (
	"os"
	"runtime"

	"github.com/rmfbench/rmfbench/bench/sweep"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network/engines"
	"github.com/rmfbench/rmfbench/store"
)

// modelFlags name a trained model, for every command that uses one.
type modelFlags struct {
	Ref    string `arg:"" name:"run" help:"A run's id, as bench runs lists it, or the start of its key."`
	Coords string `placeholder:"NAME" help:"The points' coordinates, such as ambient (default: the dataset's own)."`
	Engine string `placeholder:"NAME" help:"The engine (default: cpu)."`
	Out    string `placeholder:"FILE" help:"A .csv or .npy file (default: CSV on standard output)."`
}

// A storedModel is a run's model, with what the user needs to talk to it.
type storedModel struct {
	*methods.Model
	format  datasets.Format
	classes []string
}

// open loads the model. Close it afterwards.
func (f modelFlags) open(a *app) (m storedModel, err error) {
	backend, err := engines.Find(f.Engine)
	if err != nil {
		return m, err
	}
	st, err := store.OpenExisting(a.DB)
	if err != nil {
		return m, err
	}
	defer st.Close()
	run, err := st.Find(f.Ref)
	if err != nil {
		return m, err
	}
	data, err := st.Data(run.Data)
	if err != nil {
		return m, err
	}
	trained, err := sweep.LoadModel(st, run, data, a.registry)
	if err != nil {
		return m, err
	}
	if m.format, err = datasets.ParseFormat(trained.Manifold, data.Format, data.Coords); err == nil {
		m.format, err = m.format.In(f.Coords)
	}
	if m.classes = data.Classes; err == nil {
		m.Model, err = trained.Open(backend, func() int { return runtime.GOMAXPROCS(0) })
	}
	return m, err
}

// checkApartFrom keeps the output from replacing an input of its own kind.
func (f modelFlags) checkApartFrom(input string) error {
	out, _ := os.Stat(f.Out)
	if in, _ := os.Stat(input); os.SameFile(in, out) {
		return fault.Input("--out %s would replace the points that it is made from; choose another name", f.Out)
	}
	return nil
}
