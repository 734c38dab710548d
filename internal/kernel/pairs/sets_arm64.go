//go:build !purego

package pairs

import "github.com/rmfbench/rmfbench/internal/kernel"

var sets = map[string]stages{kernel.NEON: {chordsNEON, turnsNEON, arcsNEON, foldedNEON, gaussNEON}}
