package experiments

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network"
)

// maxMemory is the most that one run's network may need in training, in GiB.
const maxMemory = 64

var (
	settingKeys = sync.OnceValue(func() []key { return keysOf(reflect.TypeFor[Settings]()) })
	defaults    = sync.OnceValue(defaultsOf[Settings])
)

// Defaults returns the settings of an empty experiment file: the CPU recipe.
func Defaults() Settings {
	s := defaults()
	s.Score.NFE = slices.Clone(s.Score.NFE)
	return s
}

// Flat returns the settings that a method reads, by dotted key, with values as
// JSON gives them. It is empty for an outside program, which reads none.
func (s Settings) Flat(method string) map[string]any {
	flat := map[string]any{}
	m, err := methods.Find(method)
	if err != nil {
		return flat
	}
	for _, k := range settingKeys() {
		if k.serves(m) {
			flat[k.name] = plain(k.in(&s))
		}
	}
	return flat
}

func plain(v reflect.Value) any {
	switch v.Kind() {
	case reflect.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = plain(v.Index(i))
		}
		return items
	case reflect.Int:
		return float64(v.Int())
	default:
		return v.Interface()
	}
}

// serves is false for a key in the own section of some other method than m, and
// for those of a network if m has none.
func (k key) serves(m methods.Method) bool {
	section, _, _ := strings.Cut(k.name, ".")
	if m.NoNetwork {
		return section == "score" || k.name == "prior.components"
	}
	return section == m.Section || !slices.ContainsFunc(methods.All, func(other methods.Method) bool {
		return other.Section == section
	})
}

// moves tells whether a file's value for the key has any effect on m.
func (k key) moves(m methods.Method) bool {
	return k.serves(m) && (m.Times == methods.Mixed || k.name != "train.equal" && k.name != "train.times")
}

// resolved gives one spelling to all settings that mean the same run of m.
func (s Settings) resolved(m methods.Method) Settings {
	standard := defaults()
	for _, k := range settingKeys() {
		if !k.moves(m) {
			k.in(&s).Set(k.in(&standard))
		}
	}
	if !m.FitsPrior(s.Options) {
		s.Prior = standard.Prior
	}
	switch m.Times {
	case methods.Equal:
		s.Train.Equal = 1
	case methods.ToData:
		s.Train.Equal = 0
	}
	s.Train.Warmup = min(s.Train.Warmup, s.Train.Steps/10)
	s.Train.Validations = min(s.Train.Validations, s.Train.Steps)
	s.Score.NFE = slices.Compact(slices.Sorted(slices.Values(append([]int{1}, s.Score.NFE...))))
	return s
}

// check refuses values that are each in range but do not go together.
func (s Settings) check() error {
	t, n := s.Train, s.Network
	if t.Patience > 0 && t.Validations == 0 {
		return fmt.Errorf("train.patience is %d, but train.validations is 0, so there is nothing to wait for; set both", t.Patience)
	}
	if t.FinalLR > t.LR {
		return fmt.Errorf("train.final_lr (%g) is above train.lr (%g); the rate only falls", t.FinalLR, t.LR)
	}
	// A weight has a gradient, two moments, an average and float64 copies for
	// checkpoints. A unit of a row has a value, a slope and a tangent of each.
	const weightBytes, unitBytes = 48, 16
	weights := float64(network.Architecture{Settings: n, Inputs: 1, Outputs: 1}.Size())
	units := float64(t.Batch) * float64(n.Width) * float64(n.Layers)
	if need := (weightBytes*weights + unitBytes*units) / (1 << 30); need > maxMemory {
		return fmt.Errorf("network.layers = %d, network.width = %d and train.batch = %d need about %.0f GiB, and the limit is %d; lower one of them",
			n.Layers, n.Width, t.Batch, math.Ceil(need), maxMemory)
	}
	return nil
}

// Teacher returns the rfm run that a Taught method starts from. With
// distill.teacher = 1 it is the run that the same file would plan for rfm.
func (r Run) Teacher() Run {
	rfm, err := methods.Find("rfm")
	if err != nil {
		panic(err)
	}
	s := r.Settings
	s.Train.Steps = max(1, int(math.Round(s.Distill.Teacher*float64(s.Train.Steps))))
	return Run{Method: rfm.Key, Dataset: r.Dataset, Seed: r.Seed, Settings: s.resolved(rfm)}
}
