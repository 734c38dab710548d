package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
)

const (
	// format rises only if an older program would misread a newer file, and every
	// earlier format stays readable. Format 1 has only mmd and mmd_fine, on random splits.
	format      = 2
	maxBaseline = 64 << 20 // bytes
	leastSeeds  = 5
)

// Seeds lists those that a baseline is written from: the plan's and its extra seeds.
// Where it leaves those unsaid, the lowest unused ones make up five.
func Seeds(plan *experiments.Plan) []int64 {
	seeds := slices.Concat(plan.Seeds, plan.Gate.ExtraSeeds)
	for seed := int64(0); plan.Gate.ExtraSeeds == nil && len(seeds) < leastSeeds; seed++ {
		if !slices.Contains(seeds, seed) {
			seeds = append(seeds, seed)
		}
	}
	slices.Sort(seeds)
	return slices.Compact(seeds)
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
		for _, m := range measures {
			if values, ok := c.Metrics[m.String()]; ok && (len(values) == 0 || len(values) != len(c.Seeds) || m.logarithmic && slices.Min(values) <= 0) {
				return fmt.Errorf("%q needs a value of %s for each seed, and an MMD must be above 0", c.Place, m)
			}
		}
	}
	return nil
}
