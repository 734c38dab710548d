package geometry

// legacy is what callers still use of the former interface.
type legacy interface {
	Metric() float64
	Carry(dst, carried, x, v, w []float64)
}

func New(name string, ambient int) (Manifold, error) { return BuiltIn().New(name, ambient) }
func NewJacobi(m Manifold, w []float64) Jacobi {
	m.Metric()
	return JacobiAt(m, w, w)
}

func (Euclidean) Metric() float64                    { return 1 }
func (Sphere) Metric() float64                       { return 1 }
func (SO3) Metric() float64                          { return 0.5 }
func (Hyperbolic) Metric() float64                   { panic("use Inner(x, a, b) and JacobiAt") }
func (*product) Metric() float64                     { panic("use Inner(x, a, b) and JacobiAt") }
func (m Euclidean) Carry(dst, c, x, v, w []float64)  { m.Transport(dst, c, x, v, w) }
func (m Torus) Carry(dst, c, x, v, w []float64)      { m.Transport(dst, c, x, v, w) }
func (m Sphere) Carry(dst, c, x, v, w []float64)     { m.Transport(dst, c, x, v, w) }
func (m SO3) Carry(dst, c, x, v, w []float64)        { m.Transport(dst, c, x, v, w) }
func (m Hyperbolic) Carry(dst, c, x, v, w []float64) { m.Transport(dst, c, x, v, w) }
func (m *product) Carry(dst, c, x, v, w []float64)   { m.Transport(dst, c, x, v, w) }
