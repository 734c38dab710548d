//go:build !purego

package pairs

import "github.com/rmfbench/rmfbench/internal/kernel"

var sets = map[string]*Set{
	kernel.NEON: {chordsNEON, turnsNEON, preciseChordsNEON, preciseTurnsNEON, arcsNEON, foldedNEON, areasNEON, gaussNEON, leastNEON, addScaledNEON},
}
