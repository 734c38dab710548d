package score

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// leastGroups is the fewest whose spread says anything.
const leastGroups = 3

// An estimate is a metric's value, and how it depends on the choice of held-out
// points. To first order every metric is a constant plus the mean of a term for
// each of them, which costs far less than scoring again without each group.
type estimate struct {
	value float64
	// influence holds, for each group, its points' share of that mean less their
	// share of the mean term. It is nil without groups.
	influence []float64
}

// arrange deals rows into at most count groups, sorts them by those, and returns
// where each ends. Rows with the same unit, such as a block, stay together; without
// units each row is its own. It returns nil if there are too few.
func arrange(rows, units []int, count int) (ends []int) {
	group := make(map[int]int, len(rows))
	if units == nil {
		count = min(count, len(rows))
		for i, row := range rows {
			group[row] = i * count / len(rows)
		}
	} else {
		rank := map[int]int{}
		for _, row := range rows {
			if _, seen := rank[units[row]]; !seen {
				rank[units[row]] = len(rank)
			}
			group[row] = rank[units[row]] % count
		}
		count = min(count, len(rank))
	}
	if count < leastGroups {
		return nil
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(group[a], group[b]) })
	ends = make([]int, count)
	for i, row := range rows {
		ends[group[row]] = i + 1
	}
	return ends
}

// groupSums adds up the terms of each group's points.
func groupSums(terms []float64, ends []int) (sums []float64) {
	start := 0
	for _, end := range ends {
		sums, start = append(sums, floats.Sum(terms[start:end])), end
	}
	return sums
}

// influenceOf turns the sums of each group's terms into its influence, in place.
func influenceOf(sums []float64, ends []int) []float64 {
	total, start := floats.Sum(sums), 0
	for g, end := range ends {
		n := float64(ends[len(ends)-1])
		sums[g], start = (sums[g]-total*float64(end-start)/n)/n, end
	}
	return sums
}

// meanOf averages estimates that have the same groups.
func meanOf(estimates []estimate) estimate {
	weight := 1 / float64(len(estimates))
	mean := estimate{influence: make([]float64, len(estimates[0].influence))}
	for _, e := range estimates {
		mean.value += e.value
		floats.AddScaled(mean.influence, weight, e.influence)
	}
	mean.value *= weight
	return mean
}

// jackknife returns the values with each of the G groups left out. (G − 1)/G times
// the sum of their squared deviations is the variance over held-out sets.
func (e estimate) jackknife() (values []float64) {
	groups := float64(len(e.influence))
	for _, influence := range e.influence {
		values = append(values, e.value-influence*groups/(groups-1))
	}
	return values
}
