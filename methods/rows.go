package methods

// Rows are points, tangents or, with a Width of one, a number for each row.
// Arithmetic returns new Rows from a scratch area, so a formula allocates
// nothing. They are valid until their Field is next Reset.
type Rows struct {
	Data    []float64
	Width   int
	scratch *scratch
}

// scratch hands out slices of one buffer, and replaces it when it runs out.
type scratch struct {
	buffer []float64
	used   int
}

func (s *scratch) rows(n, width int) Rows {
	size := n * width
	if s.used+size > len(s.buffer) {
		s.buffer, s.used = make([]float64, 2*(len(s.buffer)+size)), 0
	}
	s.used += size
	return Rows{s.buffer[s.used-size : s.used : s.used], width, s}
}

// Len counts the rows.
func (a Rows) Len() int { return len(a.Data) / a.Width }

// Row returns row i.
func (a Rows) Row(i int) []float64 { return a.Data[i*a.Width : (i+1)*a.Width] }

// Head returns the first n rows.
func (a Rows) Head(n int) Rows { return Rows{a.Data[:n*a.Width], a.Width, a.scratch} }

// Blank returns rows of a's shape, with arbitrary content.
func (a Rows) Blank() Rows { return a.scratch.rows(a.Len(), a.Width) }

// Column returns the same number for each of a's rows.
func (a Rows) Column(value float64) Rows {
	out := a.scratch.rows(a.Len(), 1)
	for i := range out.Data {
		out.Data[i] = value
	}
	return out
}

// Mix is p·a + q·b.
func (a Rows) Mix(p float64, b Rows, q float64) Rows {
	out := a.Blank()
	x, y := a.Data[:len(out.Data)], b.Data[:len(out.Data)]
	for i := range out.Data {
		out.Data[i] = p*x[i] + q*y[i]
	}
	return out
}

// Plus is a + b.
func (a Rows) Plus(b Rows) Rows { return a.Mix(1, b, 1) }

// Minus is a − b.
func (a Rows) Minus(b Rows) Rows { return a.Mix(1, b, -1) }

// Scale is c·a.
func (a Rows) Scale(c float64) Rows { return a.Mix(c, a, 0) }

// Times scales each row by its number in a column.
func (a Rows) Times(column Rows) Rows {
	out := a.Blank()
	for i, c := range column.Data {
		for j := i * a.Width; j < (i+1)*a.Width; j++ {
			out.Data[j] = c * a.Data[j]
		}
	}
	return out
}

// Map applies f to every number.
func (a Rows) Map(f func(float64) float64) Rows {
	out := a.Blank()
	for i, v := range a.Data {
		out.Data[i] = f(v)
	}
	return out
}
