//go:build !purego

package pairs

import "github.com/rmfbench/rmfbench/internal/kernel"

var sets = map[string]stages{
	kernel.AVX512: {chordsAVX512, turnsAVX512, arcsAVX512, foldedAVX512, gaussAVX512},
	kernel.AVX2:   {chordsAVX2, turnsAVX2, arcsAVX2, foldedAVX2, gaussAVX2},
}
