package score

// The protocol averages the MMD over enough sets to hold setPoints samples, within these bounds.
const (
	setPoints        = 32768
	minSets, maxSets = 2, 64
)

// A target is held-out points that sets of as many samples are compared with.
type target struct {
	space
	held cloud
	self lazy[values] // the mean of the kernels within held
}

func newTarget(s space, points []float64) *target { return &target{space: s, held: s.cloud(points)} }

// sets is the protocol's number of sample sets.
func (t *target) sets() int {
	return min(max((setPoints+t.held.n-1)/t.held.n, minSets), maxSets)
}

// needed counts the samples in that many sets.
func (t *target) needed() int { return t.sets() * t.held.n }

func (t *target) own(c crew) values {
	return t.self.get(c, func() values { return t.within(c, t.held) })
}

// mmd averages the MMD, for the kernels up to last, over the first sets of samples.
func (t *target) mmd(c crew, samples cloud, sets, last int) values {
	s, n, own := t.upTo(last), t.held.n, t.own(c)
	// Many sets are shared out whole; a few large ones are shared by rows.
	outer, inner := c.alone(), c
	if sets >= maxSets/2 {
		outer, inner = inner, outer
	}
	return outer.sum(sets, func(i int) values {
		x := samples.slice(i*n, (i+1)*n)
		return own.plus(1, s.within(inner, x)).plus(-2, s.between(inner, x, t.held)).roots()
	}).times(1 / float64(sets))
}

// record stores the kernels up to last under their names, between a prefix and a suffix.
func (t *target) record(metrics map[string]float64, prefix, suffix string, v values, last int) {
	for k := range t.upTo(last).kernels {
		metrics[prefix+kernelNames[k]+suffix] = v[k]
	}
}
