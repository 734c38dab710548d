package methods

import "math/rand/v2"

// Jump is the flow map from t down to r: X(x, r, t) = Exp_x(−(t−r)·sg u(x, r, t)).
func (f *Field) Jump(x, r, t Rows) Rows {
	return f.Exp(x, f.At(x, r, t).Times(r.Minus(t)))
}

// Jumps samples by the flow map, on a uniform grid from 1 down to 0.
func Jumps(net *Field, x Rows, nfe int, _ *rand.Rand) Rows {
	for i := nfe; i > 0; i-- {
		x = net.Jump(x, x.Column(float64(i-1)/float64(nfe)), x.Column(float64(i)/float64(nfe)))
	}
	return x
}

// regressFlowRate is the loss ‖∂X − sg target‖² for X = Exp_x(w), w = −h·u, where
// ∂ is the derivative in time that gave du and that changes h at the rate dh.
// The target is a tangent at X, transported back to x.
func regressFlowRate(net *Field, b Batch, u, du Rows, dh float64, target Rows) Terms {
	minusGap := b.Gap.Scale(-1)
	w, dw := u.Times(minusGap), du.Times(minusGap).Mix(1, u, -dh)
	miss, byW, byDW := u.Blank(), u.Blank(), u.Blank()
	for i := range u.Len() {
		exp, e := net.Jacobi(b.X, w, i), miss.Row(i)
		exp.OfVelocity(e, dw.Row(i))
		for j, aim := range target.Row(i) {
			e[j] = 2 * (e[j] - aim)
		}
		exp.OfVelocity(byDW.Row(i), e)
		exp.OfVelocityGradient(byW.Row(i), dw.Row(i), e)
	}
	return Terms{Loss: net.Inner(b.X, miss, miss).Scale(0.25), ByU: byW.Times(minusGap).Mix(1, byDW, -dh), ByDU: byDW.Times(minusGap)}
}

// transportBack takes tangents at Exp_x(w) back to x. at gives them, from that point.
func transportBack(net *Field, x, w Rows, at func(arrival Rows) Rows) Rows {
	arrival, velocity := net.Transport(x, w, w)
	_, back := net.Transport(arrival, velocity.Scale(-1), at(arrival))
	return back
}
