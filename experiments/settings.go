package experiments

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/train"
)

// Settings are a run's tables of the experiment file, fully resolved.
type Settings struct {
	Network network.Settings `toml:"network"`
	Train   train.Settings   `toml:"train"`
	Score   Score            `toml:"score"`
	methods.Options
	// Definition is the method with its own options set. An outside program has Params instead.
	Definition methods.Definition
	Params     map[string]any
}

// Score is the [score] table. It changes no model.
type Score struct {
	NFE []int `toml:"nfe" default:"[1]" min:"1" max:"1000" help:"Numbers of network evaluations to score. 1 is always scored."`
	NLL bool  `toml:"nll" default:"false" help:"Compute the NLL, for the methods that have one."`
}

var (
	sharedKeys     = sync.OnceValue(func() []key { return keysOf(reflect.TypeFor[Settings]()) })
	sharedDefaults = sync.OnceValue(defaultsOf[Settings])
)

// ownKeys lists the options that a method's definition holds.
func ownKeys(d methods.Definition) []key {
	m := d.Method()
	keys := keysOf(reflect.Indirect(reflect.ValueOf(d)).Type())
	for i := range keys {
		keys[i].name, keys[i].own = cmp.Or(m.Section, m.Key)+"."+keys[i].name, true
	}
	return keys
}

// Defaults returns a method's settings when a file gives none. It panics if the
// method's own defaults are not valid.
func Defaults(d methods.Definition) Settings {
	s := sharedDefaults()
	s.Definition, s.Score.NFE = d, slices.Clone(s.Score.NFE)
	for _, k := range ownKeys(d) {
		if text, ok := k.Tag.Lookup("default"); ok {
			s.set(k, k.mustRead(parseValue(text)))
		}
	}
	for name, value := range d.Method().Defaults {
		i := slices.Index(names(sharedKeys()), name)
		if i < 0 {
			panic(fmt.Sprintf("%s has a default for %s, which is no setting", d.Method().Key, name))
		}
		s.set(sharedKeys()[i], sharedKeys()[i].mustRead(parseValue(fmt.Sprint(value))))
	}
	return s
}

// Restored returns a method with the options that a run's Flat settings give it.
func Restored(d methods.Definition, flat map[string]any) methods.Method {
	s := Defaults(d)
	for _, k := range ownKeys(d) {
		if values, err := k.read(flat[k.name]); err == nil { // an option newer than the run keeps its default
			s.set(k, values[0])
		}
	}
	return s.Definition.Method()
}

func (s *Settings) get(k key) any {
	switch {
	case k.param != "":
		return s.Params[k.param]
	case k.own:
		return reflect.Indirect(reflect.ValueOf(s.Definition)).FieldByIndex(k.Index).Interface()
	}
	return k.in(s).Interface()
}

// set changes one value, and leaves other copies of s as they are.
func (s *Settings) set(k key, value any) {
	switch {
	case k.param != "":
		params := map[string]any{}
		maps.Copy(params, s.Params)
		params[k.param], s.Params = value, params
	case k.own:
		old := reflect.Indirect(reflect.ValueOf(s.Definition))
		changed := reflect.New(old.Type())
		changed.Elem().Set(old)
		k.in(changed.Interface()).Set(reflect.ValueOf(value))
		s.Definition = changed.Interface().(methods.Definition)
	default:
		k.in(s).Set(reflect.ValueOf(value))
	}
}

// keys lists the settings that decide the run's model.
func (s Settings) keys() (keys []key) {
	if s.Definition == nil {
		for _, name := range slices.Sorted(maps.Keys(s.Params)) {
			keys = append(keys, paramKey(name))
		}
		return keys
	}
	m := s.Definition.Method()
	for _, k := range sharedKeys() {
		if m.Fit == nil && !k.scores() || slices.Contains(m.Reads, k.name) {
			keys = append(keys, k)
		}
	}
	return append(keys, ownKeys(s.Definition)...)
}

// open lists the settings on which a file's value has an effect.
func (s Settings) open() []key {
	keys := slices.DeleteFunc(s.keys(), func(k key) bool {
		return (k.name == "train.equal" || k.name == "train.times") && s.Definition.Method().Times != methods.Mixed
	})
	return append(keys, slices.DeleteFunc(slices.Clone(sharedKeys()), func(k key) bool { return !k.scores() })...)
}

func (k key) scores() bool { return strings.HasPrefix(k.name, "score.") }

// Flat returns the settings that decide the run's model, by dotted key, with values as JSON gives them.
func (s Settings) Flat() map[string]any {
	flat := map[string]any{}
	for _, k := range s.keys() {
		flat[k.name] = plain(reflect.ValueOf(s.get(k)))
	}
	return flat
}

// Changed is Flat without the settings that have their first default, so that adding
// a setting to the program changes no run's key.
func (s Settings) Changed() map[string]any {
	changed := s.Flat()
	for _, k := range s.keys() {
		if first, ok := k.firstDefault(); ok && reflect.DeepEqual(first, s.get(k)) {
			delete(changed, k.name)
		}
	}
	return changed
}

func plain(v reflect.Value) any {
	switch {
	case v.Kind() == reflect.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = plain(v.Index(i))
		}
		return items
	case v.CanInt():
		return float64(v.Int())
	}
	return v.Interface()
}

// Job returns the training that the settings ask for, as yet without data or a seed.
func (s Settings) Job(manifold geometry.Manifold, backend network.Backend) train.Job {
	return train.Job{Method: s.Definition.Method(), Options: s.Options, Settings: s.Train, Network: s.Network, Manifold: manifold, Backend: backend}
}

// resolved gives one spelling to all settings that mean the same run.
func (s Settings) resolved() Settings {
	s.Score.NFE = slices.Compact(slices.Sorted(slices.Values(append([]int{1}, s.Score.NFE...))))
	if s.Definition == nil {
		return s
	}
	m, standard := s.Definition.Method(), sharedDefaults()
	if m.Fit == nil {
		s.Prior = s.Prior.Resolved(standard.Prior)
	}
	switch m.Times {
	case methods.Equal:
		s.Train.Equal, s.Train.Times = 1, standard.Train.Times
	case methods.ToData:
		s.Train.Equal, s.Train.Times = 0, standard.Train.Times
	}
	if s.Train.Budget > 0 {
		return s // its steps are not known yet
	}
	return s.WithSteps(s.Train.Steps)
}

// WithSteps returns the settings for that many steps, which bound the warm-up and the validations.
func (s Settings) WithSteps(steps int) Settings {
	s.Train.Steps = steps
	s.Train.Warmup, s.Train.Validations = min(s.Train.Warmup, steps/10), min(s.Train.Validations, steps)
	return s
}

// check refuses values that are each in range but do not go together.
func (s Settings) check() error {
	t := s.Train
	if t.Patience > 0 && t.Validations == 0 {
		return fmt.Errorf("train.patience is %d, but train.validations is 0, so there is nothing to wait for; set both", t.Patience)
	}
	if t.FinalLR > t.LR {
		return fmt.Errorf("train.final_lr (%g) is above train.lr (%g); the rate only falls", t.FinalLR, t.LR)
	}
	return nil
}

// Teacher returns the run that this one's method learns from, if it has a teacher.
// At a length of 1 it is the run that the same file would plan for that method.
func (r Run) Teacher() (Run, bool) {
	teacher := r.Settings.Definition.Method().Teacher
	if teacher == nil {
		return Run{}, false
	}
	s := r.Settings
	s.Definition, s.Train.Budget = Defaults(teacher.Definition).Definition, 0
	s.Train.Steps = max(1, int(math.Round(teacher.Length*float64(s.Train.Steps))))
	return Run{Method: teacher.Method().Key, Dataset: r.Dataset, Seed: r.Seed, Settings: s.resolved()}, true
}
