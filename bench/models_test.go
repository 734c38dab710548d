package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// lastColumn reads the numbers that end the rows of a CSV with a header.
func (w workspace) lastColumn(text []byte) (values []float64) {
	for _, line := range strings.Fields(string(text))[1:] {
		value, err := strconv.ParseFloat(line[strings.LastIndex(line, ",")+1:], 64)
		w.check(err)
		values = append(values, value)
	}
	return values
}

// The points are a cylinder's, with heights in units that standardising changes.
func TestDensitiesAtTheTestPointsAverageToTheNLL(t *testing.T) {
	w := workspace{t, t.TempDir()}
	points := "turn,height\n"
	for i := range 100 {
		points += fmt.Sprintf("%d,%d\n", i*37%61, 5000+i*53%101*10)
	}
	w.check(os.WriteFile(w.path("points.csv"), []byte(points), 0o666))
	w.check(os.WriteFile(w.path("e.toml"), []byte(`
methods = ["rfm", "kde", "mixture"]
seeds = [0]
network = { layers = 3, width = 8 }
train = { steps = 20, batch = 16 }
score.nll = true
dataset.mine = { file = "points.csv", part = [{ coords = "degrees", columns = [1] }, { coords = "euclidean", columns = [2] }] }
`), 0o666))
	w.succeed("run e.toml")
	w.succeed("data export mine --experiment e.toml --split test --out test.csv")
	var runs []struct {
		ID      int
		Method  string
		Metrics map[string]float64
	}
	if err := json.Unmarshal(w.succeed("runs --json"), &runs); err != nil || len(runs) != 3 {
		t.Fatal(err, runs)
	}
	for _, run := range runs {
		command := fmt.Sprint("density ", run.ID, " test.csv")
		all := w.lastColumn(w.succeed(command))
		const solver = 1e-3 // a flow is solved in steps that depend on the other points
		if nll := -stat.Mean(all, nil); len(all) != 10 || !(math.Abs(nll-run.Metrics["nll"]) <= solver) || nll < math.Log(100) {
			t.Errorf("%s: %d densities give %v, and its nll is %v", run.Method, len(all), nll, run.Metrics["nll"])
		}
		slices.Sort(all)
		if lowest := w.lastColumn(w.succeed(command + " --lowest 3")); !slices.Equal(lowest, all[:3]) {
			t.Errorf("%s: the lowest of %v are not %v", run.Method, all, lowest)
		}
	}
}

func TestCtrlCEndsTheWritingOfSamples(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send a process Ctrl-C")
	}
	command := copyReleased(t).command("sample 1 -n 100000 --db bench.db")
	out, err := command.StdoutPipe()
	if err := cmp.Or(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	_, err = out.Read(make([]byte, 1)) // and no more, so it never finishes
	if err := cmp.Or(err, command.Process.Signal(os.Interrupt)); err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != 1 {
		t.Error(err)
	}
}

func TestTheFirstReleasesOutsideSamplesAreScoredAgain(t *testing.T) {
	s := copyReleased(t)
	const sweep = "run old.toml --set methods=[mixture]"
	if plan := string(s.bench(sweep + " --dry-run")); !strings.Contains(plan, "1 redone: the code of mixture changed") {
		t.Error(plan)
	}
	if table := string(s.bench(sweep)); !strings.Contains(table, "\nelsewhere") {
		t.Error(table)
	}
	s.bench(sweep)
	var runs []struct{ Metrics map[string]float64 }
	if err := json.Unmarshal(s.bench("runs --method elsewhere --json"), &runs); err != nil || len(runs) != 2 {
		t.Fatal(err, runs)
	}
	// The samples are dealt into sets anew, which moves a mean over few sets.
	if was, is := runs[0].Metrics, runs[1].Metrics; !(math.Abs(is["mmd"]/was["mmd"]-1) <= 0.1) || !(is["mmd_scaled"] > 0) {
		t.Errorf("%v became %v", was, is)
	}
}
