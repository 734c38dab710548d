//go:build !purego

package kernel

// Go requires NEON of every arm64 processor.
func vectorSets() []*Set {
	s := &Set{
		Name: NEON, Lanes: 4,
		SiLU:     Activation{siluNEON, siluCurveNEON},
		Softplus: Activation{softplusNEON, softplusCurveNEON},
		Gated:    Activation{gatedNEON, gatedCurveNEON},
		Mul:      mulNEON, MulAdd: mulAddNEON, Dot: dotNEON,
		Sum: sumNEON, Square: squareNEON, Ratio: ratioNEON,
	}
	s.Transpose = s.transposeBy(transposeNEON)
	s.Multiply = (&tiling{
		Set: s, height: 8,
		full: tiles{{tile8x1NEON, tile8x2NEON, tile8x3NEON}, {tile4x1NEON, tile4x2NEON, tile4x3NEON}},
	}).multiply
	return []*Set{s}
}
