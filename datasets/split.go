package datasets

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mathext/prng"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/internal/words"
)

// DefaultSplitSeed gives the split of Zhong et al.
const DefaultSplitSeed = 42

// The ways to split, which are the values of a Source's Split.
const (
	atRandom = "random"
	byBlocks = "blocks"
	byGroups = "groups"
	byLast   = "last"
)

// A Split divides a dataset 8:1:1. Each part is in random order, and its
// Euclidean factors are standardised on the training set.
type Split struct {
	Train, Val, Test Part
	// Kind says how the points were dealt: "blocks", "groups", "last" or "files", then
	// any of ", val_file", ", test_file" and ", resplit". It is empty for the paper's split.
	Kind string
	// Hash identifies the content of the three parts, and their units.
	Hash   string
	Format Format
}

// Deal splits the dataset. With a resplit seed, the validation set is the same
// as without, and that seed deals the test set from the other points.
func (d *Dataset) Deal(splitSeed uint32, resplit *int64) (Split, error) {
	rows, format, err := d.deal(splitSeed, resplit)
	if err != nil {
		return Split{}, err
	}
	if !d.isRandom() {
		for _, part := range rows {
			shuffle(part, stream.New(int64(splitSeed), "split order"))
		}
	}
	s := Split{Train: d.pick(rows[0], format), Val: d.pick(rows[1], format), Test: d.pick(rows[2], format), Format: format}
	s.Kind, s.Hash = d.SplitKind(resplit != nil), s.hash(d)
	return s, nil
}

// Export returns "train", "val", "test" or "all" of the points that Deal gives.
// They are in the dataset's order, but for the parts of a random split.
func (d *Dataset) Export(part string, splitSeed uint32, resplit *int64) (Part, Format, error) {
	rows, format, err := d.deal(splitSeed, resplit)
	if err != nil {
		return Part{}, Format{}, err
	}
	if i := slices.Index([]string{"train", "val", "test"}, part); i >= 0 {
		return d.pick(rows[i], format), format, nil
	}
	return d.pick(interval(0, d.Count(d.Part)), format), format, nil
}

// isRandom reports whether single points are dealt, all of them, as in the paper.
func (d *Dataset) isRandom() bool { return d.SplitKind(false) == "" }

// SplitKind is the Kind of the dataset's splits.
func (d *Dataset) SplitKind(resplit bool) string {
	kind := cmp.Or(d.splitBy, atRandom)
	switch {
	case d.givenVal > 0 && d.givenTest > 0:
		kind = "files"
	case d.givenVal > 0:
		kind += ", val_file"
	case d.givenTest > 0:
		kind += ", test_file"
	case kind == atRandom && !resplit:
		return ""
	}
	if resplit {
		kind += ", resplit"
	}
	return kind
}

// deal lists the rows of the three parts. It orders the units, which are points,
// blocks or groups. The last tenth of them, rounded down, is the test set, and the
// tenth before it the validation set, unless a file gives that part.
func (d *Dataset) deal(splitSeed uint32, resplit *int64) (rows [3][]int, _ Format, err error) {
	all := d.Count(d.Part)
	n := all - d.givenVal - d.givenTest
	units, grouped := n, d.splitBy == byBlocks || d.splitBy == byGroups
	if grouped {
		units = slices.Max(d.Groups[:n]) + 1
	}
	order, tenth := interval(0, units), max(units/10, 1)
	if d.splitBy != byLast {
		randperm(order, splitSeed)
	}
	val, test := tenth*(1-min(d.givenVal, 1)), tenth*(1-min(d.givenTest, 1))
	if units <= val+test {
		return rows, Format{}, fault.Input("%s has %s, too few for a training, a validation and a test set", d.Name, words.Count(units, "group"))
	}
	rows = [3][]int{order[:units-val-test], order[units-val-test : units-test], order[units-test:]}
	if resplit != nil {
		if d.splitBy == byLast || d.givenTest > 0 {
			return rows, Format{}, fault.Input(`resplit cannot deal new test sets of %s, whose test set is fixed by test_file or split = "last"; leave out one or the other`, d.Name)
		}
		rest := slices.Concat(rows[0], rows[2])
		shuffle(rest, stream.New(*resplit, "resplit"))
		rows[0], rows[2] = rest[test:], rest[:test]
	}
	if grouped {
		rows = members(rows, d.Groups[:n], units)
	}
	rows[1] = slices.Concat(rows[1], interval(n, n+d.givenVal))
	rows[2] = slices.Concat(rows[2], interval(n+d.givenVal, all))
	for i, name := range []string{"training", "validation", "test"} {
		if len(rows[i]) < MinPoints/10 {
			return rows, Format{}, fault.Input("the %s set of %s has %s, too few to score; give it more points, or choose another split or split_seed", name, d.Name, words.Count(len(rows[i]), "point"))
		}
	}
	format, err := d.ownFormat()
	return rows, format.standardisedOn(d.Points, rows[0]), err
}

// members turns the groups of each part into their rows.
func members(parts [3][]int, groups []int, count int) (rows [3][]int) {
	partOf := make([]int, count)
	for i, part := range parts {
		for _, group := range part {
			partOf[group] = i
		}
	}
	for row, group := range groups {
		rows[partOf[group]] = append(rows[partOf[group]], row)
	}
	return rows
}

func interval(from, to int) []int {
	numbers := make([]int, to-from)
	for i := range numbers {
		numbers[i] = from + i
	}
	return numbers
}

// randperm shuffles as PyTorch does on a CPU, and so as the code of Zhong et al. does.
func randperm(order []int, seed uint32) {
	twister := prng.NewMT19937()
	twister.Seed(uint64(seed))
	for i := range len(order) - 1 {
		j := i + int(twister.Uint32()%uint32(len(order)-i))
		order[i], order[j] = order[j], order[i]
	}
}

func shuffle(order []int, s *stream.Stream) {
	s.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
}

// pick copies some rows, standardised.
func (d *Dataset) pick(rows []int, f Format) Part {
	ambient := d.Manifold.Ambient()
	p := Part{Points: make([]float64, 0, len(rows)*ambient), Labels: at(d.Labels, rows), Groups: at(d.Groups, rows)}
	for _, i := range rows {
		p.Points = append(p.Points, d.Points[i*ambient:(i+1)*ambient]...)
	}
	f.standardise(p.Points)
	return p
}

func at(values, rows []int) []int {
	if values == nil {
		return nil
	}
	picked := make([]int, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}

func (s Split) hash(d *Dataset) string {
	heading := fmt.Sprintf("%s %d %d %d %d %q", d.Manifold.Name(), d.Manifold.Ambient(), d.Count(s.Train), d.Count(s.Val), d.Count(s.Test), d.Classes)
	for _, f := range s.Format.Factors {
		for i, scale := range f.Scale {
			heading += fmt.Sprintf(" %.6g %d", scale, grid(f.Mean[i]/scale))
		}
	}
	return hashOf(heading, s.Train, s.Val, s.Test)
}
