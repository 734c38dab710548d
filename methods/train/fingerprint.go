package train

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network"
)

// Fingerprint identifies the code that decides the job's numbers, by what it does. It
// hashes a tiny network's losses, weights, samples and flow, from steps taken throughout
// the job's own schedule on a fixed problem. An edit that changes none of them changes
// no fingerprint, wherever its code lies. The reference backend must give the same bits
// on every processor.
func (j Job) Fingerprint(ctx context.Context, reference network.Backend) (string, error) {
	sum := digest{sha256.New()}
	if j.Engines() > 0 {
		fmt.Fprintln(sum, j.Method.Version, j.Backend.Version)
	} else {
		fmt.Fprintln(sum, j.Method.Version)
	}
	if j.Options.Prior.Pairing == "transport" { // the tiny problem has a pool of its own size
		fmt.Fprintln(sum, poolSize(j, 999), poolSize(j, 1<<30))
	}
	j.Backend, j.Threads, j.Classes = reference, func() int { return 1 }, min(j.Classes, 2)
	j.Network.Layers, j.Network.Width = min(j.Network.Layers, 3), min(j.Network.Width, 6)
	j.Settings.Batch, j.Settings.Precision = 8, "float32"
	if j.Settings.Equal > 0 && j.Settings.Equal < 1 { // both kinds of row must remain
		j.Settings.Equal = min(max(j.Settings.Equal, 1.0/8), 7.0/8)
	}
	j = j.Synthetic(24)
	j.miniature = true
	produce := func(ctx context.Context) (methods.Trained, error) { return j.rehearse(ctx, sum) }
	if j.Method.Fit != nil {
		produce = j.Fit
	}
	trained, err := produce(ctx)
	if err == nil {
		err = sum.addModel(ctx, trained, j)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16]), err
}

// rehearse takes steps from the first to the last of each stage. Then it takes some
// with large weights, which reach the caps and guards that a tame network does not.
func (j Job) rehearse(ctx context.Context, sum digest) (trained methods.Trained, err error) {
	t, err := New(ctx, j)
	if err != nil {
		return trained, err
	}
	defer t.Close()
	large := t.get(network.Weights)
	floats.Scale(8, large)
	for _, count := range []int{48, 4} {
		first := 0
		for _, s := range t.stages {
			for i := 0; i < count && err == nil; i++ {
				var report Report
				t.taken = first + (s.steps-1)*i/(count-1)
				report, err = t.Step(ctx)
				sum.add(report.Loss, report.Cosine)
			}
			first += s.steps
		}
		if err != nil && !errors.Is(err, ErrDiverged) {
			return trained, err
		}
		sum.add(t.get(network.Weights)...)
		if trained.Weights == nil {
			trained = t.Trained()
			t.engines[0].Set(network.Weights, large)
		}
	}
	return trained, nil
}

// A digest hashes numbers as float32, which hides the last bits that processors disagree on.
type digest struct{ hash.Hash }

func (d digest) add(numbers ...float64) {
	var bytes []byte
	for _, x := range numbers {
		if math.IsNaN(x) {
			x = math.Inf(1) // NaNs have many spellings
		}
		bytes = binary.LittleEndian.AppendUint32(bytes, math.Float32bits(float32(x)))
	}
	_, _ = d.Write(bytes) // a hash never fails
}

func (d digest) addModel(ctx context.Context, trained methods.Trained, j Job) error {
	const n = 4
	model, err := trained.Open(j.Backend, nil)
	if err != nil {
		return err
	}
	defer model.Close()
	d.add(trained.Weights...)
	points, column := make([]float64, n*j.Manifold.Ambient()), make([]float64, n)
	for _, nfe := range []int{1, 3} {
		err = errors.Join(err, model.Sample(ctx, points, nil, nfe, 0))
		d.add(points...)
	}
	if model.HasFlow() && model.HasLikelihood() {
		err = errors.Join(err, model.Flow(ctx, points, column, j.Val[:len(points)], []float64{0, 0.1, 0.5, 1}, nil))
		d.add(slices.Concat(points, column)...)
	}
	return err
}
