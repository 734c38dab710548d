//go:build integration

package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/rmfbench/rmfbench/experiments"
)

const smallModels = `
[network]
layers = 3
width  = 32

[train]
steps = 300
batch = 128
`

var plans = map[string]string{
	"plain.toml": `
methods  = ["rct", "rmf", "rmf-mt"]
datasets = ["quakes-week"]
seeds    = [0, 1, 2]
score.nfe = [1, 4]
` + smallModels,
	"tuned.toml": `
methods  = ["rmf", "broken"]
datasets = ["quakes-week"]
seeds    = [0]
tune     = { trials = 3, train.lr = [1e-3, 1000] }
method.broken.command = ["sh", "-c", "seq -f 'File mine.py, line %g, in train' 40; echo 'ValueError: <b>the cause</b>'; exit 1"]
` + smallModels,
}

// command runs bench to its end.
func command(t *testing.T, status int, line string) {
	t.Helper()
	var log strings.Builder
	if got := execute(&app{registry: experiments.BuiltIn(), ctx: t.Context(), stdout: io.Discard, stderr: &log}, strings.Fields(line)[1:]); got != status {
		t.Fatalf("%s: status %d, want %d\n%s", line, got, status, &log)
	}
}

// Sweep 1 is sound and has runs 1 to 9, sweep 2 is tuned and has a program that fails, and sweep 3 diverges.
func TestDashboardOnFinishedSweeps(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("BENCH_DB", "runs/bench.db")
	for name, text := range plans {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	command(t, 0, "bench run plain.toml")
	command(t, 1, "bench run tuned.toml")
	command(t, 0, "bench run plain.toml --set seeds=0 --set train.lr=[5e-3,1000]")
	address, _ := serve(t)
	b := openBrowser(t, address)
	for _, step := range []func(*browser){statusesAreExplained, verdictsAndTrialsAppear, runsStayWithTheirSweep,
		filtersWorkByKeyboard, sortingAndComparing, pausingAndTheMenu, runsAndFiguresExplainThemselves} {
		b.open("")
		step(b)
	}
	b.checkLog()

	const advised = "bench run plain.toml --set seeds=0 --set 'train.lr=[5e-3,1000]' --db runs/bench.db --set train.lr=0.002"
	b.open("")
	b.await(`text("#diverged .command") == "` + advised + `"`)
	command(t, 0, strings.ReplaceAll(advised, "'", ""))
	b.open("")
	b.await(`text("h1").includes("sweep 4") && text("h1 .status") == "finished"`)

	b.open("runs?sort=mdd")
	b.await(`text("main").includes('the nearest is "mmd"')`)

	command(t, 0, "bench report --all --out report.html")
	report, _ := filepath.Abs("report.html")
	b.address = "file://"
	b.open(report)
	b.await(`text("body").includes("Best against runner-up") && text("body").includes("Chosen trials") && text("body").includes("Bold:")`)
	b.await(`all("img").length > 0 && all("img").every(i => i.naturalWidth > 0)`)
	b.look("report")
}

func statusesAreExplained(b *browser) {
	b.await(`text("#diverged").includes("3 diverged") && text("#diverged").includes("not finite") && text("#diverged").includes("train.lr was 1000")`)
	b.look("diverged")
	b.click(".menu summary")
	b.await(`text("#sweep-3 .status") == "partly diverged" && text("#sweep-2 .status") == "stopped" && text("#sweep-1 .status") == "finished"`)
	b.look("menu")

	b.follow("#sweep-2 a")
	b.await(`text("#failed pre").endsWith("ValueError: <b>the cause</b>") && !one("#failed b") && text("#stopped pre") == "bench run tuned.toml --db runs/bench.db"`)
	b.look("failed")
	b.follow("#failed a")
	b.await(`one('#about a[href="/sweeps/2"]') && text("#advice .command") == "bench run tuned.toml --db runs/bench.db"`)
	b.look("failed-run")
}

func verdictsAndTrialsAppear(b *browser) {
	b.open("sweeps/1")
	b.await(`text("#tables figcaption").startsWith("Best against runner-up") && /is better|within noise/.test(text("#tables tbody"))`)
	b.await(`one("#tables strong") && all("#tables figure").every(f => !f.querySelector("td strong, td u") || f.textContent.includes("Bold:"))`)
	b.look("tables")
	b.open("sweeps/2")
	b.follow(`.tabs a[href$="trials"]`)
	b.await(`text("#trials th:nth-child(2)").startsWith("val_") && text("#trials tbody tr").includes("1 NFE") && text("#trials").includes("diverged")`)
	b.look("trials")
	b.follow("#trials a")
	b.await(`text("h1 .trial") == "trial" && one("#Validation") && !one("#Test")`)
}

func runsStayWithTheirSweep(b *browser) {
	b.follow(`.tabs a[href$="runs"]`)
	b.await(`text("#total") == "6 found" && one("#by-val_mmd").cellIndex < one("#by-mmd").cellIndex`)
	b.look("sweep-runs")
	b.follow("tbody tr:has(.done) a")
	b.follow("#overlays a")
	b.await(`text("h1").includes("of 3 runs") && !text("#Provenance").includes("diverged")`)
}

func filtersWorkByKeyboard(b *browser) {
	const methods = `new Set(all("tbody .text").map(c => c.firstChild.data.trim()))`
	b.open("sweeps/1/runs")
	b.run(`window.sameDocument = true; window.ticked = all("tbody tr").find(r => r.textContent.includes("rct")).querySelector("input"); ticked.focus()`)
	b.press(" ")
	b.run(`one("select[name=method]").focus()`)
	b.press(kb.ArrowDown)
	b.await(`text("#total") == "3 found" && ` + methods + `.has("rct") && ticked.checked`)
	b.press(kb.ArrowDown)
	b.await(methods + `.has("rmf") && one("#elsewhere :checked").value == ticked.value`)
	b.press(kb.Home + "rmf-mt")
	b.await(`one("select[name=method]").value == "rmf-mt" && ` + methods + `.has("rmf-mt") && document.activeElement.name == "method"`)
	b.press(kb.Tab + kb.Tab + kb.Tab + "2" + kb.Enter)
	b.await(`text("#total") == "1 found" && document.activeElement.name == "seed" && sameDocument`)
	b.look("filtered")
	b.run(`one("#by-mmd a").focus()`)
	b.press(kb.Enter)
	b.await(`one("#by-mmd").ariaSort == "ascending" && document.activeElement == one("#by-mmd a") && all(":checked[name=run]").length == 1`)
	b.click("tbody input")
	b.follow("#compare button")
	b.await(`text("h1").includes("of 2 runs")`)
}

func sortingAndComparing(b *browser) {
	b.open("runs?sort=mmd_nfe4&status=done&experiment=plain")
	b.await(`one("#by-mmd_nfe4").ariaSort == "ascending"`)
	b.await(`all("[data-name=mmd_nfe4]").map(c => +c.textContent).every((v, i, list) => list.length == 9 && v > 0 && v >= (list[i-1] ?? 0))`)
	b.look("runs")
	b.open("compare?run=1&run=5&run=9")
	b.await(`["method ≠", "seed ≠"].every(name => all(".differs th").some(th => th.textContent == name)) && drawn(2)`)
	b.await(`!all(".differs th").some(th => /dataset|Started/.test(th.textContent))`)
	b.look("compare")
}

func pausingAndTheMenu(b *browser) {
	b.open("sweeps/1/runs")
	for _, step := range [][2]string{
		{"tbody input", "Paused"}, {"#live", "Live"}, {"tbody input", "Live"}, {"tbody input", "Paused"}, {"tbody input", "Live"},
		{"#live", "Paused"}, {"#live", "Live"},
	} {
		b.click(step[0])
		b.await(`text("#live") == "` + step[1] + `"`)
	}
	b.run(`one(".menu summary").focus()`)
	b.press(kb.Enter + kb.Tab)
	b.await(`one(".menu").open && document.activeElement.matches(".menu a")`)
	b.press(kb.Escape)
	b.await(`!one(".menu").open && document.activeElement.matches("summary")`)
}

func runsAndFiguresExplainThemselves(b *browser) {
	b.open("runs/1")
	b.await(`text("#scores h2") == "Validation" && text("#Validation").includes("val_mmd") && text("#unvalidated").includes("train.validations")`)
	b.await(`one("a[download]").download == "run-1-curves.png" && drawn(2)`)
	b.look("run")
	b.open("sweeps/1/figures")
	b.follow("#show-compute")
	b.await(`all("a[download]").at(-1).download == "plain-sweep-1-figure-compute.pdf" && one("a.enlarge") && drawn(1)`)
	b.look("figure")
	b.follow("#show-density")
	b.await(`text("h2").includes("ensity") && drawn(1)`)
}
