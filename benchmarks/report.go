package main

import (
	"fmt"
	"io"
	"math"

	"github.com/rmfbench/rmfbench/reports/tables"
)

type entry struct{ contender, precision string }

// A result is all that was measured on one shape.
type result struct {
	shape
	milliseconds map[entry]float64
	peak         map[string]float64 // GFLOP/s on the shape's CPUs, by precision; zero if unknown
	hardware     map[string]string
}

// fastestPeer is the least time of any peer, in either precision.
func (r result) fastestPeer() float64 {
	best := math.Inf(1)
	for e, ms := range r.milliseconds {
		if e.contender != ours {
			best = min(best, ms)
		}
	}
	return best
}

func (r result) row(precision string) []string {
	ms := func(contender string) float64 { return r.milliseconds[entry{contender, precision}] }
	gflops, peak, share := r.flop()/ms(ours)/1e6, "", ""
	if p := r.peak[precision]; p > 0 {
		peak, share = fmt.Sprintf("%.0f", p), fmt.Sprintf("%.0f%%", 100*gflops/p)
	}
	return []string{
		r.name, precision, r.hardware[precision],
		fmt.Sprintf("%.2f", ms(ours)), fmt.Sprintf("%.2f", ms(jax)), fmt.Sprintf("%.2f", ms(torch)),
		fmt.Sprintf("%.2f", ms(jax)/ms(ours)), fmt.Sprintf("%.2f", r.fastestPeer()/ms(ours)),
		fmt.Sprintf("%.0f", gflops), peak, share,
	}
}

func report(w io.Writer, results []result) error {
	t := tables.Table{
		Title:  "Milliseconds per training step",
		Header: tables.Texts("Shape", "Precision", "Hardware", ours, jax, torch, "× JAX", "× fastest", "GFLOP/s", "Peak", "Share"),
		Notes: []string{
			"× JAX is our speed over JAX's in that precision, and × fastest over the fastest peer's in either precision.",
			"Our step includes the geometry, and the peers' steps do not. GFLOP/s counts the layers' matrix products alone.",
		},
	}
	for _, r := range results {
		t.Notes = append(t.Notes, r.String()+".")
		for _, precision := range precisions {
			if r.milliseconds[entry{ours, precision}] > 0 {
				t.AddText(r.row(precision)...)
			}
		}
	}
	return tables.Write(w, "text", t)
}
