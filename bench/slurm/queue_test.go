//go:build integration && linux

package slurm

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/store"
)

const tinyFile = `methods  = ["rmf"]
datasets = ["quakes-week"]
seeds    = [0]
network  = {layers = 3, width = 16}
train    = {steps = 20, batch = 64}
slurm    = {cpus = 1, time = 5, partition = "test"}
`

// hold submits an experiment to a store of the test's own. Its jobs wait until they are released.
func hold(t *testing.T, name string, options ...string) (array, merge, folder string) {
	t.Helper()
	list := `["` + strings.Join(append(options, "--hold"), `","`) + `"]`
	return submit(t, "tiny.toml", "--db", filepath.Join(t.Name(), "bench.db"), "--set", "name="+name, "--set", "slurm.options="+list)
}

// survives submits another experiment, which must leave the folder whole.
func survives(t *testing.T, folder string) {
	t.Helper()
	hold(t, "another")
	for _, name := range []string{"task-1.db", "bench"} {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			t.Error(err)
		}
	}
}

// runTasks releases a held array, waits until only its merge job is left, and opens the first task's store.
func runTasks(t *testing.T, array, merge, folder string) *store.Store {
	run(t, "scontrol", "release", array)
	await(t, "the tasks", func() bool { return run(t, "squeue", "--noheader", "--format=%F") == merge+"\n" })
	shard, err := store.OpenShard(filepath.Join(folder, "task-1.db"))
	must(t, err)
	return shard
}

func TestATunedSweepGainsAnNFEWithoutTraining(t *testing.T) {
	logIn(t)
	var first map[string]float64 // each run's seconds of training
	for _, nfe := range []string{"[1]", "[1, 4]"} {
		write(t, "tiny.toml", tinyFile+"tune = {trials = 3, train.lr = [0.01, 0.02]}\nscore.nfe = "+nfe)
		array, merge, folder := hold(t, "e")
		shard := runTasks(t, array, merge, folder)
		runs, err := shard.Runs(store.Filter{})
		must(t, errors.Join(err, shard.Close()))
		seconds := map[string]float64{}
		for _, r := range runs {
			seconds[r.Key] = r.Evaluations[metric.Training]
		}
		if first == nil {
			first = seconds
		}
		if len(seconds) != 3+1 || !maps.Equal(seconds, first) {
			t.Errorf("want three trials and their winner, trained once; got %v, then %v", first, seconds)
		}
		run(t, "scontrol", "release", merge)
		awaitEmptyQueue(t)
		contains(t, run(t, bench, "run", "tiny.toml", "--db", filepath.Join(t.Name(), "bench.db"), "--dry-run"), "4 reused, 0 to run")
		report := run(t, bench, "report", "--db", filepath.Join(t.Name(), "bench.db"))
		contains(t, report, "with name=e") // which the tasks never saw
	}
}

func TestAQueueThatIsShared(t *testing.T) {
	logIn(t)
	write(t, "tiny.toml", tinyFile)
	try := func(name string, test func(t *testing.T)) {
		t.Run(name, test)
		run(t, "scancel", "--partition=test")
		awaitEmptyQueue(t)
	}
	describe := func(t *testing.T, job string) string {
		return run(t, "squeue", "--noheader", "--jobs="+job, "--format=%j %l %P %a %K %b")
	}

	try("the experiment beats variables", func(t *testing.T) {
		for name, value := range map[string]string{"TIMELIMIT": "7", "PARTITION": "none", "JOB_NAME": "x", "ARRAY_INX": "2", "GPUS": "3", "ACCOUNT": "lab"} {
			t.Setenv("SBATCH_"+name, value)
		}
		array, merge, _ := hold(t, "e", "--gres=gpu:1")
		contains(t, describe(t, array), "e 5:00 test lab 1 gres:gpu:1")
		contains(t, describe(t, merge), "e-merge 5:00 test lab N/A N/A")
	})

	try("the merge job takes no GPU", func(t *testing.T) {
		t.Setenv("SBATCH_GRES", "gpu:1")
		for _, options := range [][]string{nil, {"--gpus=1", "--mem-per-gpu=1M"}} {
			array, merge, _ := hold(t, "e"+strings.Join(options, ""), options...)
			contains(t, run(t, "scontrol", "show", "job", array), "gres:gpu:1")
			if job := run(t, "scontrol", "show", "job", merge); strings.Contains(job, "gres:gpu") {
				t.Error(job)
			}
		}
	})

	try("jobs that a variable filters out", func(t *testing.T) {
		_, _, folder := hold(t, "e")
		t.Setenv("SQUEUE_STATES", "running")
		survives(t, folder)
	})

	try("jobs on another cluster", func(t *testing.T) {
		_, _, folder := hold(t, "e")
		startCluster(t, "other")
		survives(t, folder)
	})

	try("jobs of a colleague", func(t *testing.T) {
		if os.Getuid() != 0 {
			t.Skip("only root can submit as another user")
		}
		_, _, folder := hold(t, "e", "--uid=nobody")
		survives(t, folder)
	})

	// Under PrivateData=jobs, a colleague's live jobs look like these.
	try("jobs that are out of sight", func(t *testing.T) {
		array, merge, folder := hold(t, "e")
		run(t, "scancel", merge, array)
		awaitEmptyQueue(t)
		receipt := filepath.Join(folder, receiptFile)
		write(t, receipt, regexp.MustCompile(`"user":\d+`).ReplaceAllString(run(t, "cat", receipt), `"user":54321`))
		survives(t, folder)
	})

	try("a merge that leaves a run out", func(t *testing.T) {
		db := filepath.Join(t.Name(), "bench.db")
		array, merge, folder := hold(t, "e")
		shard := runTasks(t, array, merge, folder)
		runs, err := shard.Runs(store.Filter{})
		must(t, err)
		data, err := shard.Data(runs[0].Data)
		must(t, err)
		test, err := shard.TestPoints(data.Key)
		must(t, err)
		must(t, shard.Close())

		st, err := store.Open(db)
		must(t, err)
		defer st.Close()
		must(t, st.SaveData(data, test))
		claim, err := st.Claim(runs[0].Identity, runs[0].Provenance, "e")
		must(t, err)
		run(t, "scontrol", "release", merge)
		awaitEmptyQueue(t)
		must(t, claim.Close())
		if out := run(t, bench, "submit", "tiny.toml", "--db", db); out != "" || len(shardsIn(folder)) > 0 {
			t.Errorf("the result was lost, or its store was left: %s", out)
		}
	})
}
