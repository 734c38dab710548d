package datasets

import "gonum.org/v1/gonum/mathext/prng"

// DefaultSplitSeed gives the split of Zhong et al.
const DefaultSplitSeed = 42

// Count is the number of points in a part of this dataset.
func (d *Dataset) Count(p Part) int { return len(p.Points) / d.Manifold.Ambient() }

// Split shuffles the points as the code of Zhong et al. does. The last tenth,
// rounded down, is the test set, and the tenth before it the validation set.
func (d *Dataset) Split(seed uint32) Split {
	n := d.Count(d.Part)
	order, tenth := shuffled(n, seed), n/10
	return Split{
		Train: d.pick(order[:n-2*tenth]),
		Val:   d.pick(order[n-2*tenth : n-tenth]),
		Test:  d.pick(order[n-tenth:]),
	}
}

// shuffled is PyTorch's randperm on a CPU.
func shuffled(n int, seed uint32) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	twister := prng.NewMT19937()
	twister.Seed(uint64(seed))
	for i := range n - 1 {
		j := i + int(twister.Uint32()%uint32(n-i))
		order[i], order[j] = order[j], order[i]
	}
	return order
}

func (d *Dataset) pick(rows []int) Part {
	ambient := d.Manifold.Ambient()
	p := Part{Points: make([]float64, 0, len(rows)*ambient)}
	for _, i := range rows {
		p.Points = append(p.Points, d.Points[i*ambient:(i+1)*ambient]...)
		if d.Labels != nil {
			p.Labels = append(p.Labels, d.Labels[i])
		}
	}
	return p
}
