//go:build integration && linux

package slurm

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"
)

const sweepFile = `name     = "it's \"#1\" $(false) %a"
methods  = ["rmf", "rmf-mt"]
seeds    = [0, 1]
network  = {layers = 3, width = 32}
train    = {steps = 80000, batch = 64}
slurm    = {tasks = 9, cpus = 1}

[dataset."<script>|x"]
file   = "points.csv"
coords = "latlon"
`

// The program sleeps through its first attempt, and then returns training points.
const (
	slowFile = `datasets = ["quakes-week"]
seeds    = [0]
slurm    = {time = 1, cpus = 1}
method.slow.command = ["sh", "slow.sh"]
`
	slowProgram = `mkdir attempted && exec sleep 600
while tail -n +2 "$BENCH_JOB/train.csv"; do :; done | head -n "$BENCH_COUNT" >"$BENCH_JOB/samples.csv"
`
)

const bench = "./bench"

// logIn builds the program in a folder of an awkward name, goes there and starts a cluster.
func logIn(t *testing.T) {
	home := filepath.Join(t.TempDir(), "o'brien's %j [runs]")
	run(t, "go", "build", "-o", filepath.Join(home, bench), "..")
	t.Chdir(home)
	t.Setenv("BENCH_DB", "runs/bench.db")
	startCluster(t, "test")
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(run(t, "sh", "-c", "tail -n 20 runs/*.slurm/*/*.log; :"))
		}
	})
}

func write(t *testing.T, name, text string) { must(t, os.WriteFile(name, []byte(text), 0o666)) }

func submit(t *testing.T, args ...string) (array, merge, folder string) {
	t.Helper()
	out := run(t, bench, append([]string{"submit"}, args...)...)
	match := regexp.MustCompile(`array (\d+) and merge job (\d+)\. .* to (.*)`).FindStringSubmatch(out)
	if match == nil {
		t.Fatal(out)
	}
	return match[1], match[2], match[3]
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Fatalf("want %q in:\n%s", want, text)
	}
}

func TestOnSlurm(t *testing.T) {
	logIn(t)
	// interrupt gives a command once a task trains, and waits for its checkpoint.
	interrupt := func(folder, task, command string, args ...string) {
		await(t, "task "+task, func() bool {
			log, _ := os.ReadFile(filepath.Join(folder, "task-"+task+".log"))
			return strings.Contains(string(log), "to run")
		})
		time.Sleep(time.Second / 2)
		run(t, command, args...)
		await(t, "a checkpoint", func() bool {
			found, _ := fs.Glob(os.DirFS(folder), "task-"+task+".db.files/*/*/checkpoint*")
			return len(found) > 0
		})
	}
	points := "lat,lon\n"
	for i := range 200 {
		points += fmt.Sprintf("%d,%d\n", i%40, i*7%90)
	}
	write(t, "points.csv", points)
	write(t, "sweep.toml", sweepFile)
	write(t, "slow.toml", slowFile)
	write(t, "slow.sh", slowProgram)

	// MaxArraySize cuts nine tasks down to four. Edits after submitting do not reach them.
	array, _, folder := submit(t, "sweep.toml")
	write(t, "points.csv", "spoilt")
	interrupt(folder, "2", "scontrol", "requeue", array+"_2")
	contains(t, run(t, "scontrol", "show", "job", array), `JobName=it's "#1" $(false) %a`)
	write(t, "points.csv", points)

	// Another experiment meanwhile meets its time limit, and is not queued twice.
	_, _, slowFolder := submit(t, "slow.toml")
	again, _ := exec.Command(bench, "submit", "slow.toml").CombinedOutput()
	contains(t, string(again), "still in the queue")
	run(t, bench, "run", "sweep.toml", "--db", "local.db", "--set", "seeds=[0,1,2]")
	awaitEmptyQueue(t)
	contains(t, run(t, "cat", filepath.Join(folder, "task-2.log")), "interrupted, to be continued")
	contains(t, run(t, "cat", filepath.Join(folder, "task-4.log")), "shard 4/4")
	contains(t, run(t, "cat", filepath.Join(slowFolder, "task-1.log")), "interrupted, to be continued")
	contains(t, run(t, bench, "run", "slow.toml", "--dry-run"), "1 reused, 0 to run")
	if out := run(t, bench, "submit", "sweep.toml"); out != "" {
		t.Fatal(out)
	}

	// A further seed is cancelled midway, merge job and all. The next submission
	// gathers its checkpoints and goes on.
	array, merge, folder := submit(t, "sweep.toml", "--set", "seeds=[0,1,2]")
	interrupt(folder, "3", "scancel", merge, array)
	awaitEmptyQueue(t)
	_, _, folder = submit(t, "sweep.toml", "--set", "seeds=[0,1,2]")
	awaitEmptyQueue(t)
	contains(t, run(t, "cat", filepath.Join(folder, "task-3.log")), "interrupted, to be continued")

	results := func(db string) (string, map[string]any) {
		var runs []struct {
			Method  string
			Seed    int
			Metrics map[string]any
		}
		must(t, json.Unmarshal([]byte(run(t, bench, "runs", "--json", "--db", db)), &runs))
		metrics := map[string]any{}
		for _, r := range runs {
			maps.DeleteFunc(r.Metrics, func(name string, _ any) bool { return strings.Contains(name, "seconds") })
			if r.Method != "slow" {
				metrics[fmt.Sprint(r.Method, r.Seed)] = r.Metrics
			}
		}
		table, _, _ := strings.Cut(run(t, bench, "report", "--db", db), "Compute and time")
		return regexp.MustCompile(`(?i)sweep \d+`).ReplaceAllString(table, ""), metrics
	}
	table, metrics := results("runs/bench.db")
	localTable, localMetrics := results("local.db")
	if table != localTable || len(metrics) != 6 || !reflect.DeepEqual(metrics, localMetrics) {
		t.Errorf("on the cluster:\n%s%v\nhere:\n%s%v", table, metrics, localTable, localMetrics)
	}
}
