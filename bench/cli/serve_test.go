//go:build integration

package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"os"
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

func serve(t *testing.T) (address string, stop func() int) {
	printed, stdout := io.Pipe()
	stop = background(t, stdout, "serve", "--port=0")
	defer time.AfterFunc(time.Minute, func() { _ = printed.Close() }).Stop()
	address, err := bufio.NewReader(printed).ReadString('\n')
	if address = strings.TrimSpace(address); err != nil || !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Fatalf("bench serve printed %q: %v", address, err)
	}
	return address, stop
}

func TestDashboardDuringALiveSweep(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("BENCH_DB", "runs/bench.db")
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
	address, stopServer := serve(t)

	b := openBrowser(t, address)
	b.await(`text("h1") == "No sweep yet"`)
	b.look("empty")
	b.run(`window.sameDocument = true`)
	stopSweep := background(t, io.Discard, "run", "live.toml", "--jobs=2")
	b.await(`text("#finished") == "3" && text("#active").includes("irmf") && window.sameDocument`)
	b.await(`text("#tables").includes("<script>|x") && text("#grid").includes("<script>|x") && document.scripts.length == 1`)
	b.look("sweep")

	// A refresh leaves the reader's place: an open menu, the focus and the scroll position.
	b.click(".menu summary")
	b.run(`document.body.style.minHeight = "200vh"; scrollTo(0, 40); window.before = text("#active")`)
	b.await(`text("#active") != before`)
	b.await(`one(".menu").open && document.activeElement.matches("summary") && scrollY == 40`)

	b.follow("#active a")
	b.await(`text("h1").includes("running") && one("img.figure")?.naturalWidth > 0`)
	b.run(`window.before = one("img.figure").src`)
	b.await(`one("img.figure").src != before && drawn(1)`)
	b.look("running")

	b.follow(`header a[href="/runs"]`)
	b.await(`text("#total") == "4 found"`)
	b.run(`one("select[name=dataset]").focus()`)
	b.press("<\tdo")
	b.await(`text("#total") == "3 found" && one("select[name=dataset]").value == "<script>|x"`)
	b.follow("tbody a")
	b.await(`text("h1").includes("<script>|x") && !one("#unvalidated") && drawn(2)`)

	b.follow(".brand")
	stopSweep()
	b.await(`text("#stopped").includes("bench run") && one(".chip.interrupted") && !one("#active")`)
	b.await(`text("h1 .status") == "stopped"`)
	b.look("stopped")
	b.follow(".chip.interrupted")
	b.await(`one('#about a[href="/sweeps/1"]') && text("#advice .command") == "bench run live.toml --db runs/bench.db" && drawn(1)`)
	b.checkLog()
	if status := stopServer(); status != 0 {
		t.Errorf("bench serve ended with status %d", status)
	}
	b.await(`text("#live") == "Offline"`)
}
