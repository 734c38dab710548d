package experiments

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// trialSeed is the seed of every trial. Sharing one makes their differences less noisy.
const trialSeed = 999_999

// tuning is the [tune] table.
type tuning struct {
	Trials int `toml:"trials" default:"8" min:"1" max:"1000" help:"Settings to try for each method and dataset. The first is what the file gives without [tune]."`
	space  []dimension
}

// A dimension is the values that trials may give to one setting.
type dimension struct {
	key
	// at takes a uniform number to a value.
	at func(u float64) any
}

// tuning reads the [tune] table, if there is one.
func (r *reader) tuning(value any, h header) (*tuning, error) {
	if value == nil {
		return nil, nil
	}
	t, ok := value.(table)
	if !ok {
		return nil, r.refuse("tune", wrongType("a table [tune]", value))
	}
	if slices.Contains(h.Seeds, trialSeed) {
		return nil, r.refuse("seeds", fmt.Errorf("%d is the seed of the trials; report on others", trialSeed))
	}
	var space []dimension
	rest := table{}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		section, isTable := t[name].(table)
		if !isTable {
			rest[name] = t[name]
		}
		for _, leaf := range slices.Sorted(maps.Keys(section)) {
			d, err := r.tuned(name+"."+leaf, section[leaf], h.Report.Rows)
			if err != nil {
				return nil, r.refuse("tune."+name+"."+leaf, err)
			}
			space = append(space, d)
		}
	}
	search, err := readTable[tuning](r, rest, "tune.")
	search.space = space
	return &search, err
}

func (r *reader) tuned(name string, given any, rows []string) (dimension, error) {
	i := slices.Index(names(r.settings), name)
	switch {
	case i < 0:
		return dimension{}, fault.Unknown("setting", name, names(r.settings))
	case r.settings[i].scores() || name == "train.budget" || slices.Contains(rows, name):
		return dimension{}, errors.New("trials must share this setting; give it outside [tune]")
	}
	return readDimension(r.settings[i], given)
}

// readDimension takes a list of values, or a range: { log = [low, high] } or { linear = [low, high] }.
func readDimension(k key, given any) (dimension, error) {
	span, isRange := given.(table)
	if !isRange {
		values, err := k.read(given)
		return dimension{k, func(u float64) any { return values[int(u*float64(len(values)))] }}, err
	}
	_, logarithmic := span["log"]
	ends, _ := span[map[bool]string{true: "log", false: "linear"}[logarithmic]].([]any)
	malformed := errors.New("expected a list of values, or a range such as { log = [1e-4, 1e-2] } or { linear = [0, 1] }")
	if len(span) != 1 || len(ends) != 2 {
		return dimension{}, malformed
	}
	values, err := k.read(ends)
	if err != nil {
		return dimension{}, err
	}
	low, isNumber := plain(reflect.ValueOf(values[0])).(float64)
	high, _ := plain(reflect.ValueOf(values[1])).(float64)
	if !isNumber || !(low < high) || logarithmic && low <= 0 {
		return dimension{}, errors.New("a range needs two numbers, the lower first, and above 0 for log")
	}
	whole := reflect.ValueOf(values[0]).CanInt() && reflect.ValueOf(values[1]).CanInt()
	return dimension{k, func(u float64) any {
		x := low + u*(high-low)
		if logarithmic {
			x = low * math.Pow(high/low, u)
		}
		if whole {
			return reflect.ValueOf(math.Round(x)).Convert(reflect.TypeOf(values[0])).Interface()
		}
		// Two digits of the range read well, and are the same on every processor.
		digits := 2 + max(0, int(math.Log10(max(-low, high)/(high-low))+0.5))
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
		return min(max(x, low), high)
	}}, nil
}

// trials replaces each row's settings by those to try. They follow a scrambled Halton
// sequence, so methods try the same values, and more trials keep the earlier ones.
func (t *tuning) trials(rows []Run, params []dimension, room int) (all []Run, err error) {
	space := slices.Concat(t.space, params)
	if len(rows)*t.Trials > room {
		return nil, errTooMany
	}
	open := names(rows[0].Settings.open())
	var keys []key
	for _, d := range space {
		if slices.Contains(open, d.name) {
			keys = append(keys, d.key)
		}
	}
	if keys == nil {
		return rows, nil
	}
	const spare = 16 // draws for each trial, since lists of values repeat
	points := mat.NewDense(spare*t.Trials, len(space), nil)
	samplemv.Halton{Kind: samplemv.Owen, Q: distmv.NewUnitUniform(len(space), nil), Src: stream.New(0, "trials")}.Sample(points)
	for _, row := range rows {
		if row.Variant != "" {
			return nil, fmt.Errorf("%s has several values, which would give it more trials than other methods; move the list into [tune], or name it in report.rows", row.varied[0].name)
		}
		if row.given.Train.Budget > 0 && slices.Contains(names(keys), "train.steps") {
			return nil, errors.New("train.budget decides the steps, so leave train.steps out of [tune]")
		}
		row.Tuned = true
		found := distinct{}
		err = found.add(row)
		for i := 0; err == nil && i < spare*t.Trials && len(found.runs) < t.Trials; i++ {
			trial := row
			for j, d := range space {
				if slices.Contains(open, d.name) {
					trial.given.set(d.key, d.at(points.At(i, j)))
				}
			}
			err = found.add(trial)
		}
		if err != nil {
			return nil, err
		}
		for _, trial := range found.runs {
			trial.vary(keys)
			all = append(all, trial)
		}
	}
	return all, nil
}
