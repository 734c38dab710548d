package score

import (
	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/parallel"
)

// A target is held-out points that sets of as many samples are compared with.
type target struct {
	gaussians
	sizes sizes
	held  distances.Points
	ends  []int // of the jackknife's groups

	self      lazy[values]   // the mean of the kernels within held
	groupSelf lazy[[]values] // each group's sum of its points' means over held
}

// sets is the protocol's number of sample sets.
func (t *target) sets() int {
	return min(max(ceilDiv(t.sizes.setPoints, t.held.N), t.sizes.minSets), t.sizes.maxSets)
}

// needed counts the samples in that many sets.
func (t *target) needed() int { return t.sets() * t.held.N }

func (t *target) own(w parallel.Workers) values {
	return t.self.get(w, func() values { return t.within(w, t.held) })
}

// mmd returns each kernel's MMD, averaged over the whole sets that the samples fill.
// A held-out point y has the term (mean k(y, Y) − mean k(y, X))/MMD in that of a set X.
func (t *target) mmd(w parallel.Workers, points []float64) []estimate {
	samples, n, own := t.Pack(points), t.held.N, t.own(w)
	ownGroups := t.groupSelf.get(w, func() (groups []values) {
		if t.ends != nil {
			_, groups = t.groupMeans(w, t.held, t.held, t.ends)
		}
		return groups
	})
	sets := samples.N / n
	// Many sets are shared out whole; a few large ones are shared by rows.
	outer, inner := w.One(), w
	if sets >= 32 {
		outer, inner = inner, outer
	}
	ofSets := make([]estimate, t.count*sets)
	outer.Each(sets, func(set int) {
		x := samples.Slice(set*n, (set+1)*n)
		means, groups := t.groupMeans(inner, x, t.held, t.ends)
		mmd := own.plus(1, t.within(inner, x)).plus(-2, average(means)).roots()
		for k := range t.count {
			sums := make([]float64, len(groups))
			for g := 0; g < len(sums) && mmd[k] > 0; g++ {
				sums[g] = (ownGroups[g][k] - groups[g][k]) / mmd[k]
			}
			ofSets[k*sets+set] = estimate{mmd[k], influenceOf(sums, t.ends)}
		}
	})
	mmd := make([]estimate, t.count)
	for k := 0; k < t.count && w.Err() == nil; k++ {
		mmd[k] = meanOf(row(ofSets, k, sets))
	}
	return mmd
}
