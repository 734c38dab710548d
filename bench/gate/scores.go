// Package gate compares a sweep's scores with a committed baseline.
package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// Scores are a sweep's results, seed by seed. A baseline file holds them as JSON.
type Scores struct {
	Format     int             `json:"format"`
	Experiment string          `json:"experiment"`
	Datasets   map[string]Data `json:"datasets"`
	Cells      []Cell          `json:"cells"`
}

// Data says on which points, and by which metrics, a dataset was scored.
type Data struct {
	Hash      string `json:"hash"`
	SplitSeed uint32 `json:"split_seed"`
	Split     string `json:"split,omitempty"` // empty for the paper's
	// References are the metrics' floor, noise and centre. No model enters them, so on
	// the same data they change only if a metric does. Where each seed has its own
	// test set, they are those of ReferenceSeed.
	References    map[string]float64 `json:"references"`
	ReferenceSeed int64              `json:"reference_seed,omitempty"`
}

// A Place names a cell of the tables.
type Place struct {
	Dataset string `json:"dataset"`
	Method  string `json:"method"`
	Row     string `json:"row,omitempty"`
}

func (p Place) String() string {
	return strings.TrimSpace(p.Method+" "+p.Row) + " on " + p.Dataset
}

// A Cell holds each metric's values in the order of Seeds.
type Cell struct {
	Place
	Seeds   []int64              `json:"seeds"`
	Metrics map[string][]float64 `json:"metrics"`

	diverged, failed int // runs without scores
}

// flaw says why a cell fails whatever its scores, if it does.
func (c Cell) flaw() string {
	switch {
	case c.diverged > 0:
		return fmt.Sprintf("%d of its runs diverged", c.diverged)
	case c.failed > 0:
		return fmt.Sprintf("%d of its runs failed", c.failed)
	}
	return ""
}

// Collect takes the scores of a sweep, in an order that no list in its file affects.
func Collect(s *summary.Summary) Scores {
	scores := Scores{Format: format, Experiment: s.Sweep.Experiment, Datasets: map[string]Data{}}
	for _, d := range s.Data {
		scores.Datasets[d.Name] = Data{Hash: d.Hash, SplitSeed: d.SplitSeed, Split: d.Split}
	}
	for _, c := range s.Cells {
		if c.Outside {
			continue
		}
		scores.Cells = append(scores.Cells, collectCell(c))
		if len(c.Done) > 0 {
			scores.Datasets[c.Dataset] = scores.Datasets[c.Dataset].withReferences(c.Done[0])
		}
	}
	slices.SortFunc(scores.Cells, func(a, b Cell) int {
		return cmp.Or(cmp.Compare(a.Dataset, b.Dataset), cmp.Compare(a.Method, b.Method), cmp.Compare(a.Row, b.Row))
	})
	return scores
}

// collectCell counts the lost runs of every setting of a grid. A tuning explores, so its trials may diverge.
func collectCell(c summary.Cell) Cell {
	cell := Cell{Place: Place{c.Dataset, c.Method, c.Row}, Metrics: map[string][]float64{}}
	for _, run := range c.Done {
		cell.Seeds = append(cell.Seeds, run.Seed)
	}
	for _, m := range measures {
		for _, value := range c.Values(m.Metric) {
			cell.Metrics[m.String()] = append(cell.Metrics[m.String()], rounded(max(value, m.least)))
		}
		winner := c.For(m.Metric)
		diverged := len(winner.Diverged)
		if !c.Tuned {
			diverged += winner.RivalsDiverged
		}
		cell.diverged, cell.failed = max(cell.diverged, diverged), max(cell.failed, winner.Missing+winner.RivalsMissing)
	}
	return cell
}

func (d Data) withReferences(run store.Run) Data {
	if d.References == nil {
		d.References = map[string]float64{}
	}
	if strings.HasSuffix(d.Split, "resplit") {
		d.ReferenceSeed = run.Seed
	}
	for _, m := range measures {
		for _, reference := range []metric.Reference{metric.Floor, metric.Noise, metric.Centre} {
			if value, ok := m.Of(reference).In(run.Metrics); ok && !notFinite(value) {
				d.References[m.Of(reference).String()] = rounded(value)
			}
		}
	}
	return d
}

// rounded keeps four significant digits, and three decimals at least, which is far
// finer than the spread over seeds.
func rounded(x float64) float64 {
	if math.Abs(x) >= 10 {
		return math.Round(1000*x) / 1000
	}
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 3, 64), 64)
	return x
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

// Complete refuses scores that lack a seed or a number: those would make a lax baseline.
func (s Scores) Complete() error {
	for _, c := range s.Cells {
		flaw := c.flaw()
		for _, m := range measures {
			if values, ok := c.Metrics[m.String()]; ok && (len(values) != len(c.Seeds) || slices.ContainsFunc(values, notFinite)) {
				flaw = cmp.Or(flaw, fmt.Sprintf("a run has no finite %s", m))
			}
		}
		if flaw != "" {
			return fmt.Errorf("%s: %s, so the baseline was left as it was", c.Place, flaw)
		}
	}
	return nil
}
