// Package metric types the names under which numbers are stored and shown. Nothing
// else builds or parses such a name.
package metric

import (
	"regexp"
	"strconv"
	"strings"
)

// A Split is the held-out points that a metric is measured on.
type Split string

// The splits, as they begin a name.
const (
	Test Split = ""
	Val  Split = "val_"
)

// A Reference is something other than a model that is scored for comparison.
type Reference string

// The references, as they end a name.
const (
	Model  Reference = ""
	Floor  Reference = "_floor"  // training points
	Noise  Reference = "_noise"  // the manifold's prior
	Centre Reference = "_centre" // the training set's central point, repeated
)

// A Metric is one number of a run. The zero of every field but Name is the usual case.
type Metric struct {
	Name      string // such as "mmd_fine"
	Split     Split
	NFE       int    // zero stands for one
	Unguided  bool   // of a conditional model's samples with no label
	Class     string // against this class's points alone
	Reference Reference
}

// On returns the metric on a split.
func (m Metric) On(split Split) Metric { m.Split = split; return m }

// At returns the metric for samples that take nfe evaluations of the network.
func (m Metric) At(nfe int) Metric {
	if m.NFE = nfe; nfe == 1 {
		m.NFE = 0
	}
	return m
}

// NoLabel returns the metric for a conditional model's samples with no label.
func (m Metric) NoLabel() Metric { m.Unguided = true; return m }

// For returns the metric against one class.
func (m Metric) For(class string) Metric { m.Class = class; return m }

// Of returns the metric of a reference, which is the same at every NFE and with any guidance.
func (m Metric) Of(reference Reference) Metric {
	return Metric{Name: m.Name, Split: m.Split, Class: m.Class, Reference: reference}
}

// Plain returns the metric with nothing but its name.
func (m Metric) Plain() Metric { return Metric{Name: m.Name} }

// String is the name in the store and in JSON, such as "val_mmd_fine_nfe4".
func (m Metric) String() string { return string(m.appendName(nil)) }

func (m Metric) appendName(name []byte) []byte {
	name = append(append(name, m.Split...), m.Name...)
	if m.Unguided {
		name = append(name, "_unguided"...)
	}
	if m.NFE > 1 {
		name = strconv.AppendInt(append(name, "_nfe"...), int64(m.NFE), 10)
	}
	if m.Class != "" {
		if name = append(append(name, "_class_"...), m.Class...); endsLikeReference.MatchString(m.Class) {
			name = append(name, '_')
		}
	}
	return append(name, m.Reference...)
}

// A class such as "ground_floor" is followed by "_", lest it pass for the floor of "ground".
var endsLikeReference = regexp.MustCompile(`_(floor|noise|centre)_*$`)

var spelling = regexp.MustCompile(`(?s)^(val_)?(.*?)(_unguided)?(?:_nfe([1-9]\d{0,8}))?(?:_class_(.+?))?(_floor|_noise|_centre)?$`)

// Parse is the inverse of String.
func Parse(name string) Metric {
	part := spelling.FindStringSubmatch(name)
	nfe, _ := strconv.Atoi(part[4])
	if endsLikeReference.MatchString(part[5]) {
		part[5] = strings.TrimSuffix(part[5], "_")
	}
	return Metric{Split: Split(part[1]), Name: part[2], Unguided: part[3] != "", Class: part[5], Reference: Reference(part[6])}.At(nfe)
}

// In looks the metric up among a run's numbers.
func (m Metric) In(values map[string]float64) (float64, bool) {
	var name [64]byte // spares an allocation
	value, ok := values[string(m.appendName(name[:0]))]
	return value, ok
}

// Distance tells whether the metric says how far samples are from the data. Such a
// score is positive, so its ratio to the floor means something.
func (m Metric) Distance() bool { return m.Direction() == Lower && !m.Evaluation().Likelihood }

// Blind tells whether the references among values show that the metric cannot tell
// a model from noise or from one repeated point. Such a metric decides nothing.
func (m Metric) Blind(values map[string]float64) bool {
	const margin = 1.25
	floor, known := m.Of(Floor).In(values)
	if !known || !m.Distance() {
		return false
	}
	for _, poor := range []Reference{Noise, Centre} {
		if score, ok := m.Of(poor).In(values); ok && score < margin*floor {
			return true
		}
	}
	return false
}
