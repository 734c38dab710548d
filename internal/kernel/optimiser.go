package kernel

import "math"

// A Formula sets each number of dst from those of x and y, either of which may be dst.
type Formula func(dst, x, y []float32, a, b float32)

// Each twin rounds as the assembly does: after a·x, but not between a fused b·y and its sum.

func sum(dst, x, y []float32, a, b float32) {
	for i := range dst {
		dst[i] = flush(float64(float32(a*x[i])) + float64(b)*float64(y[i]))
	}
}

func square(dst, x, y []float32, a, b float32) {
	for i := range dst {
		dst[i] = flush(float64(float32(a*x[i]*x[i])) + float64(b)*float64(y[i]))
	}
}

func ratio(dst, x, y []float32, a, b float32) {
	for i := range dst {
		dst[i] = flush(float64(a * x[i] / (float32(math.Sqrt(float64(y[i]))) + b)))
	}
}

func dot(a, b []float32) float64 {
	total := 0.0
	for i := range a {
		total += float64(a[i]) * float64(b[i])
	}
	return total
}
