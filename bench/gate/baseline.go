// Package gate compares a sweep's scores with a committed baseline.
package gate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/summary"
)

const (
	// format rises only if an older program would misread a newer file. New
	// fields do not raise it, and every earlier format stays readable.
	format      = 1
	maxBaseline = 64 << 20 // bytes
)

// metrics are the scores that the gate compares. Lower is better.
var metrics = []string{"mmd", "mmd_fine"}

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
	// References are the metrics' floor and noise. No model enters them, so on
	// the same data they change only if a metric does.
	References map[string]float64 `json:"references"`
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

// lost says what became of the runs without scores, if there are any.
func (c Cell) lost() string {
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
		scores.Datasets[d.Name] = Data{d.Hash, d.SplitSeed, map[string]float64{}}
	}
	for _, c := range s.Cells {
		if c.Outside {
			continue
		}
		cell := Cell{Place{c.Dataset, c.Method, c.Row}, nil, map[string][]float64{}, len(c.Diverged), c.Missing + c.RivalsMissing}
		for _, run := range c.Done {
			cell.Seeds = append(cell.Seeds, run.Seed)
			for _, metric := range metrics {
				if value, ok := run.Metrics[metric]; ok {
					cell.Metrics[metric] = append(cell.Metrics[metric], rounded(max(value, leastScore)))
				}
				for _, name := range []string{metric + "_floor", metric + "_noise"} {
					scores.Datasets[c.Dataset].References[name] = rounded(run.Metrics[name])
				}
			}
		}
		scores.Cells = append(scores.Cells, cell)
	}
	slices.SortFunc(scores.Cells, func(a, b Cell) int {
		return cmp.Or(cmp.Compare(a.Dataset, b.Dataset), cmp.Compare(a.Method, b.Method), cmp.Compare(a.Row, b.Row))
	})
	return scores
}

// rounded keeps four significant digits, far finer than the spread over seeds.
func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 3, 64), 64)
	return x
}

// Complete refuses scores that lack a seed: those would make a lax baseline.
func (s Scores) Complete() error {
	for _, c := range s.Cells {
		if lost := c.lost(); lost != "" {
			return fmt.Errorf("%s: %s, so the baseline was left as it was", c.Place, lost)
		}
	}
	return nil
}

// Write writes a baseline file. Each list of numbers takes one line, and
// nothing in it depends on the time or the commit.
func (s Scores) Write(w io.Writer) error {
	text, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	text = regexp.MustCompile(`\[\n[-+.,e\d\s]+\]`).ReplaceAllFunc(text, func(list []byte) []byte {
		return fmt.Appendf(nil, "[%s]", bytes.Join(bytes.Fields(list[1:len(list)-1]), []byte(" ")))
	})
	_, err = w.Write(append(text, '\n'))
	return err
}

// Read opens a baseline file. Its errors are fault.Input.
func Read(path string) (s Scores, _ error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, fault.Input("there is no baseline %s; write it with --update", path)
	} else if err != nil {
		return s, fault.Input("cannot read the baseline: %w", err)
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxBaseline))
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	switch {
	case len(text) == maxBaseline:
		err = fmt.Errorf("it is over the limit of %d MiB", maxBaseline>>20)
	case s.Format > format:
		return s, fault.Input("the baseline %s has format %d, and this program reads up to %d; use a newer one", path, s.Format, format)
	case err == nil:
		err = s.validate()
	}
	if err != nil {
		return s, fault.Input("%s is not a usable baseline: %w; restore it, or write it again with --update", path, err)
	}
	return s, nil
}

func (s Scores) validate() error {
	if s.Format < 1 || len(s.Cells) == 0 {
		return errors.New("it has no format number or no cells")
	}
	seen := map[Place]bool{}
	for _, c := range s.Cells {
		if seen[c.Place] {
			return fmt.Errorf("%q appears twice", c.Place)
		}
		seen[c.Place] = true
		for metric, values := range c.Metrics {
			if len(values) == 0 || len(values) != len(c.Seeds) || slices.Min(values) <= 0 {
				return fmt.Errorf("%q needs a value of %q, above 0, for each seed", c.Place, metric)
			}
		}
	}
	return nil
}
