package datasets

import (
	"github.com/rmfbench/rmfbench/datasets/table"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/machine"
)

// The limits on a dataset, beside those of package table on its file.
const (
	MinPoints      = 20
	MaxCoordinates = 1024        // of one point
	MaxValues      = 100_000_000 // points times coordinates
	MaxClasses     = 256
)

// checkRoom refuses points that are past the limits, or that would not fit in
// memory with their split, which copies them and keeps a few numbers for each.
func checkRoom(what string, points, ambient int) error {
	if ambient > MaxCoordinates {
		return fault.Input("%s: %d coordinates are more than the limit of %d; each point should be one row", what, ambient, MaxCoordinates)
	}
	if points*ambient > MaxValues {
		return fault.Input("%s: %d rows of %d coordinates are more than the limit of %d numbers; keep a random part", what, points, ambient, MaxValues)
	}
	need := int64(points) * int64(2*ambient+6) * 8
	if need < table.Small {
		return nil
	}
	if left, limit := machine.Memory(); need > left {
		return fault.Input("%s: %d points of %d coordinates need %d MB, and only %d MB are left under %s; keep a random part", what, points, ambient, need/1e6, left/1e6, limit)
	}
	return nil
}
