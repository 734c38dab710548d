// Package machine tells what the computer can still give this process.
package machine

import "math"

// A bound is the memory that is left under one limit.
type bound struct {
	bytes int64
	limit string
}

// Memory returns how many more bytes this process may use, and names the limit
// that sets them, to complete "only 2 GB are left under …". Swap does not count.
// Where the system tells nothing, it returns math.MaxInt64.
func Memory() (bytes int64, limit string) { return tightest(bounds()) }

func tightest(all []bound) (bytes int64, limit string) {
	least := bound{math.MaxInt64, "no known limit"}
	for _, b := range all {
		if b.bytes < least.bytes {
			least = b
		}
	}
	return max(0, least.bytes), least.limit
}

const physical = "this machine's memory"
