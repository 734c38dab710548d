//go:build integration

package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rmfbench/rmfbench/experiments"
)

// One method never finishes, so the sweep is live for as long as the test needs.
const livePlan = `
name     = "live"
methods  = ["rmf-mt", "rmf", "rfm", "irmf"]
datasets = ["<script>|x"]
seeds    = [0]

[network]
layers = 4
width  = 48

[train]
steps       = 600
batch       = 128
validations = 6

[[override]]
methods          = ["irmf"]
train.steps      = 5000000
train.batch      = 4096
train.log_cosine = true

[dataset."<script>|x"]
file   = "points.csv"
coords = "latlon"
`

// background runs a command until stop is called, which returns its exit status.
func background(t *testing.T, stdout io.Writer, args ...string) (stop func() int) {
	ctx, cancel := context.WithCancel(t.Context())
	status := make(chan int)
	go func() {
		status <- execute(&app{registry: experiments.BuiltIn(), ctx: ctx, stdout: stdout, stderr: t.Output()}, args)
	}()
	stop = sync.OnceValue(func() int {
		cancel()
		return <-status
	})
	t.Cleanup(func() { stop() })
	return stop
}

// To keep the screenshots: go test -tags integration ./bench -run Dashboard -artifacts -outputdir DIR
func TestDashboardDuringALiveSweep(t *testing.T) {
	t.Chdir(t.TempDir())
	points := "latitude,longitude\n"
	for i := range 2000 {
		turn := float64(i)
		points += fmt.Sprintf("%.3f,%.3f\n", 20+30*math.Sin(turn)+3*math.Sin(7.3*turn), 40+50*math.Cos(turn))
	}
	for name, text := range map[string]string{"points.csv": points, "live.toml": livePlan} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	db := "--db=" + filepath.Join("runs", "bench.db")
	printed, stdout := io.Pipe()
	stopServer := background(t, stdout, db, "serve", "--port=0")
	defer time.AfterFunc(time.Minute, func() { _ = printed.Close() }).Stop()
	address, err := bufio.NewReader(printed).ReadString('\n')
	if address = strings.TrimSpace(address); err != nil || !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Fatalf("bench serve printed %q: %v", address, err)
	}

	b := openBrowser(t, address)
	b.await(`text("h1") == "No sweep yet"`)
	b.screenshot("empty")
	b.run(`window.sameDocument = true`)
	stopSweep := background(t, io.Discard, db, "run", "live.toml", "--jobs=2")
	b.await(`text("#finished") == "3" && text("#active").includes("irmf") && window.sameDocument`)
	b.await(`text("#tables").includes("<script>|x") && text("#grid").includes("<script>|x") && document.scripts.length == 1`)
	b.screenshot("sweep")

	// A refresh leaves the reader's place: an open menu, the focus and the scroll position.
	b.click(".menu summary")
	b.run(`document.body.style.minHeight = "200vh"; scrollTo(0, 40); window.before = text("#active")`)
	b.await(`text("#active") != before`)
	b.await(`one(".menu").open && document.activeElement.matches("summary") && scrollY == 40`)

	b.follow("#active a")
	b.await(`text("h1").includes("running") && one("img.figure")?.naturalWidth > 0`)
	b.run(`window.before = one("img.figure").src`)
	b.await(`one("img.figure").src != before && drawn(1)`)
	b.screenshot("running")

	b.follow(`header a[href="/runs"]`)
	b.await(`text("#total") == "4 found"`)
	b.choose("dataset", "<script>|x")
	b.choose("status", "done")
	b.await(`text("#total") == "3 found"`)
	b.follow(`th a[href*="sort=mmd&"]`)
	b.await(`all("tbody td:nth-child(10)").map(c => +c.textContent).every((v, i, list) => list.length == 3 && v > 0 && v >= (list[i-1] ?? 0))`)
	b.click("tbody tr:nth-child(1) input")
	b.click("tbody tr:nth-child(3) input")
	b.await(`text("#live") == "Paused"`)
	b.screenshot("runs")
	b.follow("#compare button")
	b.await(`text("h1").includes("of 2 runs") && drawn(2)`)
	b.screenshot("compare")

	b.follow(".sheet thead a")
	b.await(`text("h1").includes("<script>|x") && text("#Settings").includes("train.lr") && text("#Provenance").includes("Engine") && drawn(2)`)
	b.screenshot("run")

	b.follow(".brand")
	b.follow(`.tabs a[href$="figures"]`)
	b.await(`drawn(1)`)
	b.follow(`.choices a[href$="show=2"]`)
	b.await(`text("section p").includes("RMF-MT") && drawn(1)`)
	b.screenshot("figures")

	b.follow(".brand")
	stopSweep()
	b.await(`text("#stopped").includes("bench run") && one(".chip.interrupted") && !one("#active")`)
	b.screenshot("stopped")
	b.checkLog(address)
	if status := stopServer(); status != 0 {
		t.Errorf("bench serve ended with status %d", status)
	}
	b.await(`text("#live") == "Offline"`)
}
