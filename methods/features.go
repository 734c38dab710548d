package methods

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/methods/network"
)

// readsAngles tells whether the network reads a torus's angles as they are, as the paper's does.
func readsAngles(space geometry.Manifold, settings network.Settings) bool {
	_, periodic := space.(geometry.Periodic)
	return periodic && settings.Kind == network.Paper
}

// Frequencies draws the projections of a network's Fourier features (Tancik et al.), one
// after another. Their directions are uniform, and their lengths log-uniform from 1 to network.frequency.
func Frequencies(shape network.Architecture, rng *rand.Rand) []float64 {
	if shape.Fourier == 0 {
		return nil
	}
	width := shape.Inputs - 2*shape.Fourier
	frequencies := make([]float64, shape.Fourier*width)
	for k := range shape.Fourier {
		row := frequencies[k*width : (k+1)*width]
		for i := range row {
			row[i] = rng.NormFloat64()
		}
		floats.Scale(math.Pow(shape.Frequency, (float64(k)+0.5)/float64(shape.Fourier))/floats.Norm(row, 2), row)
	}
	return frequencies
}

// UseFrequencies gives the field the projections that its shape's Fourier features need.
func (f *Field) UseFrequencies(frequencies []float64) {
	f.frequencies, f.decays = Rows{Data: frequencies, Width: f.shape.Inputs - 2*f.shape.Fourier}, nil
	for k := range f.shape.Fourier {
		f.decays = append(f.decays, f.shape.Damping*f.shape.Damping*geometry.Dot(f.frequencies.Row(k), f.frequencies.Row(k)))
	}
}

// features returns the network's input: the manifold's own features, then the sines and
// then the cosines of their projections. dx holds any number of directions, each with a
// tangent for every row, and rates the input's derivative along each as t moves by dt.
func (f *Field) features(x, t, dx Rows, dt float64) (values, rates Rows) {
	n, own := x.Len(), f.shape.Inputs-2*f.shape.Fourier
	if dx.Data == nil && dt != 0 && f.shape.Fourier > 0 && f.shape.Damping > 0 {
		dx = x.Scale(0)
	}
	values = f.Rows(n, f.shape.Inputs)
	if dx.Data == nil {
		for i := range n {
			f.encode(values.Row(i)[:own], nil, x.Row(i), nil)
		}
	} else {
		rates = f.Rows(dx.Len(), f.shape.Inputs)
		for first := 0; first < dx.Len(); first += n {
			for i := range n {
				f.encode(values.Row(i)[:own], rates.Row(first + i)[:own], x.Row(i), dx.Row(first+i))
			}
		}
	}
	for i := 0; i < n && f.shape.Fourier > 0; i++ {
		f.fourier(values.Row(i), t.Data[i])
		for row := i; rates.Data != nil && row < dx.Len(); row += n {
			f.fourierRates(rates.Row(row), values.Row(i), t.Data[i]*dt)
		}
	}
	return values, rates
}

func (f *Field) encode(dst, rates, x, dx []float64) {
	if f.angles {
		copy(dst, x)
		copy(rates, dx)
		return
	}
	f.Manifold.Encode(dst, rates, x, dx)
}

// fourier completes one row of the input. Damping fades the fine features as t grows,
// where the flow is smooth, which makes it far quicker to solve.
func (f *Field) fourier(row []float64, t float64) {
	const negligible = 20 // as an exponent
	own, count := f.frequencies.Width, len(f.decays)
	for k, decay := range f.decays {
		sin, cos := 0.0, 0.0
		if fade := decay * t * t / 2; fade < negligible {
			if sin, cos = math.Sincos(geometry.Dot(row[:own], f.frequencies.Row(k))); fade > 0 {
				size := math.Exp(-fade)
				sin, cos = size*sin, size*cos
			}
		}
		row[own+k], row[own+count+k] = sin, cos
	}
}

// fourierRates completes the derivative of one row, in which t²/2 changes at the rate tdt.
func (f *Field) fourierRates(rates, row []float64, tdt float64) {
	own, count := f.frequencies.Width, len(f.decays)
	for k, decay := range f.decays {
		turn, fade := geometry.Dot(rates[:own], f.frequencies.Row(k)), decay*tdt
		sin, cos := row[own+k], row[own+count+k]
		rates[own+k], rates[own+count+k] = turn*cos-fade*sin, -turn*sin-fade*cos
	}
}
