package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/train"
	"github.com/rmfbench/rmfbench/store"
)

// history is what a run has gathered beside its engine's state. A checkpoint holds both.
type history struct {
	Steps        int
	TrainSeconds float64

	LossSum   float64 // since the loss curve's last point
	LossCount int

	CosineSum              float64
	CosineCount, Conflicts int

	Validations []store.Point // of val_mmd
	Best        int           // index of the lowest
}

// training is an attempt at a run with a network.
type training struct {
	*attempt
	history
	trainer *train.Trainer
	saver
}

func (a *attempt) trainAndScore(ctx context.Context) (score.Result, error) {
	weights, extras, err := a.train(ctx)
	if err != nil {
		return score.Result{}, err
	}
	model, err := a.model(weights)
	if err != nil {
		return score.Result{}, err
	}
	defer model.Close()
	result, err := a.data.judge.Model(ctx, model, score.Request{Seed: a.Seed, NFE: a.score.NFE, NLL: a.score.NLL, Threads: a.cores})
	if err == nil {
		maps.Copy(result.Metrics, extras)
	}
	return result, err
}

func (a *attempt) model(weights []float64) (*methods.Model, error) {
	model, err := methods.NewModel(a.job.Method, a.job.Manifold, a.job.Architecture(), weights, a.job.Backend, a.cores)
	if err == nil {
		model.UsePrior(a.prior)
	}
	return model, err
}

// train returns the weights to score, and the metrics of the training itself.
func (a *attempt) train(ctx context.Context) (weights []float64, metrics map[string]float64, err error) {
	job := a.job
	if a.teacher != nil {
		if job.Teacher, err = a.teacherWeights(); err != nil {
			return nil, nil, err
		}
	}
	t := &training{attempt: a}
	if t.trainer, err = train.New(ctx, job); err != nil {
		return nil, nil, err
	}
	defer t.trainer.Close()
	a.prior = t.trainer.Prior()
	if err := t.resume(); err != nil {
		return nil, nil, err
	}
	for err == nil && !t.over() {
		if err = t.step(ctx); err == nil {
			err = t.saveIfDue()
		}
	}
	if errors.Is(err, context.Canceled) {
		if err := t.checkpoint(); err != nil {
			return nil, nil, err
		}
	}
	if err != nil {
		return nil, nil, err
	}
	weights, err = t.finalWeights()
	return weights, t.metrics(), err
}

func (t *training) over() bool {
	patience := t.job.Settings.Patience
	return !t.validationDue() && (t.Steps == t.steps || patience > 0 && len(t.Validations)-1-t.Best >= patience)
}

// validationDue spaces the validations evenly, with the last at the last step.
func (t *training) validationDue() bool {
	count := int64(min(t.job.Settings.Validations, t.steps))
	return int64(len(t.Validations)) < int64(t.Steps)*count/int64(max(1, t.steps))
}

// step does the next thing that is due, which it leaves undone if ctx ends.
func (t *training) step(ctx context.Context) error {
	if t.validationDue() {
		return t.validate(ctx)
	}
	began := time.Now()
	report, err := t.trainer.Step(ctx)
	if errors.Is(err, train.ErrDiverged) {
		t.log("loss", t.Steps+1, report.Loss)
		return fmt.Errorf("%w at step %d", err, t.Steps+1)
	} else if err != nil {
		return err
	}
	t.Steps++
	t.TrainSeconds += time.Since(began).Seconds()
	t.publish()

	t.LossSum, t.LossCount = t.LossSum+report.Loss, t.LossCount+1
	const lossPoints, longestMean = 600, 100
	if t.LossCount >= min(t.steps/lossPoints, longestMean) || t.Steps == t.steps {
		t.log("loss", t.Steps, t.LossSum/float64(t.LossCount))
		t.LossSum, t.LossCount = 0, 0
	}
	if report.HasCosine {
		t.log("cosine", t.Steps, report.Cosine)
		t.CosineSum, t.CosineCount = t.CosineSum+report.Cosine, t.CosineCount+1
		if report.Cosine < 0 {
			t.Conflicts++
		}
	}
	return nil
}

func (t *training) log(curve string, step int, value float64) {
	t.progress.Curves[curve] = append(t.progress.Curves[curve], store.Point{Step: step, Value: value})
}

// validate scores the averaged weights. With patience, the best so far are saved
// as the run's model.
func (t *training) validate(ctx context.Context) error {
	weights := t.trainer.Weights()
	model, err := t.model(weights)
	if err != nil {
		return err
	}
	defer model.Close()
	scores, err := t.data.judge.Validate(ctx, model, t.Seed, t.cores)
	if err != nil {
		return err
	}
	mmd := scores["val_mmd"]
	if len(t.Validations) == 0 || mmd < t.Validations[t.Best].Value {
		if t.job.Settings.Patience > 0 {
			if err := t.saveModel(weights); err != nil {
				return err
			}
		}
		t.Best = len(t.Validations)
	}
	t.Validations = append(t.Validations, store.Point{Step: t.Steps, Value: mmd})
	for name, value := range scores {
		t.log(name, t.Steps, value)
	}
	return nil
}

func (t *training) finalWeights() ([]float64, error) {
	if t.job.Settings.Patience > 0 {
		return readWeights(t.store, t.Key)
	}
	weights := t.trainer.Weights()
	return weights, t.saveModel(weights)
}

func (t *training) metrics() map[string]float64 {
	metrics := map[string]float64{}
	if t.CosineCount > 0 {
		metrics["cosine_mean"] = t.CosineSum / float64(t.CosineCount)
		metrics["conflict_share"] = float64(t.Conflicts) / float64(t.CosineCount)
	}
	if len(t.Validations) > 0 {
		scored := t.Validations[len(t.Validations)-1]
		if t.job.Settings.Patience > 0 {
			scored = t.Validations[t.Best]
		}
		first := slices.IndexFunc(t.Validations, func(p store.Point) bool { return p.Value <= 1.1*scored.Value })
		metrics["epochs_to_converge"] = float64(t.Validations[first].Step) * float64(t.job.Settings.Batch) / float64(t.data.record.Train)
	}
	return metrics
}
