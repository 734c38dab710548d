package listing

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

const formula = "=cmd|\"a,b\"\n\x1b[2J"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func written(write func(*strings.Builder) error) string {
	var b strings.Builder
	return must(&b, write(&b)).String()
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

// awkward has five runs, whose only metric is 1/3, NaN, -2, absent and -Inf.
func awkward(t *testing.T) (*store.Store, []store.Run) {
	st := storetest.Open(t)
	storetest.Fill(t, st, storetest.Spec{Methods: []string{"rmf"}, Datasets: []storetest.Dataset{{Name: formula}}, Seeds: []int64{0, 1, 2, 3, 4},
		Edit: func(_ *store.Entry, r *store.Run, curves store.Curves) {
			r.Metrics = map[string]float64{"nll": []float64{1.0 / 3, math.NaN(), -2, 0, math.Inf(-1)}[r.Seed]}
			r.Settings = map[string]any{"train.steps": []float64{100, 20, 3, 1000, 20}[r.Seed]}
			if r.Seed == 3 {
				r.Status, r.Error, curves["loss"] = store.Diverged, formula, []store.Point{{Step: 1, Value: 0.5}, {Step: 2, Value: math.NaN()}}
			}
		}})
	return st, must(st.Runs(store.Filter{}))
}

func csvColumn(text, name string) (values []string) {
	rows := must(csv.NewReader(strings.NewReader(text)).ReadAll())
	for _, row := range rows[1:] {
		values = append(values, row[slices.Index(rows[0], name)])
	}
	return values
}

func TestSort(t *testing.T) {
	_, runs := awkward(t)
	for _, c := range []struct {
		by         string
		descending bool
		seeds      []int64
	}{
		{"nll", false, []int64{4, 2, 0, 1, 3}}, {"nll", true, []int64{0, 2, 4, 1, 3}},
		{"train.steps,nll", false, []int64{2, 4, 1, 0, 3}}, {"status,id", true, []int64{4, 2, 1, 0, 3}}, {"mmd", false, []int64{0, 1, 2, 3, 4}},
	} {
		sorted, seeds := slices.Clone(runs), []int64{}
		Sort(sorted, must(Pick(runs, strings.Split(c.by, ","))), c.descending)
		for _, r := range sorted {
			seeds = append(seeds, r.Seed)
		}
		equal(t, c.by, seeds, c.seeds)
	}
}

func TestCSVIsExactAndInert(t *testing.T) {
	_, runs := awkward(t)
	list := written(func(w *strings.Builder) error { return Write(w, "csv", runs, All(runs)) })
	tidy := written(func(w *strings.Builder) error { return WriteMetrics(t.Context(), w, "csv", runs) })
	want := []string{"0.3333333333333333", "NaN", "-2", "", "-Infinity"}
	equal(t, "list", csvColumn(list, "nll"), want)
	equal(t, "tidy", csvColumn(tidy, "value"), want)
	equal(t, "setting", csvColumn(tidy, "train.steps"), []string{"100", "20", "3", "1000", "20"})
	equal(t, "text", []string{csvColumn(list, "error")[3], csvColumn(tidy, "dataset")[0]}, []string{"'" + formula, "'" + formula})
	equal(t, "no runs", written(func(w *strings.Builder) error { return WriteCurves(t.Context(), w, "csv", nil, nil) }),
		"id,experiment,method,dataset,seed,status,curve,step,value\n")
}

func TestJSONKeepsWhatIsNotFinite(t *testing.T) {
	st, runs := awkward(t)
	var records []map[string]any
	must(0, json.Unmarshal([]byte(written(func(w *strings.Builder) error { return Write(w, "json", runs, nil) })), &records))
	equal(t, "metrics", []any{records[0]["metrics"], records[1]["metrics"], records[3]["metrics"]},
		[]any{map[string]any{"nll": 1.0 / 3}, map[string]any{"nll": "NaN"}, map[string]any{}})

	var points []map[string]any
	for line := range strings.Lines(written(func(w *strings.Builder) error { return WriteCurves(t.Context(), w, "jsonl", st, runs) })) {
		points = append(points, nil)
		must(0, json.Unmarshal([]byte(line), &points[len(points)-1]))
	}
	equal(t, "points", len(points), 2)
	equal(t, "last point", points[1], map[string]any{"id": 4.0, "experiment": "test", "method": "rmf", "dataset": formula, "seed": 3.0,
		"status": "diverged", "curve": "loss", "step": 2.0, "value": "NaN"})
}

func TestTextCannotSteerATerminal(t *testing.T) {
	st, runs := awkward(t)
	text := written(func(w *strings.Builder) error { return Write(w, "text", runs, Brief(runs)) }) +
		written(func(w *strings.Builder) error { return must(Describe(st, runs[3])).WriteText(w) })
	if strings.Contains(text, "\x1b") || !strings.Contains(text, "Error: =cmd") {
		t.Error(text)
	}
}

func TestValidationComesFirstWhereSettingsCompete(t *testing.T) {
	for want, spec := range map[string]storetest.Spec{
		"status steps seconds mmd mmd_fine":                                         {},
		"status steps seconds train.lr val_mmd val_mmd_fine mmd mmd_fine":           {Variants: []string{"a", "b"}},
		"status trial steps seconds train.lr val_mmd_scaled val_mmd mmd_scaled mmd": {Variants: []string{"a", "b"}, Tuned: true, Metrics: []string{"val_mmd_scaled"}},
	} {
		spec.Edit = func(e *store.Entry, r *store.Run, _ store.Curves) { r.Settings["train.lr"] = e.Variant }
		st := storetest.Open(t)
		storetest.Fill(t, st, spec)
		equal(t, "columns", strings.Join(namesOf(Brief(must(st.Runs(store.Filter{}))))[5:], " "), want)
	}
}

func TestAChecksumTellsNoRunsApart(t *testing.T) {
	runs := make([]store.Run, 2)
	for i, digit := range []string{"0", "1"} {
		runs[i].Settings = map[string]any{"samples.sha256": strings.Repeat(digit, 64), "train.lr": float64(i)}
	}
	if got := Apart(runs)[1] + " " + strings.Join(namesOf(Brief(runs)), " "); !strings.HasPrefix(got, "train.lr=1 ") || strings.Contains(got, "sha256") {
		t.Error(got)
	}
}
