// Package rmfbench carries the source that decides a run's numbers, so that the
// program can tell when a stored result came from other code.
package rmfbench

import "embed"

// Source holds the files that bench/sweep hashes into each run's key.
//
//go:embed geometry methods internal/stream internal/kernel bench/score bench/sweep/training.go
var Source embed.FS
