package datasets

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rmfbench/rmfbench/geometry"
)

// ours stands for a published file, with the content of clean.
func ours() *published {
	return &published{name: "ours.csv", folder: "owner/repo/commit/data", rows: sites, blob: blobID(clean), source: Source{Coords: "latlon"}}
}

func load(ctx context.Context, p *published, o Options) (*Dataset, error) {
	return Registry{{Name: "ours", Manifold: geometry.NewSphere(3), Recipe: whole{p}}}.Open(ctx, "ours", nil, o)
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Setenv(mirrorVariable, server.URL)
	return server
}

func TestBlobID(t *testing.T) {
	if got := blobID("hello\n"); got != "ce013625030ba8dba906f756967f9e9ca394464a" { // from git hash-object
		t.Errorf("got %s", got)
	}
}

func TestDownloadsRaceAndAreThenReused(t *testing.T) {
	cache := emptyCache(t)
	var requests atomic.Int32
	serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path == "/owner/repo/commit/data/ours.csv" {
			_, _ = io.WriteString(w, clean)
		}
	})
	var group sync.WaitGroup
	for range 4 { // each with its own lock, as processes have
		group.Go(func() {
			if d, err := load(t.Context(), ours(), Options{}); err != nil || d.Notes != nil {
				t.Errorf("got %v, %v", d, err)
			}
		})
	}
	group.Wait()
	if files := must(os.ReadDir(cache)); len(files) != 1 || files[0].Name() != "ours.csv" {
		t.Errorf("the cache holds %v", files)
	}
	before := requests.Load()
	must(load(t.Context(), ours(), Options{Dir: t.TempDir()}))
	if requests.Load() != before {
		t.Error("a file in the cache was downloaded again")
	}
}

func TestFailedDownloadsLeaveNothing(t *testing.T) {
	defer func(d time.Duration, size int) { longestSilence, largestDownload = d, size }(longestSilence, largestDownload)
	largestDownload = 2 << 20
	for want, handler := range map[string]http.HandlerFunc{
		"404 Not Found": http.NotFound,
		"another file":  func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, clean+"1,2\n") },
		"no answer":     func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"more than 2 MiB": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write(make([]byte, largestDownload+1<<20))
		},
		"cannot be downloaded": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, clean[:40])
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		},
	} {
		t.Run(want, func(t *testing.T) {
			if longestSilence = time.Minute; want == "no answer" {
				longestSilence = 20 * time.Millisecond
			}
			emptyCache(t)
			serve(t, handler)
			dir := t.TempDir()
			_, err := load(t.Context(), ours(), Options{Dir: dir})
			wantInput(t, err, want, origin+"/owner/repo/commit/data/ours.csv", filepath.Join(dir, "ours.csv"), "bench run demo")
			if files := must(os.ReadDir(dir)); len(files) > 0 {
				t.Errorf("left %v", files)
			}
		})
	}
}

func TestDownloadCanBeInterrupted(t *testing.T) {
	emptyCache(t)
	ctx, cancel := context.WithCancel(t.Context())
	serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := load(ctx, ours(), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEditions(t *testing.T) {
	local := func(p *published, text string) (*Dataset, error) {
		return load(t.Context(), p, Options{Dir: filepath.Dir(save(t, p.name, text))})
	}
	hashed := ours()
	hashed.hash = must(local(ours(), clean)).Hash[:16]
	for _, c := range []struct {
		file       *published
		text, note string
	}{
		{ours(), "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), ""},
		{ours(), strings.TrimSpace(clean), ""},
		{hashed, commas(rows("%[1]g;%[8]g")), ""},
		{hashed, clean + "1,2\n", "not the published edition (it has 25 rows, and that has 24)"},
		{hashed, strings.Replace(clean, "80.25", "80.26", 1), "differs from the published edition"},
	} {
		d := must(local(c.file, c.text))
		same := strings.HasPrefix(d.Hash, hashed.hash)
		if same != (c.note == "") || same != (d.Notes == nil) || !strings.Contains(strings.Join(d.Notes, ""), c.note) {
			t.Errorf("%.30q has hash %.16s and notes %q", c.text, d.Hash, d.Notes)
		}
	}
	for text, want := range map[string]string{
		clean[:len(clean)-3]: "line 25: the last line has no line end",
		clean + "95,0\n":     "past 90°",
		"404: Not Found\n":   "no rows of numbers",
		clean[:19] + "1,2\n": "too few",
	} {
		_, err := local(hashed, text)
		wantInput(t, err, want, "Delete it")
	}
}

func TestProteinClassesShareOneReading(t *testing.T) {
	text := rows("1ABC:A:GLY%[3]d\t%[1]g\t%[2]g\tGlycine\n1ABC:A:PRO%[3]d\t-60\t%[2]g\tProline")
	o := Options{Dir: filepath.Dir(save(t, "protein.tsv", text))}
	glycine := must(builtIn("glycine", o))
	first := proteinFile.last
	proline := must(builtIn("proline", o))
	wantNear(t, proline.Points[:1], []float64{300 * degree}, 1e-15)
	if proteinFile.last != first || glycine.Count(glycine.Part) != sites || glycine.Labels != nil || len(glycine.Notes) != 1 {
		t.Errorf("got %+v", glycine)
	}
	_, err := builtIn("prepro", o)
	wantInput(t, err, "prepro")
}
