package metric

import (
	"strconv"
	"strings"
)

// An Evaluation is one measurement of a trained model, which gives several metrics
// at once. The store records each as it ends, so none is repeated.
type Evaluation struct {
	Split      Split
	NFE        int // of the samples; zero with Likelihood
	Likelihood bool
}

// Training names the record of a run's training, beside those of its evaluations.
// Its metrics, such as gflop, hold for every scorer.
const Training = "training"

// String is the name in the store: "test", "val_nfe4", "test_nll" and so on.
func (e Evaluation) String() string {
	name := "test"
	if e.Split == Val {
		name = "val"
	}
	switch {
	case e.Likelihood:
		return name + "_nll"
	case e.NFE > 1:
		return name + "_nfe" + strconv.Itoa(e.NFE)
	}
	return name
}

// ParseEvaluation is the inverse of String.
func ParseEvaluation(name string) Evaluation {
	split, rest, _ := strings.Cut(name, "_")
	e := Evaluation{Likelihood: rest == "nll"}
	if split == "val" {
		e.Split = Val
	}
	if !e.Likelihood {
		nfe, _ := strconv.Atoi(strings.TrimPrefix(rest, "nfe"))
		e.NFE = max(1, nfe)
	}
	return e
}

// Source names the evaluation that gives the metric, or Training.
func (m Metric) Source() string {
	switch m.Plain() {
	case GFLOP, TeacherGFLOP, TeacherSeconds, CosineMean, ConflictShare, EpochsToConverge, TrainingSeconds, StepsPerSecond:
		return Training
	}
	return m.Evaluation().String()
}

// Evaluation is the one that gives the metric. For a metric of training, it is that at 1 NFE.
func (m Metric) Evaluation() Evaluation {
	switch m.Plain() {
	case NLL, NLLNovel, NLLUnsolved:
		return Evaluation{Split: m.Split, Likelihood: true}
	}
	return Evaluation{Split: m.Split, NFE: max(m.NFE, 1)}
}
