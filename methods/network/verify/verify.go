// Package verify holds an engine against gorgonia, on the same weights and inputs.
package verify

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/graph"
)

// A Check is one thing that an engine computes.
type Check int

// The checks.
const (
	Outputs     Check = iota
	Derivatives       // forward mode, along x, r and t
	Gradients         // through the output, in both slots
	SecondOrder       // gradients through the output and its derivative
	Products          // of the slots
	AdamW             // its steps
	Muon
	Checks // counts the others
)

func (c Check) String() string {
	return [Checks]string{"outputs", "derivatives", "gradients", "second order", "products", "AdamW", "Muon"}[c]
}

// Tolerance is the largest relative error that rounding explains. float32 has 24
// bits, and sums over hundreds of terms in several layers cost about ten of them.
// bfloat16 starts from 8 bits, but rounds only the factors of matrix products,
// and so not in AdamW. TF32 has three bits more, less one where a card truncates.
// Muon takes TF32 at worst.
func Tolerance(c Check, precision string) float64 {
	switch {
	case c < AdamW && precision == "bfloat16":
		return 1.0 / 16
	case c != AdamW && precision != "float32":
		return 1.0 / 64
	}
	return 1e-4
}

func newFindings(backend network.Backend, precision string) (findings [Checks]Finding) {
	if backend.TF32 && precision == "float32" {
		precision = "TF32"
	}
	for c := range Checks {
		findings[c].Tolerance = Tolerance(c, precision)
	}
	return findings
}

// A Finding is the worst that one check saw.
type Finding struct {
	// Error is the largest difference within a tensor, relative to that tensor's
	// largest number. It is NaN if the engine gave a NaN.
	Error     float64
	Tolerance float64
	Where     string
}

// Passed is false for NaN.
func (f Finding) Passed() bool { return f.Error <= f.Tolerance }

func (f Finding) String() string {
	return fmt.Sprintf("off by %.2g, past %.2g, at %s", f.Error, f.Tolerance, f.Where)
}

func (f *Finding) consider(err float64, where string) {
	if !math.IsNaN(f.Error) && !(err <= f.Error) {
		f.Error, f.Where = err, where
	}
}

// A Result is what was found of one engine in one precision.
type Result struct {
	Engine, Hardware, Precision string
	Findings                    [Checks]Finding
}

// All checks each backend in every precision that it offers on this machine.
func All(ctx context.Context, backends []network.Backend) (results []Result, err error) {
	var j judge
	for _, backend := range backends {
		for _, precision := range []string{"float32", "bfloat16"} {
			hardware, err := backend.Hardware(precision)
			if err != nil {
				continue
			}
			findings, err := j.compare(ctx, backend, precision)
			if err != nil {
				return nil, err
			}
			results = append(results, Result{backend.Name, hardware, precision, findings})
		}
	}
	return results, nil
}

// A judge holds gorgonia's answers to the trials, computed when first needed.
type judge struct{ answers [][]observation }

func (j *judge) compare(ctx context.Context, backend network.Backend, precision string) (findings [Checks]Finding, err error) {
	findings = newFindings(backend, precision)
	for i, t := range trials {
		if err := ctx.Err(); err != nil {
			return findings, err
		}
		if i == len(j.answers) {
			answers, err := t.run(graph.Backend(), "float32")
			if err != nil {
				return findings, err
			}
			j.answers = append(j.answers, answers)
		}
		if err := t.hold(&findings, backend, precision, j.answers[i]); err != nil {
			return findings, err
		}
	}
	return findings, nil
}

// Quick holds a backend against another's float32, on one small network of each
// kind. Its error is the first mismatch.
func Quick(backend, reference network.Backend, precision string) error {
	findings := newFindings(backend, precision)
	for _, t := range quickTrials {
		answers, err := t.run(reference, "float32")
		if err == nil {
			err = t.hold(&findings, backend, precision, answers)
		}
		if err != nil {
			return err
		}
	}
	for c, f := range findings {
		if !f.Passed() {
			return fmt.Errorf("%v %v", Check(c), f)
		}
	}
	return nil
}

// hold adds to the findings how far a backend is from the answers.
func (t trial) hold(findings *[Checks]Finding, backend network.Backend, precision string, answers []observation) error {
	seen, err := t.run(backend, precision)
	if err != nil {
		return err
	}
	for k, want := range answers {
		t.compare(&findings[want.check], seen[k].values, want)
	}
	return nil
}

// compare takes each tensor by itself, so that a large one cannot hide a small one.
func (t trial) compare(f *Finding, got []float64, want observation) {
	where := want.name + " (" + t.String() + ")"
	if !want.perTensor {
		f.consider(relativeError(got, want.values), where)
		return
	}
	for _, tensor := range t.Tensors() {
		f.consider(relativeError(tensor.Of(got), tensor.Of(want.values)), tensor.Name+", "+where)
	}
}

func relativeError(got, want []float64) float64 {
	worst := 0.0
	for i := range want {
		worst = max(worst, math.Abs(got[i]-want[i])) // the built-in max keeps a NaN
	}
	if worst == 0 {
		return 0
	}
	return worst / floats.Norm(want, math.Inf(1))
}
