package figures_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/reports/paper"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

// To look at what these tests draw: go test ./reports/figures -artifacts -outputdir DIR

func load(t testing.TB, spec storetest.Spec) (*store.Store, *summary.Summary) {
	t.Helper()
	st := storetest.Open(t)
	s, err := summary.Load(st, storetest.Fill(t, st, spec))
	if err != nil {
		t.Fatal(err)
	}
	return st, s
}

func try(id string, st *store.Store, s *summary.Summary) (*figures.Figure, error) {
	f, err := paper.FindFigure(id)
	if err != nil {
		return nil, err
	}
	return figures.Source{Store: st, Manifolds: geometry.BuiltIn()}.Build(f.Recipe, s)
}

func build(t testing.TB, id string, st *store.Store, s *summary.Summary) *figures.Figure {
	t.Helper()
	f, err := try(id, st, s)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func render(t testing.TB, f *figures.Figure, format string) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := f.Write(&out, format); err != nil {
		t.Error(err)
	}
	return out.Bytes()
}

func keep(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.ArtifactDir(), name)
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// textOf checks that a figure's SVG is well formed and finite, and returns the text that it draws.
func textOf(t *testing.T, f *figures.Figure) []string {
	t.Helper()
	svg := render(t, f, "svg")
	if bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) {
		t.Errorf("%s has a coordinate that is not finite", f.Title)
	}
	var found []string
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "text" {
			found = append(found, "")
			err = decoder.DecodeElement(&found[len(found)-1], &start)
		}
		if errors.Is(err, io.EOF) {
			return found
		} else if err != nil {
			t.Fatal(err)
		}
	}
}

func wantWords(t *testing.T, f *figures.Figure, want ...string) {
	t.Helper()
	have := textOf(t, f)
	for _, word := range want {
		if !slices.Contains(have, word) {
			t.Errorf("%s lacks %q among %q", f.Title, word, have)
		}
	}
}

func offered(s *summary.Summary) string {
	var ids []string
	for _, f := range paper.Figures() {
		if f.Part(s) != nil {
			ids = append(ids, f.ID)
		}
	}
	return strings.Join(ids, " ")
}

var everyManifold = []storetest.Dataset{
	{Name: "quakes"}, {Name: "glycine", Manifold: "torus", Ambient: 2}, {Name: "rna", Manifold: "torus", Ambient: 7},
	{Name: "mixture", Manifold: "so3", Ambient: 9, Classes: []string{"cone", "fisher", "swiss-roll"}},
	{Name: "circle", Manifold: "sphere", Ambient: 2}, {Name: "band", Manifold: "sphere", Ambient: 8},
	{Name: "angle", Manifold: "torus", Ambient: 1}, {Name: "chain", Manifold: "torus", Ambient: 3},
	{Name: "line", Manifold: "euclidean", Ambient: 1},
}

func everything(samples int) storetest.Spec {
	return storetest.Spec{
		Methods: []string{"rmf", "irmf"}, Labels: map[string]string{"rmf": "αRMF", "irmf": "iRMF"}, Rows: []string{"", "train.equal=0"},
		Datasets: everyManifold, Seeds: []int64{3, 4}, Points: 120, Samples: samples,
		Metrics: []string{"mmd", "mmd_nfe2", "mmd_nfe16", "mmd_fine", "mmd_fine_nfe2", "val_mmd", "val_mmd_fine", "cosine_mean", "gflop"},
		Edit: func(e *store.Entry, r *store.Run, _ store.Curves) {
			if e.Row != "" {
				r.Settings["train.equal"], r.Metrics["mmd_unguided"] = 0.0, 0.1
			}
		},
	}
}

func TestEveryFigureOnEveryManifold(t *testing.T) {
	st, s := load(t, everything(120))
	want := map[string][]string{
		"2": {"quakes", "αRMF, running mean"}, "3": {"quakes: αRMF", "Test points"}, "5": {"band"}, "6": {"rna", "Gradient cosine"},
		"4": {"Guided to fisher", "30 samples", "40 test points", "Conditional model, no label", "Unconditional model"},
		"7": {"Angle 1 (°)", "Angle 2 (°)", "−180", "Angle 7 (°)"}, "8": {"Rotated z axis"},
		"curves": {"αRMF", "Training loss"}, "compute": {"Training GFLOP"}, "nfe": {"Floor", "16"}, "samples": {"x2", "Share of points"},
	}
	for _, recipe := range paper.Figures() {
		id := recipe.ID
		f := build(t, id, st, s)
		wantWords(t, f, want[id]...)
		if !strings.Contains(f.Caption, s.Name()) || f.Title == "" {
			t.Errorf("figure %s does not say what it shows: %q, %q", id, f.Title, f.Caption)
		}
		keep(t, id+".svg", render(t, f, "svg"))
		keep(t, id+".pdf", render(t, f, "pdf"))
	}
}

func TestOffers(t *testing.T) {
	st, s := load(t, storetest.Spec{Samples: 4})
	if got := offered(s); got != "3 curves samples" {
		t.Errorf("a plain sphere sweep offers %q", got)
	}
	for _, id := range []string{"7", "1"} {
		if _, err := try(id, st, s); !fault.IsInput(err) {
			t.Errorf("figure %s: %v, want an input error", id, err)
		}
	}
	if err := build(t, "3", st, s).Write(io.Discard, "jpg"); !fault.IsInput(err) {
		t.Errorf("jpg: %v, want an input error", err)
	}
	_, s = load(t, storetest.Spec{Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) { r.Status = "" }})
	if got := offered(s); got != "" {
		t.Errorf("a sweep without runs offers %q", got)
	}
}

func TestSamplesAreChosenOnValidationAlone(t *testing.T) {
	st, s := load(t, storetest.Spec{Methods: []string{"mixture", "rmf", "rfm"}, Samples: 10, Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) {
		test, validation := 0.01, 0.9
		switch r.Method {
		case "mixture":
			r.Steps, validation = 0, 0.01
		case "rfm":
			test, validation = 0.9-0.1*float64(r.Seed), 0.5-0.1*float64(r.Seed)
		}
		r.Metrics = map[string]float64{"mmd": test, "mmd_fine": test, "val_mmd": validation}
		if r.Seed == 0 {
			r.Status = store.Diverged
		}
	}})
	if f := build(t, "samples", st, s); !strings.Contains(f.Caption, "Drawn: RFM, seed 1.") {
		t.Errorf("caption: %s", f.Caption)
	}
}

func TestAStoreWithoutItsFolderIsAnError(t *testing.T) {
	st, s := load(t, everything(10))
	if err := os.RemoveAll(st.Folder()); err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{"3", "4", "samples"} {
		if _, err := try(id, st, s); !fault.IsInput(err) {
			t.Errorf("figure %s: %v, want an input error", id, err)
		}
	}
}

func TestNFEFigureHasOutsidePrograms(t *testing.T) {
	st, s := load(t, storetest.Spec{Methods: []string{"rmf", "torch", "mixture"}, Edit: func(e *store.Entry, r *store.Run, _ store.Curves) {
		switch e.Method {
		case "rmf":
			r.Metrics["mmd_nfe8"] = 0.06
		case "torch":
			r.Steps, r.Settings = 0, map[string]any{"command": []any{"python"}}
		default:
			r.Steps = 0
		}
	}})
	f := build(t, "nfe", st, s)
	if wantWords(t, f, "RMF", "TORCH", "8"); slices.Contains(textOf(t, f), "MIXTURE") {
		t.Error("a method without a network has an NFE")
	}
}

func TestComputeFigureJoinsBudgets(t *testing.T) {
	rows := map[string][2]float64{"a": {10, 32}, "b": {10, 64}, "c": {100, 32}, "d": {100, 64}}
	st, s := load(t, storetest.Spec{Methods: []string{"rmf"}, Rows: []string{"a", "b", "c", "d"}, Edit: func(e *store.Entry, r *store.Run, curves store.Curves) {
		budget := rows[e.Row][0]
		r.Metrics["gflop"], r.Settings["train.budget"], r.Settings["network.width"] = budget, budget, rows[e.Row][1]
		curves["val_mmd"] = []store.Point{{Step: 1000, Value: 0.3}, {Step: 3000, Value: 0.2}}
	}})
	wantWords(t, build(t, "compute", st, s), "RMF (network.width=32)", "RMF (network.width=64)", "MMD on validation (log scale)", "100")
}

func TestBrokenRunsStillDraw(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, values := range [][]float64{{}, {nan}, {1}, {0, 0}, {1, inf, 2, -inf, nan}, {1e-300, 1e308}, {-5, 1e30}, {1e-90, 1e90}, {1, 1 + 1e-15}} {
		st, s := load(t, storetest.Spec{Methods: []string{"rmf-mt", "rmf", "rfm"}, Seeds: []int64{0, 1}, Samples: 4,
			Datasets: []storetest.Dataset{{Name: "<script>|x\x00\n😀" + strings.Repeat("long ", 99)}},
			Edit: func(_ *store.Entry, r *store.Run, curves store.Curves) {
				r.Status = map[string]store.Status{"rmf-mt": store.Diverged, "rmf": store.Done}[r.Method]
				for i, v := range values {
					curves["loss"] = append(curves["loss"], store.Point{Step: i, Value: v})
					r.Metrics["mmd_nfe2"] = v
				}
				curves["cosine"], curves["val_mmd"], r.Metrics["mmd_nfe4"] = curves["loss"], curves["loss"], nan
			}})
		if got := offered(s); got != "2 3 curves nfe samples" {
			t.Fatalf("offers %q", got)
		}
		for id := range strings.FieldsSeq(offered(s)) {
			f := build(t, id, st, s)
			if !slices.ContainsFunc(textOf(t, f), func(w string) bool { return strings.HasPrefix(w, "<script>|x") }) {
				t.Errorf("figure %s of %v lost its dataset's name", id, values)
			}
			if id == "curves" && !strings.Contains(f.Caption, "RMF-MT diverged") {
				t.Errorf("caption: %s", f.Caption)
			}
		}
		render(t, build(t, "curves", st, s), "pdf")
	}
}

func TestFormatsAreDeterministicAndConcurrent(t *testing.T) {
	st, s := load(t, storetest.Spec{Samples: 50, Datasets: everyManifold[:2]})
	f := build(t, "samples", st, s)
	for _, format := range figures.Formats() {
		var copies [3][]byte
		var group sync.WaitGroup
		for i := range copies {
			group.Go(func() { copies[i] = render(t, f, format) })
		}
		group.Wait()
		if !bytes.Equal(copies[0], copies[1]) || !bytes.Equal(copies[0], copies[2]) {
			t.Errorf("%s differs from one writing to the next", format)
		}
		keep(t, "samples."+format, copies[0])
	}
	picture, err := png.Decode(bytes.NewReader(render(t, f, "png")))
	if err != nil {
		t.Fatal(err)
	}
	if r, g, b, _ := picture.At(0, 0).RGBA(); picture.Bounds().Dx() != 7*216 || r&g&b != 0xffff {
		t.Errorf("the PNG is %v, with a corner of %v", picture.Bounds(), picture.At(0, 0))
	}
}

func TestGreekSurvivesInPDF(t *testing.T) {
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip("needs pdftotext, of Poppler")
	}
	st, s := load(t, storetest.Spec{Methods: []string{"a"}, Labels: map[string]string{"a": "αRMF"}, Samples: 10, Datasets: everyManifold[1:2]})
	text, err := exec.Command("pdftotext", keep(t, "7.pdf", render(t, build(t, "7", st, s), "pdf")), "-").CombinedOutput()
	for _, want := range []string{"αRMF", "Angle 1 (°)", "Angle 2 (°)", "−180"} {
		if err != nil || !strings.Contains(string(text), want) {
			t.Errorf("no %q in the PDF (%v):\n%s", want, err, text)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	spec := everything(2000)
	spec.Datasets, spec.Points = everyManifold[:4], 6000
	st, s := load(b, spec)
	for _, id := range []string{"curves", "samples"} {
		for _, format := range figures.Formats() {
			b.Run(id+"/"+format, func(b *testing.B) {
				for b.Loop() {
					b.ReportMetric(float64(len(render(b, build(b, id, st, s), format))), "bytes")
				}
			})
		}
	}
}
