package kernel

import "math"

// Rates are the constants of one AdamW update, with the bias corrections folded in.
type Rates struct {
	Mix           [2]float64 // of the two gradients
	Beta1, Beta2  float64
	Rate, Epsilon float64 // the step is Rate·momentum/(√variance + Epsilon)
	Decay         float64 // the share that the weights lose
	Average       float64 // the share that the average keeps
}

// Adam updates the weights, their average and the moments, and clears the two
// gradients, which may be the same slice.
func (s *Set) Adam(weights, averaged, momentum, variance, first, second []float32, r *Rates) {
	average := float32(r.Average)
	s.adam(weights, averaged, momentum, variance, first, second, [...]float32{
		float32(r.Mix[0]), float32(r.Mix[1]), float32(r.Beta1), float32(1 - r.Beta1), float32(r.Beta2), float32(1 - r.Beta2),
		float32(r.Rate), float32(r.Epsilon), float32(r.Decay), average, 1 - average,
	})
}

func adam(weights, averaged, momentum, variance, first, second []float32, k [11]float32) {
	mix1, mix2, beta1, rest1, beta2, rest2 := k[0], k[1], k[2], k[3], k[4], k[5]
	rate, epsilon, decay, average, rest := k[6], k[7], k[8], k[9], k[10]
	for i, w := range weights {
		g := mix1*first[i] + mix2*second[i]
		first[i], second[i] = 0, 0
		m := flush(float64(beta1*momentum[i] + rest1*g))
		v := flush(float64(beta2*variance[i] + rest2*g*g))
		w -= rate*m/(float32(math.Sqrt(float64(v)))+epsilon) + decay*w
		weights[i], averaged[i], momentum[i], variance[i] = w, average*averaged[i]+rest*w, m, v
	}
}

func dot(a, b []float32) float64 {
	sum := 0.0
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}
