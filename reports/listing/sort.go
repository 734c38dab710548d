package listing

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/store"
)

// Sort orders runs by the first column, then the next, and otherwise leaves
// their order. Runs without a value, or with NaN, come last in either direction.
func Sort(runs []store.Run, by []Column, descending bool) {
	if len(by) == 0 {
		return
	}
	type keyed struct {
		run    store.Run
		values []any
	}
	rows := make([]*keyed, len(runs))
	for i := range runs {
		rows[i] = &keyed{run: runs[i]}
		for _, c := range by {
			rows[i].values = append(rows[i].values, c.value(&runs[i]))
		}
	}
	slices.SortStableFunc(rows, func(x, y *keyed) int {
		return slices.CompareFunc(x.values, y.values, func(a, b any) int {
			switch {
			case absent(a) && absent(b):
				return 0
			case absent(a):
				return 1
			case absent(b):
				return -1
			case descending:
				return compare(b, a)
			}
			return compare(a, b)
		})
	})
	for i, row := range rows {
		runs[i] = row.run
	}
}

func absent(value any) bool {
	number, ok := value.(store.Float)
	return value == nil || ok && math.IsNaN(float64(number))
}

func compare(a, b any) int {
	for _, ordered := range []func(a, b any) (int, bool){compareAs[int64], compareAs[store.Float], compareAs[float64]} {
		if order, ok := ordered(a, b); ok {
			return order
		}
	}
	return strings.Compare(exact(a), exact(b))
}

func compareAs[T cmp.Ordered](a, b any) (order int, ok bool) {
	x, okA := a.(T)
	y, okB := b.(T)
	return cmp.Compare(x, y), okA && okB
}
