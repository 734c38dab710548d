package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/rmfbench/rmfbench/methods/network/engines"
	"github.com/rmfbench/rmfbench/reports/tables"
)

const compiled = "compiled"

// onGPU times RMF and RMF-MT on each shape. Every contender's float32 is TF32.
func (o options) onGPU(ctx context.Context, names string) error {
	chosen, err := chooseShapes(cmp.Or(names, "VB"))
	if err != nil {
		return err
	}
	backend, err := engines.Find(o.engine)
	if err != nil {
		return err
	}
	hardware, err := backend.Hardware("bfloat16")
	if err != nil {
		return err
	}
	// Without the variable, a JAX that cannot use the card would quietly be timed on the CPU.
	jaxCommand := []string{"env", "JAX_PLATFORMS=cuda", cmp.Or(os.Getenv("PEER_JAX"), "python3"), "benchmarks/peers/peer_jax.py"}
	torchCommand := func(mode string) []string {
		return []string{cmp.Or(os.Getenv("PEER_TORCH"), "python3"), "benchmarks/peers/peer_torch.py", "--device", "cuda", "--mode", mode}
	}
	var contenders []contender
	for _, precision := range precisions {
		contenders = append(contenders,
			contender{name: ours, precision: precision, command: []string{o.bench, "speed", "--json", "--engine", o.engine}},
			contender{name: jax, precision: precision, command: jaxCommand},
			contender{name: torch, precision: precision, command: torchCommand("eager")},
			contender{name: compiled, precision: precision, command: torchCommand("compiled")})
	}
	var results []result
	for _, s := range chosen {
		for _, method := range []string{"rmf", "rmf-mt"} {
			s.method, s.cores = method, 0
			r, err := o.race(ctx, s, contenders)
			if err != nil {
				return err
			}
			results = append(results, r)
		}
	}
	return reportGPU(os.Stdout, hardware, results)
}

// gpuRow also says whether the step meets the targets that reportGPU's note gives.
func (r result) gpuRow(precision string) (row []string, met bool) {
	ms := func(contender string) float64 { return r.milliseconds[entry{contender, precision}] }
	inTF32 := func(contender string) float64 { return r.milliseconds[entry{contender, "float32"}] }
	overEager, overBest := ms(torch)/ms(ours), min(ms(jax), ms(compiled))/ms(ours)
	overTF32 := min(inTF32(jax), inTF32(torch), inTF32(compiled)) / ms(ours)
	met = overEager >= 2 && overBest >= 1 && (precision == "float32" || overTF32 >= 2)
	row = []string{r.name, r.method, precision}
	for _, number := range []float64{ms(ours), ms(jax), ms(torch), ms(compiled), overEager, overBest, overTF32} {
		row = append(row, fmt.Sprintf("%.2f", number))
	}
	return append(row, map[bool]string{true: "met", false: "MISSED"}[met]), met
}

func reportGPU(w io.Writer, hardware string, results []result) (missed error) {
	t := tables.Table{
		Title:  "Milliseconds per training step on " + hardware,
		Header: tables.Texts("Shape", "Method", "Precision", ours, jax, torch, compiled, "× eager", "× best", "× TF32", "Targets"),
		Notes: []string{
			"× eager is our speed over eager PyTorch's, and must reach 2. × best is over the faster of JAX and compiled PyTorch, and must reach 1.",
			"× TF32 is over the fastest peer's in TF32, and must reach 2 in bfloat16. Our step includes the geometry, and the peers' steps do not.",
		},
	}
	for _, r := range results {
		for _, precision := range precisions {
			row, met := r.gpuRow(precision)
			if t.AddText(row...); !met {
				missed = errors.New("a target was missed")
			}
		}
	}
	return errors.Join(tables.Write(w, "text", t), missed)
}
