package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/internal/metric"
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

	FLOPs float64

	Validations []validation
	Best        int // index of the lowest Score
}

// A validation is a look at the model in training. Score is by the dataset's leading metric, or the NLL.
type validation struct {
	Step       int
	Score, MMD float64
}

// training is an attempt at a run with a network.
type training struct {
	*attempt
	history
	trainer *train.Trainer
	saver
}

// train stores the run's model, and returns the record of its training.
func (a *attempt) train(ctx context.Context) (record store.Evaluation, err error) {
	job, began := a.job, time.Now()
	record.Metrics = map[string]float64{metric.GFLOP.String(): 0}
	if job.Method.Fit != nil {
		trained, err := job.Fit(ctx)
		if record.Seconds = time.Since(began).Seconds(); err == nil {
			err = a.saveModel(trained)
		}
		return record, err
	}
	if a.teacher != nil {
		if job.Teacher, err = a.teacherWeights(record.Metrics); err != nil {
			return record, err
		}
	}
	t := &training{attempt: a}
	if t.trainer, err = train.New(ctx, job); err != nil {
		return record, err
	}
	defer t.trainer.Close()
	setup := time.Since(began).Seconds()
	if err = t.run(ctx); err == nil && job.Settings.Patience == 0 { // with patience, the best is stored already
		trained := t.trainer.Trained()
		if err = t.trainer.Err(); err == nil {
			err = t.saveModel(trained)
		}
	}
	record.Seconds = setup + t.TrainSeconds
	t.describe(record.Metrics)
	return record, err
}

// teacherWeights also notes what the teacher cost.
func (a *attempt) teacherWeights(metrics map[string]float64) ([]float64, error) {
	runs, err := a.store.Lookup([]string{a.teacher.Key})
	if err != nil {
		return nil, ofStore(err)
	}
	teacher := runs[a.teacher.Key]
	if teacher.Status == store.Diverged {
		return nil, fmt.Errorf("in its teacher, %w", train.ErrDiverged)
	} else if teacher.Status != store.Done {
		return nil, fmt.Errorf("its teacher, %s, has no result", a.teacher.name)
	}
	gflop, _ := metric.GFLOP.In(teacher.Metrics)
	metrics[metric.GFLOP.String()], metrics[metric.TeacherGFLOP.String()] = gflop, gflop
	metrics[metric.TeacherSeconds.String()] = teacher.Evaluations[metric.Training]
	trained, err := readTrained(a.store, teacher.Key, a.teacher.job.Method, a.job.Manifold)
	return trained.Weights, err
}

// run takes the steps that are left, and leaves a checkpoint if ctx ends first.
func (t *training) run(ctx context.Context) (err error) {
	if err := t.resume(); err != nil {
		return err
	}
	for err == nil && !t.over() {
		if err = t.step(ctx); err == nil {
			err = t.saveIfDue()
		}
	}
	if errors.Is(err, context.Canceled) {
		return cmp.Or(t.checkpoint(), err)
	}
	return err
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
	t.FLOPs += report.FLOPs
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

// validate scores the averaged weights, sampled as the method is meant to be. With
// patience, the best so far are saved as the run's model.
func (t *training) validate(ctx context.Context) error {
	references, err := t.data.references(ctx, t.store, metric.Val)
	if err != nil {
		return cmp.Or(ctx.Err(), ofStore(err))
	}
	trained, nfe := t.trainer.Trained(), max(1, t.job.Method.ValidationNFE)
	model, err := trained.Open(t.job.Backend, t.cores)
	if err != nil {
		return err
	}
	defer model.Close()
	scores, err := t.data.judge.ValidateAt(ctx, model, nfe, t.Seed, t.cores)
	if err != nil {
		return err
	}
	leading := metric.Leading(t.data.Paper)
	lead := leading[max(0, slices.IndexFunc(leading, func(m metric.Metric) bool { return !m.On(metric.Val).Blind(references) }))]
	latest := validation{Step: t.Steps}
	latest.Score, _ = lead.On(metric.Val).At(nfe).In(scores)
	latest.MMD, _ = metric.MMD.On(metric.Val).At(nfe).In(scores)
	// A flow's samples reach the limit of their Euler steps long before its density stops improving.
	if t.job.Settings.Patience > 0 && nfe > 1 && t.hasLikelihood() {
		if latest.Score, err = t.data.validationNLL(ctx, model); errors.Is(err, score.ErrUnsolved) {
			latest.Score = math.MaxFloat64
		} else if scores[metric.NLL.On(metric.Val).String()] = latest.Score; err != nil {
			return err
		}
	}
	if len(t.Validations) == 0 || latest.Score < t.Validations[t.Best].Score {
		if t.job.Settings.Patience > 0 {
			if err := t.saveModel(trained); err != nil {
				return err
			}
		}
		t.Best = len(t.Validations)
	}
	t.Validations = append(t.Validations, latest)
	for name, value := range scores {
		t.log(name, t.Steps, value)
	}
	return nil
}

// validationNLL takes fewer points where each costs more, which is a pass of the network for each dimension.
func (d *data) validationNLL(ctx context.Context, model score.Model) (float64, error) {
	count := min(d.record.Val, max(64, 2048/d.Manifold.Dim()))
	densities, err := score.LogDensity(ctx, d.Manifold, model, d.split.Val.Points[:count*d.record.Ambient])
	return -stat.Mean(densities, nil) - d.split.Format.LogJacobian(), err
}

// describe adds the metrics of the training itself.
func (t *training) describe(metrics map[string]float64) {
	metrics[metric.GFLOP.String()] += t.FLOPs / 1e9
	if t.CosineCount > 0 {
		metrics[metric.CosineMean.String()] = t.CosineSum / float64(t.CosineCount)
		metrics[metric.ConflictShare.String()] = float64(t.Conflicts) / float64(t.CosineCount)
	}
	if len(t.Validations) > 0 {
		scored := t.Validations[len(t.Validations)-1]
		if t.job.Settings.Patience > 0 {
			scored = t.Validations[t.Best]
		}
		first := slices.IndexFunc(t.Validations, func(v validation) bool { return v.MMD <= 1.1*scored.MMD })
		metrics[metric.EpochsToConverge.String()] = float64(t.Validations[first].Step) * float64(t.job.Settings.Batch) / float64(t.data.record.Train)
	}
}
