package train

import (
	"cmp"
	"math"

	"github.com/rmfbench/rmfbench/methods"
)

// A stage is an objective with its steps and its batch's layout.
type stage struct {
	methods.Objective
	steps    int
	equal    int      // the first rows of a batch have r = t
	times    timeDraw // and the others draw these
	adaptive float64
	watched  bool // whether L₂'s gradient is taken apart
}

func schedule(job Job) []stage {
	var stages []stage
	settings := job.Settings
	for _, objective := range job.Method.Objectives() {
		s := stage{Objective: objective, times: timeDraws["pair"], adaptive: settings.Adaptive}
		s.steps = max(1, int(math.Round(cmp.Or(objective.Length, 1)*float64(settings.Steps))))
		s.watched = objective.Surgery || settings.LogCosine
		switch objective.Times {
		case methods.Mixed:
			s.equal, s.times = int(settings.Equal*float64(settings.Batch)), timeDraws[settings.Times]
		case methods.Equal:
			s.equal = settings.Batch
		case methods.ToData:
			s.times = toData
		}
		stages = append(stages, s)
	}
	return stages
}

// Steps counts the job's steps over all its stages.
func (j Job) Steps() int {
	total := 0
	for _, s := range schedule(j) {
		total += s.steps
	}
	return total
}

// locate returns the stage of the step that follows taken others, and its number there.
func locate(stages []stage, taken int) (*stage, int) {
	i := 0
	for ; i < len(stages)-1 && taken >= stages[i].steps; i++ {
		taken -= stages[i].steps
	}
	return &stages[i], taken
}

func (s *stage) drawFor(equal bool) timeDraw {
	if equal {
		return equalTimes
	}
	return s.times
}

// rate rises in a line over the warm-up, then falls along a cosine.
func (s *stage) rate(settings *Settings, step int) float64 {
	warmup := min(settings.Warmup, s.steps/10)
	if step < warmup {
		return settings.LR * float64(step+1) / float64(warmup)
	}
	fall := (1 + math.Cos(math.Pi*min(1, float64(step-warmup)/float64(s.steps-warmup)))) / 2
	return settings.FinalLR + (settings.LR-settings.FinalLR)*fall
}

// averaging is the old average's share at the given update. The average then
// weighs the iterates so far by powers of decay, and gives nothing to the random
// starting weights, which would spoil a short run.
func averaging(decay float64, count int) float64 {
	return 1 - (1-decay)/(1-math.Pow(decay, float64(count)))
}
