package prior

import (
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// A normal is the Riemannian normal distribution of one width σ, about any centre: its
// density is exp(−d²/2σ²)/mass. Squared distances add over factors, so each is apart.
type normal struct {
	width, logMass float64
	factors        []radial
}

// A radial is a normal on one factor: a uniform direction, and a distance r with the
// density exp(−r²/2σ²) times the area of a sphere of radius r.
type radial struct {
	geometry.Factor
	cell       float64   // the spacing of r in
	cumulative []float64 // the mass within each distance
	// On a manifold of no known kind, the table is for one of the same curvature, or a
	// flat one, and each draw is kept with the chance correction/bound.
	bound float64
}

const (
	cells  = 1024 // integrate r to 1e-5
	trials = 8192 // find the mean correction to about 1%
)

func newNormal(m geometry.Manifold, width float64, centres distances.Points) *normal {
	n := &normal{width: width}
	for _, f := range geometry.Factors(m) {
		if _, periodic := f.Manifold.(geometry.Periodic); !periodic {
			r, logMass := newRadial(f, width, centres)
			n.factors, n.logMass = append(n.factors, r), n.logMass+logMass
			continue
		}
		circle, logMass := newRadial(geometry.Factor{Manifold: geometry.NewTorus(1)}, width, centres)
		for circle.From = f.From; circle.From < f.To; circle.From++ {
			circle.To = circle.From + 1
			n.factors, n.logMass = append(n.factors, circle), n.logMass+logMass
		}
	}
	return n
}

// shapeOf returns a manifold's curvature and its greatest distance, and whether those are certain.
func shapeOf(m geometry.Manifold) (curvature, reach float64, known bool) {
	switch m := m.(type) {
	case geometry.Round:
		_, radius, antipodal := m.Cover()
		if reach = math.Pi * radius; antipodal {
			reach /= 2
		}
		return 1 / (radius * radius), reach, true
	case geometry.Periodic:
		return 0, math.Pi, true
	case geometry.Euclidean:
		return 0, math.Inf(1), true
	case geometry.Hyperbolic:
		return -1, math.Inf(1), true
	case geometry.ConstantCurvature:
		curvature = m.SectionalCurvature()
	}
	return curvature, math.Pi / math.Sqrt(max(curvature, 0)), false
}

func newRadial(f geometry.Factor, width float64, centres distances.Points) (_ radial, logMass float64) {
	curvature, reach, known := shapeOf(f.Manifold)
	dim, root := float64(f.Dim()), math.Sqrt(math.Abs(curvature))
	top := width * (math.Sqrt(dim) + 7) // past which there is no mass
	if curvature < 0 {
		top += (dim - 1) * root * width * width
	}
	r := radial{Factor: f, cell: min(top, reach) / cells, cumulative: make([]float64, cells)}
	for i := range r.cumulative {
		distance := (float64(i) + 0.5) * r.cell
		girth := distance
		if curvature > 0 {
			girth = math.Sin(root*distance) / root
		} else if curvature < 0 {
			girth = math.Sinh(min(root*distance, 700)) / root
		}
		r.cumulative[i] = (dim-1)*math.Log(girth) - distance*distance/(2*width*width)
	}
	logSum := floats.LogSumExp(r.cumulative)
	for i, logTerm := range r.cumulative {
		r.cumulative[i] = math.Exp(logTerm - logSum)
	}
	floats.CumSum(r.cumulative, r.cumulative)
	logGamma, _ := math.Lgamma(dim / 2)
	logMass = logSum + math.Log(2*r.cell) + dim/2*math.Log(math.Pi) - logGamma // the unit sphere's area is 2π^(d/2)/Γ(d/2)
	if known {
		return r, logMass
	}
	corrections, rng, y := make([]float64, trials), stream.New(0, "normal's mass").Rand, make([]float64, f.Ambient())
	for i := range corrections {
		x := f.Of(centres.At(i % centres.N))
		corrections[i] = r.correction(x, r.propose(y, x, rng), y)
	}
	r.bound = floats.Max(corrections)
	return r, logMass + math.Log(floats.Sum(corrections)/trials)
}

// propose writes Exp(x, v) for a v drawn from the table, and returns v.
func (r *radial) propose(dst, x []float64, rng *rand.Rand) []float64 {
	n, v := len(x), make([]float64, len(x))
	if _, round := r.Manifold.(geometry.Round); round { // spares a basis of many dimensions
		geometry.NewEuclidean(n).Sample(dst, rng)
		r.Project(v, x, dst)
	} else {
		axes := make([]float64, r.Dim()*n)
		r.Basis(axes, x)
		for i := range r.Dim() {
			floats.AddScaled(v, rng.NormFloat64(), axes[i*n:(i+1)*n])
		}
	}
	distance := (float64(sort.SearchFloat64s(r.cumulative, rng.Float64())) + rng.Float64()) * r.cell
	floats.Scale(distance/math.Sqrt(r.Inner(x, v, v)), v)
	r.Exp(dst, x, v)
	return v
}

// correction is the ratio of the true density to the table's, at y = Exp(x, v). It is 0
// if y has a shorter way. If the curvature varies, it is the factor by which Exp
// scales volumes, from finite differences.
func (r *radial) correction(x, v, y []float64) float64 {
	const step = 1e-6
	if r.Distance(x, y) < (1-1e-6)*math.Sqrt(r.Inner(x, v, v))-1e-12 {
		return 0
	}
	if geometry.HasJacobi(r.Manifold) {
		return 1
	}
	n, dim := len(x), r.Dim()
	axes, nudged, reached, gram := make([]float64, dim*n), make([]float64, n), make([]float64, n), mat.NewDense(dim, dim, nil)
	r.Basis(axes, x)
	for i := range dim {
		axis := axes[i*n : (i+1)*n]
		r.Exp(reached, x, floats.AddScaledTo(nudged, v, step, axis))
		r.Log(axis, y, reached)
		for j := range i + 1 {
			inner := r.Inner(y, axis, axes[j*n:(j+1)*n]) / (step * step)
			gram.Set(i, j, inner)
			gram.Set(j, i, inner)
		}
	}
	return math.Sqrt(max(mat.Det(gram), 0))
}

func (n *normal) sample(dst, centre []float64, rng *rand.Rand) {
	for i := range n.factors {
		r := &n.factors[i]
		for y, x := r.Of(dst), r.Of(centre); ; {
			if v := r.propose(y, x, rng); r.bound == 0 || rng.Float64()*r.bound < r.correction(x, v, y) {
				break
			}
		}
	}
}
