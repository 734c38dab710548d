package dashboard

import (
	"bytes"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

const hostile = `<script>|x"'`

func handler(path, host string) http.Handler {
	return Handler(path, host, func(st *store.Store) figures.Source { return figures.Source{Store: st, Manifolds: geometry.BuiltIn()} })
}

func get(h http.Handler, address string, header ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodGet, "http://localhost"+address, nil)
	if header != nil {
		r.Header.Set(header[0], header[1])
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func wantPage(t *testing.T, h http.Handler, address string, status int, texts ...string) string {
	t.Helper()
	w := get(h, address)
	if w.Code != status {
		t.Errorf("%s: status %d, want %d", address, w.Code, status)
	}
	for _, text := range texts {
		if !strings.Contains(w.Body.String(), text) {
			t.Errorf("%s lacks %q", address, text)
		}
	}
	return w.Body.String()
}

// midSweep has runs 1 to 5 done, diverged, failed, interrupted and running, and one not begun.
func midSweep(t *testing.T) (*store.Store, http.Handler) {
	st := storetest.Open(t)
	statuses := []store.Status{store.Done, store.Diverged, store.Failed, store.Interrupted, store.Running, ""}
	storetest.Fill(t, st, storetest.Spec{
		Experiment: hostile, Methods: []string{hostile, "rmf"}, Datasets: []storetest.Dataset{{Name: hostile, Notes: []string{hostile}}},
		Points: 20, Samples: 20,
		Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) {
			r.Status, statuses = statuses[0], statuses[1:]
			if r.Settings["train.lr"], r.Settings[hostile] = float64(r.Seed), hostile; r.Status == store.Failed {
				r.Error = "out of luck " + hostile
			} else if r.Status == store.Running {
				r.Steps = 1500
			}
		},
	})
	return st, handler(st.Path(), "127.0.0.1")
}

func TestPagesShowTheSweep(t *testing.T) {
	_, h := midSweep(t)
	wantPage(t, h, "/", 200, `>2</span> of 6 runs finished`, "1 waiting", "1 interrupted", "step 1500 of 6000", "out of luck", `<figure class="table">`)
	wantPage(t, h, "/sweeps/1/figures?show=3", 200, "/sweeps/1/figures/3.svg", "Natural Earth")
	wantPage(t, h, "/runs/1", 200, "floor", "network.width", "portable", "/figures/curves.svg", "/figures/samples.svg")
	wantPage(t, h, "/runs/5", 200, "step 1500 of 6000", "/compare?run=5&amp;run=4")
	wantPage(t, h, "/compare?run=1&run=2&run=1", 200, "of 2 runs", `<tr class="differs"><th>train.lr ≠</th>`, `<tr><th>train.batch</th>`)
	wantPage(t, h, "/figures/curves.svg?run=1&run=5", 200, "Run 5: rmf", "Gradient cosine")
	wantPage(t, h, "/figures/curves.svg?run=1&run=2", 200, "seed 1, train.lr=1<")
	wantPage(t, h, "/runs", 200, "<small>train.lr=2</small>")
}

// This follows each address that the pages hold, one of each kind.
func TestEveryLinkIsLocalWorksAndKeepsTextAsText(t *testing.T) {
	st, h := midSweep(t)
	before, err := os.ReadFile(st.Path() + "-wal")
	if err != nil {
		t.Fatal(err)
	}
	link, seen := regexp.MustCompile(`(?:href|src)="([^"]*)"`), map[string]bool{}
	kind := regexp.MustCompile(`=[^&]*`)
	for queue := []string{"/", "/compare?run=1&run=3"}; len(queue) > 0; queue = queue[1:] {
		address := queue[0]
		body := wantPage(t, h, address, 200)
		if strings.Contains(body, "<script>") {
			t.Errorf("%s holds a user's text as markup", address)
		}
		for _, match := range link.FindAllStringSubmatch(body, -1) {
			to := html.UnescapeString(match[1])
			if !strings.HasPrefix(to, "/") || strings.HasPrefix(to, "//") {
				t.Errorf("%s refers to %s", address, to)
			} else if key := kind.ReplaceAllString(to, ""); !seen[key] {
				seen[key], queue = true, append(queue, to)
			}
		}
	}
	if after, _ := os.ReadFile(st.Path() + "-wal"); len(seen) < 25 || !bytes.Equal(before, after) {
		t.Errorf("%d addresses were followed, or the store changed", len(seen))
	}
}

func TestCollapsedRunsAndLostFilesAreExplained(t *testing.T) {
	st := storetest.Open(t)
	storetest.Fill(t, st, storetest.Spec{Samples: 20, Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) {
		if r.Seed == 0 {
			r.Metrics["mmd"] = 0.49
		}
	}})
	if err := os.RemoveAll(st.Folder()); err != nil {
		t.Fatal(err)
	}
	h := handler(st.Path(), "localhost")
	wantPage(t, h, "/", 200, "2 collapsed", "4 done", "raise train.steps")
	if page := wantPage(t, h, "/runs/1", 200, "status collapsed", "cannot be drawn"); strings.Contains(page, "samples.svg") {
		t.Error("the page asks for a figure that cannot be drawn")
	}
}

func TestOlderSweepsAreOnePageAway(t *testing.T) {
	st := storetest.Open(t)
	for i := range 8 {
		storetest.Fill(t, st, storetest.Spec{Experiment: fmt.Sprint("number-", i), Seeds: []int64{0}})
	}
	h := handler(st.Path(), "localhost")
	wantPage(t, h, "/sweeps/1", 200, "<h1>number-0", `<a href="/sweeps">2 more`)
	wantPage(t, h, "/sweeps", 200, "number-0", "number-7")
}

func TestTimeLeftFollowsTheSlowRun(t *testing.T) {
	slow := store.Run{Status: store.Running, Steps: 10, Seconds: 10}
	slow.Settings = map[string]any{"train.steps": 1000.0}
	runs := []store.Run{{Status: store.Done, Seconds: 2}, slow}
	if got := remaining(runs); got != 990 {
		t.Errorf("%v s are left, want 990", got)
	}
	if runs = append(runs, store.Run{Status: waiting}); remaining(runs) != 990+501 {
		t.Errorf("%v s are left with a run to come, want 1491", remaining(runs))
	}
	slow.Steps, slow.Seconds = 0, 0
	if got := remaining([]store.Run{{Status: store.Done, Steps: 4, Seconds: 2}, slow}); got != 500 {
		t.Errorf("%v s are left before the first step, want 500", got)
	}
	if remaining([]store.Run{runs[0], runs[2]}) != 0 {
		t.Error("a stopped sweep has time left")
	}
}

func TestRunsFilterSortAndPage(t *testing.T) {
	st := storetest.Open(t)
	storetest.Fill(t, st, storetest.Spec{
		Methods: strings.Fields("a b c d e f"), Seeds: []int64{0, 1, 2, 3, 4, 5, 6, 7, 8},
		Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) { r.Metrics["mmd"] = float64(9 - r.Seed) },
	})
	h, row := handler(st.Path(), "localhost"), regexp.MustCompile(`<tr id="run-(\d+)"`)
	for address, want := range map[string]string{
		"/runs?page=2": "4 3 2 1", "/runs?page=99": "4 3 2 1", "/runs?sort=id&page=2": "51 52 53 54",
		"/runs?method=b&dataset=&sort=mmd":         "18 17 16 15 14 13 12 11 10",
		"/runs?seed=0&sort=method&descending=1":    "46 37 28 19 10 1",
		"/runs?experiment=test&status=done&seed=8": "54 45 36 27 18 9",
		"/runs?status=running&page=-3&sort=nll":    "",
	} {
		var ids []string
		for _, match := range row.FindAllStringSubmatch(wantPage(t, h, address, 200), -1) {
			ids = append(ids, match[1])
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("%s lists %q, want %q", address, got, want)
		}
	}
}

func TestWrongAddressesAreExplained(t *testing.T) {
	_, h := midSweep(t)
	for _, address := range []string{"/nowhere", "/runs/99", "/sweeps/9", "/compare?run=99", "/figures/other.svg?run=1", "/static/none.js"} {
		wantPage(t, h, address, 404)
	}
	wantPage(t, h, "/compare", 400, "between 1 and 12")
	wantPage(t, h, "/compare?"+strings.Repeat("run=1&", 13), 400, "not 13")
	wantPage(t, h, "/runs?sort=mdd&status=waiting", 400, "the nearest is")
	wantPage(t, h, "/runs?seed=x", 400, "whole number")
	wantPage(t, h, "/sweeps/1/figures/7.svg", 400, "torus")
	wantPage(t, h, "/sweeps/1/figures/3.gif", 400, "png")
}

func TestStoreMayComeLater(t *testing.T) {
	path := filepath.Join(t.TempDir(), "runs", "bench.db")
	h := handler(path, "127.0.0.1")
	wantPage(t, h, "/runs", 200, "No sweep yet")
	if _, err := os.Stat(filepath.Dir(path)); err == nil {
		t.Error("the dashboard made the store's folder")
	}
	st, err := store.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer st.Close()
	tag := get(h, "/").Header().Get("ETag")
	if w := get(h, "/", "If-None-Match", tag); w.Code != http.StatusNotModified {
		t.Errorf("an unchanged page has status %d", w.Code)
	}
	storetest.Fill(t, st, storetest.Spec{})
	if w := get(h, "/", "If-None-Match", tag); !strings.Contains(w.Body.String(), "of 6 runs finished") {
		t.Errorf("after a sweep: status %d", w.Code)
	}
}

// The requests here go straight to the handler: no name is resolved and nothing is dialled.
func TestGuard(t *testing.T) {
	for _, c := range []struct {
		listening, method, host string
		status                  int
	}{
		{"127.0.0.1", "GET", "127.0.0.1:8470", 200}, {"127.0.0.1", "GET", "LOCALHOST:9", 200}, {"::1", "GET", "[::1]:8470", 200},
		{"127.0.0.1", "GET", "other.example", 403}, {"127.0.0.1", "GET", "localhost.other.example:8470", 403},
		{"127.0.0.1", "GET", "192.0.2.1:8470", 403}, {"127.0.0.1", "GET", "", 403},
		{"0.0.0.0", "GET", "192.0.2.1:8470", 200}, {"0.0.0.0", "GET", "other.example:8470", 403}, {"lab.example", "GET", "lab.example:8470", 200},
		{"127.0.0.1", "POST", "localhost", 405}, {"127.0.0.1", "DELETE", "localhost", 405},
	} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(c.method, "/", nil)
		r.Host = c.host
		handler(filepath.Join(t.TempDir(), "none.db"), c.listening).ServeHTTP(w, r)
		if w.Code != c.status || c.status == 200 && !strings.Contains(w.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%+v: status %d, header %v", c, w.Code, w.Header())
		}
	}
}

// BenchmarkPages serves a store of 10,000 runs in ten sweeps.
func BenchmarkPages(b *testing.B) {
	st := storetest.Open(b)
	for i := range 10 {
		spec := storetest.Spec{Experiment: fmt.Sprint("sweep-", i), Methods: strings.Fields("a b c d e f g h i j"), Points: 100}
		for j := range int64(10) {
			spec.Seeds, spec.Datasets = append(spec.Seeds, j), append(spec.Datasets, storetest.Dataset{Name: fmt.Sprint("set-", i, j)})
		}
		storetest.Fill(b, st, spec)
	}
	h := handler(st.Path(), "localhost")
	for _, address := range []string{"/", "/sweeps/1/figures", "/runs", "/runs?sort=mmd&page=100", "/runs/5000", "/compare?run=1&run=9999", "/figures/curves.svg?run=1"} {
		b.Run(address[1:], func(b *testing.B) {
			for b.Loop() {
				if w := get(h, address); w.Code != http.StatusOK {
					b.Fatal(w.Body)
				}
			}
		})
	}
}
