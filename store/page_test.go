package store_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

func TestPageFiltersSortsAndCounts(t *testing.T) {
	st := storetest.Open(t)
	storetest.Fill(t, st, storetest.Spec{Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) {
		r.Metrics["mmd"] = map[string][]float64{"rmf": {0.3, 0.1, math.NaN()}, "rfm": {0.2, 0.4, 0}}[r.Method][r.Seed]
		if r.Method == "rfm" && r.Seed == 2 {
			r.Status = store.Running
		}
	}})
	for _, c := range []struct {
		filter        store.Filter
		order         store.Order
		offset, limit int
		want          string
	}{
		{order: store.Order{By: "mmd"}, limit: 9, want: "[2 4 1 5 3 6] of 6"},
		{order: store.Order{By: "mmd", Descending: true}, offset: 1, limit: 4, want: "[1 4 2 3] of 6"},
		{order: store.Order{By: "status", Descending: true}, limit: 2, want: "[6 1] of 6"},
		{order: store.Order{By: "id; DROP TABLE runs"}, limit: 2, want: "[1 2] of 6"},
		{order: store.Order{By: "id"}, offset: 6, limit: 2, want: "[] of 6"},
		{filter: store.Filter{Methods: []string{"rfm"}, Experiments: []string{"test"}, Statuses: []store.Status{store.Done}},
			order: store.Order{By: "seed", Descending: true}, limit: 9, want: "[5 4] of 2"},
	} {
		runs, total, err := st.Page(c.filter, c.order, c.offset, c.limit)
		var ids []int64
		for _, r := range runs {
			ids = append(ids, r.ID)
		}
		if got := fmt.Sprint(ids, " of ", total); err != nil || got != c.want {
			t.Errorf("%+v: %s, %v", c, got, err)
		}
	}
	methods, datasets, err := st.MethodsAndDatasets()
	if got := fmt.Sprint(methods, datasets); err != nil || got != "[rfm rmf] [volcano]" {
		t.Errorf("names: %s, %v", got, err)
	}
}
