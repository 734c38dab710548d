//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func vectorSets() (sets []*Set) {
	x86 := &cpu.X86
	if x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512BW && x86.HasAVX512VL {
		s := &Set{
			Name: AVX512, Lanes: 16,
			SiLU:     Activation{siluAVX512, siluCurveAVX512},
			Softplus: Activation{softplusAVX512, softplusCurveAVX512},
			Gated:    Activation{gatedAVX512, gatedCurveAVX512},
			Mul:      mulAVX512, MulAdd: mulAddAVX512, Dot: dotAVX512,
			Sum: sumAVX512, Square: squareAVX512, Ratio: ratioAVX512,
		}
		s.Transpose = s.transposeBy(transposeAVX512)
		s.Multiply = (&tiling{
			Set: s, height: 8,
			full: tiles{{tile8x1AVX512, tile8x2AVX512, tile8x3AVX512}, {tile4x1AVX512, tile4x2AVX512, tile4x3AVX512}},
			half: tiles{
				{tile8x1HalfAVX512, tile8x2HalfAVX512, tile8x3HalfAVX512},
				{tile4x1HalfAVX512, tile4x2HalfAVX512, tile4x3HalfAVX512},
			},
		}).multiply
		if x86.HasAVX512BF16 {
			s.Round = roundAVX512
		}
		sets = append(sets, s)
	}
	if x86.HasAVX2 && x86.HasFMA {
		s := &Set{
			Name: AVX2, Lanes: 8,
			SiLU:     Activation{siluAVX2, siluCurveAVX2},
			Softplus: Activation{softplusAVX2, softplusCurveAVX2},
			Gated:    Activation{gatedAVX2, gatedCurveAVX2},
			Mul:      mulAVX2, MulAdd: mulAddAVX2, Dot: dotAVX2,
			Sum: sumAVX2, Square: squareAVX2, Ratio: ratioAVX2,
		}
		s.Transpose = s.transposeBy(transposeAVX2)
		s.Multiply = (&tiling{Set: s, height: 4, full: tiles{{tile4x1AVX2, tile4x2AVX2, tile4x3AVX2}}}).multiply
		sets = append(sets, s)
	}
	return sets
}
