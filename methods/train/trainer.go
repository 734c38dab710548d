package train

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network"
)

// ErrDiverged means that the loss or its gradient is no longer finite.
var ErrDiverged = errors.New("the loss or its gradient is not finite")

// A Trainer takes a job's steps. A step depends only on its number and on the
// engine's state, so a checkpoint of that state resumes a run exactly.
type Trainer struct {
	job          Job
	shape        network.Architecture
	stages       []stage
	taken        int
	engines      []network.Engine // the student's, then the teacher's
	net, teacher *methods.Field
	batches      batches
	updateFLOPs  float64
}

// A Report describes one step.
type Report struct {
	Loss float64
	// FLOPs counts the floating-point operations of its matrix products.
	FLOPs float64
	// Cosine is that between the gradients of L₁ and L₂, if HasCosine.
	Cosine    float64
	HasCosine bool
}

// New prepares a job's first step, and fits its prior if it has a mixture. Close the
// trainer afterwards.
func New(ctx context.Context, job Job) (*Trainer, error) {
	t := &Trainer{job: job, shape: job.Architecture(), stages: schedule(job)}
	t.updateFLOPs = t.shape.StepFLOPs(job.Settings.Optimizer)
	if t.batches = newBatches(ctx, job, t.shape.Labels); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	weights := job.Teacher
	if job.Method.Teacher == nil {
		weights = t.shape.Initial(stream.New(job.Seed, "weights").Rand)
		if t.batches.paired { // the noise is nearly the data already, so start by leaving it be
			t.shape.ZeroOutput(weights)
		}
	}
	engine, err := t.addEngine(weights)
	if err != nil {
		return nil, err
	}
	t.net = methods.NewField(job.Method.Space(job.Manifold), t.shape, engine)
	t.net.UseFrequencies(job.frequencies())
	if job.Method.Teacher != nil {
		if engine, err = t.addEngine(weights); err != nil {
			t.Close()
			return nil, err
		}
		t.teacher = t.net.Beside(engine)
	}
	return t, nil
}

func (t *Trainer) addEngine(weights []float64) (network.Engine, error) {
	engine, err := t.job.Backend.New(t.shape, network.Options{Precision: t.job.Settings.Precision, Threads: t.job.Threads})
	if err != nil {
		return nil, err
	}
	engine.Set(network.Weights, weights)
	t.engines = append(t.engines, engine)
	return engine, nil
}

// Close releases the engines.
func (t *Trainer) Close() {
	for _, engine := range t.engines {
		engine.Close()
	}
}

// Step takes the next step. After an error the weights are those of the last
// whole step: the trainer can give its Checkpoint, but must not step again.
// Stepping past the job's last step goes on at its final rate.
func (t *Trainer) Step(ctx context.Context) (Report, error) {
	engine, settings := t.engines[0], &t.job.Settings
	current, step := locate(t.stages, t.taken)
	if step == 0 && t.taken > 0 { // a new stage has a new loss, so Adam starts afresh
		zeros := make([]float64, t.shape.Size())
		engine.Set(network.Momentum, zeros)
		engine.Set(network.Variance, zeros)
	}
	report, err := t.accumulate(ctx, current, step)
	if err != nil {
		return report, err
	}
	products := engine.Products()
	if err := t.Err(); err != nil {
		return report, err
	}
	mix := current.join(products, &report)
	length := gradientLength(products, mix)
	if sum := report.Loss + length; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return report, ErrDiverged
	}
	if settings.Clip > 0 && length > settings.Clip {
		mix[0] *= settings.Clip / length
		mix[1] *= settings.Clip / length
	}
	t.taken++
	engine.Step(network.Update{
		Optimiser: settings.Optimizer, Mix: mix, Count: step + 1, Decay: settings.WeightDecay,
		Rate: current.rate(settings, step), Average: averaging(settings.Average, t.taken),
	})
	return report, nil
}

// accumulate puts the batch's gradient in the first slot, and that of L₂, if it
// is wanted, in the second.
func (t *Trainer) accumulate(ctx context.Context, current *stage, step int) (Report, error) {
	var report Report
	progress := float64(step) / float64(current.steps)
	rows, block := t.job.Settings.Batch, t.engines[0].Block()
	t.batches.rng.Jump(t.taken)
	for done := 0; done < rows; {
		if err := ctx.Err(); err != nil {
			return report, err
		}
		equal, left := done < current.equal, rows-done
		if equal {
			left = current.equal - done
		}
		n := min(block, left)
		done += n

		current.learn(t.net, t.draw(current, n, equal, progress), equal, 1/float64(rows), &report)
	}
	report.FLOPs = t.net.TakeFLOPs() + t.updateFLOPs
	return report, nil
}

// draw returns the next block of a stage's batch.
func (t *Trainer) draw(current *stage, rows int, equal bool, progress float64) methods.Batch {
	t.net.Reset()
	b := t.batches.draw(t.net, current.Objective, rows, current.drawFor(equal))
	b.Progress, b.Options, b.Teacher = progress, &t.job.Options, t.teacher
	if t.teacher != nil {
		t.teacher.Labels = t.net.Labels
	}
	return b
}

// learn adds one block's share of the loss and of its gradients.
func (s *stage) learn(net *methods.Field, b methods.Batch, equal bool, weight float64, report *Report) {
	terms := s.Evaluate(net, b, equal)
	if !equal && s.adaptive > 0 { // Geng et al.
		terms = terms.Times(terms.Loss.Map(func(loss float64) float64 { return math.Pow(loss+0.01, -s.adaptive) }))
	}
	report.Loss += weight * floats.Sum(terms.Loss.Data)
	net.Backward(network.First, weight, terms.ByU, terms.ByDU)
	if terms.Cross.Data != nil && s.watched {
		net.Backward(network.Second, weight, terms.Cross, methods.Rows{})
		report.HasCosine = true
	}
}

// Trained returns the model so far. Its weights are the running average.
func (t *Trainer) Trained() methods.Trained {
	trained := methods.Trained{Method: t.job.Method, Manifold: t.job.Manifold, Shape: t.shape, Weights: t.get(network.Averaged), Frequencies: t.job.frequencies()}
	if t.batches.mixture != nil {
		trained.Prior = &methods.FittedPrior{Components: t.batches.mixture.Parameters, Paired: t.batches.paired}
	}
	return trained
}

// Checkpoint returns a file with the parts that Restore needs. Write it before the next step.
func (t *Trainer) Checkpoint() network.Checkpoint {
	return network.Checkpoint{Architecture: t.shape, Engine: t.engines[0]}
}

// Err is the first failure of an engine's device, after which its numbers mean nothing.
func (t *Trainer) Err() (err error) {
	for _, engine := range t.engines {
		err = cmp.Or(err, engine.Err())
	}
	return err
}

// Restore goes on from the parts of the Checkpoint that a trainer of the same job had after that many steps.
func (t *Trainer) Restore(state map[network.Part][]float64, taken int) {
	for part, values := range state {
		t.engines[0].Set(part, values)
	}
	t.taken = taken
}

func (t *Trainer) get(part network.Part) []float64 {
	values := make([]float64, t.shape.Size())
	t.engines[0].Get(part, values)
	return values
}
