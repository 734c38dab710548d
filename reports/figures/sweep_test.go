package figures

import (
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

// drawn builds a figure of some methods of a sweep. Every model but RCT has a constant density.
func drawn(t *testing.T, r Recipe, spec storetest.Spec, methods ...string) (*Figure, error) {
	t.Helper()
	st := storetest.Open(t)
	sweep := storetest.Fill(t, st, spec)
	catalog, err := summary.Open(st, "")
	if err == nil {
		err = catalog.Choose(methods, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	s, _ := catalog.Load(sweep) // Choose has read it, or Build will fail
	return Source{st, geometry.BuiltIn(), func(run store.Run) (LogDensity, error) {
		if run.Method == "rct" {
			return nil, nil
		}
		return func(points []float64) ([]float64, error) { return make([]float64, len(points)/3), nil }, nil
	}}.Build(r, s)
}

func titles(f *Figure) (all []string) {
	for _, g := range f.grids {
		for _, p := range g.panels {
			all = append(all, p.title)
		}
	}
	return all
}

func TestDensityIsChosenByValidationNLL(t *testing.T) {
	spec := storetest.Spec{Methods: []string{"rct", "rfm", "kde"}, Seeds: []int64{0}, Samples: 10,
		Datasets: []storetest.Dataset{{Name: "volcano"}, {Name: "cone", Manifold: "so3", Ambient: 9}},
		Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) {
			r.Metrics = map[string]map[string]float64{
				"rct": {"val_mmd": 0.1}, "rfm": {"val_mmd": 0.2, "val_nll": 2, "nll": 0}, "kde": {"val_mmd": 0.3, "val_nll": 1, "nll": 5},
			}[r.Method]
		}}
	for methods, want := range map[string]string{"": "volcano: KDE", "kde rct rfm": "volcano: KDE; volcano: RFM"} {
		f, err := drawn(t, Density, spec, strings.Fields(methods)...)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(titles(f), "; "); got != want || !strings.Contains(f.Caption, "Left out: cone") {
			t.Errorf("with %q the panels are %s, and the caption: %s", methods, got, f.Caption)
		}
	}
	if _, err := drawn(t, Density, spec, "rct"); !fault.IsInput(err) {
		t.Errorf("a model without a density gives %v", err)
	}
}

func TestDensityIsInTheUsersUnits(t *testing.T) {
	format, factors, err := formatOf(geometry.BuiltIn(), store.Data{Manifold: "euclidean", Ambient: 1,
		Format: `{"factors":[{"coords":"euclidean","names":["depth"],"ambient":1,"mean":[100],"scale":[20]}]}`})
	if err != nil {
		t.Fatal(err)
	}
	standardNormal := func(points []float64) (values []float64, _ error) {
		for _, x := range points {
			values = append(values, -(x*x+math.Log(2*math.Pi))/2)
		}
		return values, nil
	}
	src := Source{Density: func(store.Run) (LogDensity, error) { return standardNormal, nil }}
	test := set{format: format, factors: factors, cloud: cloud{rows: [][]float64{{20}, {180}}}}
	m, err := src.evaluate(test.views()[0], store.Run{}, test)
	mass := 0.0
	for _, value := range m.values {
		mass += math.Exp(value) * (m.places[1].x - m.places[0].x)
	}
	if err != nil || !(math.Abs(mass-1) < 1e-6) {
		t.Errorf("the density integrates to %v (%v)", mass, err)
	}
}

func TestACollapsedNetworkGivesWay(t *testing.T) {
	for score, want := range map[float64]string{0.2: "RMF", 0.49: "KDE"} {
		f, err := drawn(t, Samples, storetest.Spec{Methods: []string{"rmf", "kde"}, Samples: 4, Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) {
			r.Metrics = map[string]float64{"mmd": 0.1, "val_mmd": score, "val_mmd_floor": 0.05, "val_mmd_noise": 0.5}
			if r.Method == "kde" {
				r.Steps, r.Metrics["val_mmd"] = 0, 0.05
			}
		}})
		if err != nil || titles(f)[1] != want {
			t.Errorf("with a network at %v: %v, %v", score, titles(f), err)
		}
	}
}

func TestAMethodKeepsItsColour(t *testing.T) {
	spec := storetest.Spec{Methods: []string{"rmf", "mine", "rfm"}, Seeds: []int64{0}, Samples: 4, Points: 3, Metrics: []string{"mmd", "mmd_nfe2", "gflop"}}
	seen := map[string]color.NRGBA{}
	note := func(method string, c color.NRGBA) {
		c.A = 255
		if before, ok := seen[method]; ok && before != c {
			t.Errorf("%s is %v, and was %v", method, c, before)
		}
		seen[method] = c
	}
	for _, methods := range [][]string{spec.Methods, {"rfm", "mine"}} {
		for _, r := range General() {
			f, err := drawn(t, r, spec, methods...)
			if err != nil {
				t.Fatal(err)
			}
			for i, method := range methods {
				if r.ID != Samples.ID {
					note(method, f.legend[i].pen.color)
				} else if p := f.grids[0].panels[i+1]; p.title == strings.ToUpper(method) {
					note(method, p.marks[len(p.marks)-1].(dots).color)
				} else {
					t.Errorf("the panels of %v are %v", methods, titles(f))
				}
			}
		}
	}
	if seen["rmf"] == seen["rfm"] || seen["mine"] == seen["rmf"] || seen["mine"] == seen["rfm"] {
		t.Errorf("methods share a colour: %v", seen)
	}
	var f Figure
	if a, b := f.pen(series{"rmf", "a"}), f.pen(series{"rmf", "b"}); a.color != b.color || a.shape == b.shape || slices.Equal(a.dashes, b.dashes) {
		t.Errorf("two rows of a method have the pens %v and %v", a, b)
	}
}

func TestPanelsReflowToTheWidth(t *testing.T) {
	for _, c := range []struct {
		panels, together int
		inches           float64
		want             int
	}{{8, 0, 7, 4}, {8, 0, 3.25, 2}, {8, 2, 5, 2}, {6, 3, 7, 3}, {3, 3, 3.25, 2}, {5, 5, 7, 5}, {8, 2, 2, 1}, {2, 2, 7, 2}, {1, 1, 3.25, 1}} {
		g := grid{columns: 4, panels: make([]panel, c.panels), together: c.together}
		if got := g.across(Figure{}.WithWidth(c.inches).width, true); got != c.want {
			t.Errorf("%+v has %d columns", c, got)
		}
	}
}

func TestADivergedRunDoesNotSetTheAxis(t *testing.T) {
	p := chart("", loss, []trace{{points: []xy{{1, 2}, {2, 1}}}, {points: []xy{{1, 2}, {2, 1e40}}, diverged: true}})
	if !(p.y.max < 3) {
		t.Errorf("the axis ends at %v", p.y.max)
	}
}

func TestCurvesCountATeacherAndNameTheirNFE(t *testing.T) {
	f, err := drawn(t, General()[0], storetest.Spec{Methods: []string{"student"}, Points: 3, Edit: func(_ *store.Entry, r *store.Run, curves store.Curves) {
		r.Metrics["gflop"], r.Metrics["teacher_gflop"], curves["val_mmd_nfe32"] = 30, 10, curves["loss"]
	}})
	if err != nil {
		t.Fatal(err)
	}
	if end, label := f.grids[0].panels[0].x.max, f.legend[0].label; end != 9000 || label != "STUDENT, validated at 32 NFE" {
		t.Errorf("%s ends at step %v", label, end)
	}
}
