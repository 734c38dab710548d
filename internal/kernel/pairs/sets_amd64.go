//go:build !purego

package pairs

import "github.com/rmfbench/rmfbench/internal/kernel"

var sets = map[string]*Set{
	kernel.AVX512: {chordsAVX512, turnsAVX512, preciseChordsAVX512, preciseTurnsAVX512, arcsAVX512, foldedAVX512, areasAVX512, gaussAVX512, leastAVX512, addScaledAVX512},
	kernel.AVX2:   {chordsAVX2, turnsAVX2, preciseChordsAVX2, preciseTurnsAVX2, arcsAVX2, foldedAVX2, areasAVX2, gaussAVX2, leastAVX2, addScaledAVX2},
}
