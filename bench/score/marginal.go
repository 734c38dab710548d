package score

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/rmfbench/rmfbench/internal/distances"
)

// The marginal kernel is a mean over angles of exp(−d²) = Σ aₘ·cos md, so its sums over
// pairs follow from sums over single points, in linear time. Past this many harmonics
// only the kernel's kink at d = π is left, whose terms are under 2e-6 and alternate.
const harmonics = 10

// cosineTerms are a₁ and up. a₀ makes the kernel 1 at d = 0.
var cosineTerms = sync.OnceValue(func() (a [harmonics]float64) {
	for m := range a {
		a[m] = 2 / math.Pi * integral(math.Pi, func(d float64) float64 { return math.Exp(-d*d) * math.Cos(float64(m+1)*d) })
	}
	return a
})

func integral(upTo float64, f func(float64) float64) float64 {
	return quad.Fixed(f, 0, upTo, 512, quad.Legendre{}, 0)
}

// A spectrum holds, for each angle θ, the sums of exp(imθ) over n points, from m = 1.
type spectrum struct {
	n    float64
	sums [][harmonics]complex128
}

func spectrumOf(ctx context.Context, x distances.Points) spectrum {
	s := spectrum{sums: make([][harmonics]complex128, len(x.At(0)))}
	for i := 0; i < x.N && ctx.Err() == nil; i++ {
		s.add(x.At(i))
	}
	return s
}

func (s *spectrum) add(angles []float64) {
	s.n++
	for k, angle := range angles {
		sin, cos := math.Sincos(angle)
		// Odd and even powers advance apart, so that neither waits for the other.
		odd, sums := complex(cos, sin), &s.sums[k]
		even := odd * odd
		for m, step := 0, even; m < harmonics; m, odd, even = m+2, odd*step, even*step {
			sums[m] += odd
			sums[m+1] += even
		}
	}
}

// kernel is the sum of the marginal kernel over all pairs from two sets of points.
func (s spectrum) kernel(t spectrum) float64 {
	terms, pairs, lost := cosineTerms(), s.n*t.n, 0.0
	for k := range s.sums {
		for m, a := range &terms {
			p, q := s.sums[k][m], t.sums[k][m]
			lost += a * (pairs - real(p)*real(q) - imag(p)*imag(q))
		}
	}
	return pairs - lost/float64(len(s.sums))
}

// marginalMeans fills in the marginal kernel's part of groupMeans.
func marginalMeans(ctx context.Context, means, groups []values, x, y distances.Points, ends []int) {
	ofY, one := spectrumOf(ctx, y), spectrumOf(ctx, x.First(1))
	for i := 0; i < x.N && ctx.Err() == nil; i++ {
		one.n = 0
		clear(one.sums)
		one.add(x.At(i))
		means[i][marginal] = one.kernel(ofY) / float64(y.N)
	}
	if len(ends) > 0 {
		ofX, start := spectrumOf(ctx, x), 0
		for g, end := range ends {
			groups[g][marginal], start = ofX.kernel(spectrumOf(ctx, y.Slice(start, end)))/float64(x.N), end
		}
	}
}
