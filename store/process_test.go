package store_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rmfbench/rmfbench/internal/output"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

const planned, stepsPerRun = 12, 3

// roles are what a copy of the test program can do, given the store's path.
var roles = map[string]func(path string) error{
	"work":  func(path string) error { return workOn(store.Open, path, announce) },
	"shard": func(path string) error { return workOn(store.OpenShard, path, announce) },
	"merge": func(path string) error {
		st, source := must(store.Open(path)), must(store.OpenExisting(path+".source"))
		fmt.Println("merging")
		return errors.Join(errorOf(st.Merge(context.Background(), source, nil)), st.Close())
	},
	"hang": func(path string) error {
		st := must(store.Open(path))
		c := must(claim(st, "k"))
		partial := filepath.Join(st.RunFolder("k"), ".half-written.partial")
		err := errors.Join(c.Log(store.Progress{Steps: 7, Seconds: 2}), output.File(partial, func(io.Writer) error { return nil }))
		fmt.Println("writing")
		time.Sleep(time.Hour)
		return err
	},
	"upgrade": func(path string) error {
		fmt.Println("opening")
		return must(store.Open(path)).Close()
	},
}

func TestMain(m *testing.M) {
	if role := roles[os.Getenv("STORE_ROLE")]; role == nil {
		m.Run()
	} else if err := role(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func process(t *testing.T, role, path string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), path)
	cmd.Env, cmd.Stderr = append(os.Environ(), "STORE_ROLE="+role), os.Stderr
	return cmd
}

func announce(key string) { fmt.Println(key) }

func workOn(open func(string) (*store.Store, error), path string, claimed func(string)) error {
	st, err := open(path)
	if err != nil {
		return err
	}
	return errors.Join(work(st, claimed), st.Close())
}

// work does the planned runs that are free, as a sweep would, with a checkpoint after each step.
func work(st *store.Store, claimed func(key string)) error {
	if err := st.SaveSweep(&store.Sweep{Experiment: "test"}); err != nil {
		return err
	}
	for i := range planned {
		key := fmt.Sprint("run", i)
		c, err := claim(st, key)
		if errors.Is(err, store.ErrBusy) || errors.Is(err, store.ErrFinished) {
			continue
		} else if err != nil {
			return err
		}
		claimed(key)
		checkpoint, _ := os.ReadFile(st.CheckpointPath(key))
		err = c.Rewind(len(checkpoint))
		for step := len(checkpoint) + 1; step <= stepsPerRun; step++ {
			err = errors.Join(err, c.Log(store.Progress{Steps: step, Curves: store.Curves{"loss": {{step, 1}}}}),
				output.File(st.CheckpointPath(key), func(w io.Writer) error { return errorOf(w.Write(make([]byte, step))) }))
		}
		err = errors.Join(err, c.SaveSamples(store.Points{Ambient: 1, Values: []float64{1}}),
			c.Evaluated(scored("test", "s", 1)), c.Finish(store.Outcome{Status: store.Done}))
		if _, readErr := st.Runs(store.Filter{}); err != nil || readErr != nil {
			return errors.Join(err, readErr)
		}
	}
	return nil
}

func errorOf[T any](_ T, err error) error { return err }

// checkComplete holds a store to what work leaves, and nothing more.
func checkComplete(t *testing.T, path string) {
	t.Helper()
	st := must(store.OpenExisting(path))
	defer st.Close()
	runs := must(st.Runs(store.Filter{Statuses: []store.Status{store.Done}}))
	equal(t, "runs done", len(runs), planned)
	for _, r := range runs {
		equal(t, "metrics", r.Metrics, map[string]float64{"mmd": 1})
		equal(t, "curves", must(st.Curves(r.ID)), store.Curves{"loss": {{1, 1}, {2, 1}, {3, 1}}})
		equal(t, "files", len(must(os.ReadDir(st.RunFolder(r.Key)))), 1)
	}
	equal(t, "locks", len(must(os.ReadDir(filepath.Join(st.Folder(), "locks")))), 0)
	equal(t, "integrity", query(t, path, `PRAGMA integrity_check`), "ok")
}

func TestProcessesShareANewStore(t *testing.T) {
	for _, role := range []string{"work", "shard"} {
		path := filepath.Join(t.TempDir(), "new", "bench.db")
		outputs := make([]string, 16)
		var all sync.WaitGroup
		for i := range outputs {
			all.Go(func() {
				out, err := process(t, role, path).Output()
				if outputs[i] = string(out); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		equal(t, "claims", len(strings.Fields(strings.Join(outputs, " "))), planned)
		checkComplete(t, path)
	}
}

func TestGoroutinesShareAStoreWithAReader(t *testing.T) {
	st := storetest.Open(t)
	claims := make(chan string, 8*planned)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if err := work(st, func(key string) { claims <- key }); err != nil {
				t.Error(err)
			}
		})
	}
	for done, deadline := 0, time.Now().Add(time.Minute); done < planned && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		runs := must(st.Runs(store.Filter{}))
		if i := slices.IndexFunc(runs, func(r store.Run) bool {
			return r.Status != store.Running && (r.Status != store.Done || len(r.Metrics) == 0)
		}); i >= 0 {
			t.Errorf("a reader saw %+v", runs[i])
		}
		done = len(must(st.Runs(store.Filter{Statuses: []store.Status{store.Done}})))
	}
	all.Wait()
	equal(t, "claims", len(claims), planned)
	checkComplete(t, st.Path())
}

// started returns once the process has written a line.
func started(t *testing.T, cmd *exec.Cmd) (kill func()) {
	out := must(cmd.StdoutPipe())
	check(t, cmd.Start())
	_, _ = bufio.NewReader(out).ReadString('\n') // or has ended
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}

func TestAKilledRunIsInterruptedForEveryone(t *testing.T) {
	st := storetest.Open(t)
	kill := started(t, process(t, "hang", st.Path()))
	equal(t, "while alive", must(st.Find("k")).Status, store.Running)
	if _, err := claim(st, "k"); !errors.Is(err, store.ErrBusy) {
		t.Errorf("claiming a live run: %v", err)
	}
	check(t, must(store.Open(st.Path())).Close())
	equal(t, "partial files of a live run", len(must(os.ReadDir(st.RunFolder("k")))), 1)

	kill()
	equal(t, "for a reader", must(st.Find("k")).Status, store.Interrupted)
	equal(t, "running", len(must(st.Runs(store.Filter{Statuses: []store.Status{store.Running}}))), 0)
	check(t, must(store.Open(st.Path())).Close())
	equal(t, "in the file", query(t, st.Path(), `SELECT status FROM runs`), "interrupted")
	equal(t, "partial files", len(must(os.ReadDir(st.RunFolder("k")))), 0)
	earlier := must(claim(st, "k")).Run()
	equal(t, "the earlier attempt", []any{earlier.ID, earlier.Steps, earlier.Seconds}, []any{int64(1), 7, 2.0})
}

func TestKillsAtRandomMomentsLoseNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	folder := t.TempDir()
	for _, role := range []string{"work", "shard", "merge"} {
		path := filepath.Join(folder, role)
		if role == "merge" {
			check(t, workOn(store.Open, path+".source", func(string) {}))
		}
		for range 15 {
			kill := started(t, process(t, role, path))
			time.Sleep(time.Duration(rng.IntN(8000)) * time.Microsecond)
			kill()
			st := must(store.OpenExisting(path))
			equal(t, "running", len(must(st.Runs(store.Filter{Statuses: []store.Status{store.Running}}))), 0)
			check(t, st.Close())
		}
		check(t, process(t, role, path).Run())
		checkComplete(t, path)
	}
}
