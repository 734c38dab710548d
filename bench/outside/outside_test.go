//go:build unix

package outside

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
)

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func script(t *testing.T, text string) experiments.Program {
	dir := t.TempDir()
	write(t, dir, "mine.sh", text)
	return experiments.Program{Command: []string{"sh", "mine.sh"}, Dir: dir}
}

func request() Request {
	part := func(points ...float64) datasets.Part { return datasets.Part{Points: points} }
	return Request{
		Dataset: &datasets.Dataset{Name: "poles", Manifold: geometry.NewSphere(3)},
		Split:   datasets.Split{Train: part(1, 0, 0, 0, 1, 0), Val: part(0, 0, 1), Test: part(0.28, 0.96, 0)},
		Seed:    7, Count: 2,
	}
}

func TestContract(t *testing.T) {
	t.Setenv("BENCH_DB", "runs/bench.db")
	t.Setenv("BENCH_DATA", "data")
	for _, format := range formats {
		program := script(t, `echo $BENCH_JOB; cd $BENCH_JOB
echo $BENCH_SEED $BENCH_COUNT $BENCH_MANIFOLD $BENCH_DATASET $BENCH_DB $BENCH_DATA "$2" * >&2
tail -n 1 val.csv; grep -l 0.96 *; cp train.$1 samples.$1`)
		program.Command = append(program.Command, format, "$HOME; x")
		var log bytes.Buffer
		r := request()
		r.Log = &log
		points, err := Run(t.Context(), program, r)
		if err != nil || !slices.Equal(points, r.Split.Train.Points) {
			t.Fatalf("got %v, %v; want the training points", points, err)
		}
		job, rest, _ := strings.Cut(log.String(), "\n")
		if want := "7 2 sphere poles $HOME; x train.csv train.npy val.csv val.npy\n0,0,1\n"; rest != want {
			t.Errorf("the program saw %q, want %q", rest, want)
		}
		if _, err := os.Stat(job); err == nil {
			t.Errorf("%s was left behind", job)
		}
	}
}

func TestFailures(t *testing.T) {
	for text, want := range map[string]string{
		`seq 100000; printf 'ValueError: \033[2Jno' >&2; exit 3`: "sh mine.sh: exit status 3; its last output was:\n    99982\n",
		`true`: "wrote 0 of them",
		`cd $BENCH_JOB; cp train.csv samples.csv; cp train.npy samples.npy`: "wrote 2 of them",
		`cd $BENCH_JOB; cp val.csv samples.csv`:                             ": samples.csv holds 1 points, and $BENCH_COUNT asks for 2",
		`printf '1,0,0\n5,0,0\n' > $BENCH_JOB/samples.csv`:                  "line 2",
		`printf '1,0,0\nnan,nan,nan\n' > $BENCH_JOB/samples.csv`:            "samples.csv",
	} {
		_, err := Run(t.Context(), script(t, text), request())
		if err == nil || fault.IsInput(err) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\033") {
			t.Errorf("%s\ngave %q, want a failure that says %q", text, err, want)
		}
	}
}

// TestNothingOutlivesTheRun has a child, which ignores SIGTERM, hold a named pipe
// open. The pipe ends only once that child has.
func TestNothingOutlivesTheRun(t *testing.T) {
	for ending, want := range map[string]error{"wait": context.Canceled, "cd $BENCH_JOB; cp train.csv samples.csv": nil} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			program := script(t, "trap '' TERM; exec 3> pipe; sleep 1000 & echo >&3; "+ending)
			path := filepath.Join(program.Dir, "pipe")
			if err := syscall.Mkfifo(path, 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			result := make(chan error, 1)
			go func() {
				_, err := Run(ctx, program, request())
				result <- err
			}()
			pipe, err := os.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			defer pipe.Close()
			if _, err := pipe.Read(make([]byte, 1)); err != nil || want != nil {
				cancel()
			}
			if _, err := io.ReadAll(pipe); err != nil {
				t.Error(err)
			}
			if err := <-result; !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		})
	}
}

func TestCheck(t *testing.T) {
	program := script(t, "")
	for want, command := range map[string][]string{
		"":                    {"sh", "mine.sh", "result.py"},
		"is empty":            {},
		"./mine.sh":           {"mine.sh"},
		"make it executable":  {"./mine.sh"},
		"each word by itself": {"sh mine.sh"},
		"mien.sh":             {"sh", "mien.sh"},
	} {
		program.Command = command
		if err := Check(program); (err == nil) != (want == "") || (err != nil && (!fault.IsInput(err) || !strings.Contains(err.Error(), want))) {
			t.Errorf("%q gave %v, want %q", command, err, want)
		}
	}
}

func TestHash(t *testing.T) {
	hash := func(edited string, arguments ...string) string {
		dir := t.TempDir()
		for _, name := range []string{"run", "mine.py", "config.json", "lib/model.py"} {
			write(t, dir, name, "before")
		}
		write(t, dir, edited, "after")
		command := append([]string{"./run", "mine.py", "--config=config.json", "."}, arguments...)
		sum, err := Hash(experiments.Program{Command: command, Files: []string{filepath.Join(dir, "lib")}, Dir: dir})
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	base := hash("notes.txt")
	for edited, matters := range map[string]bool{
		"run": true, "mine.py": true, "config.json": true, "lib/model.py": true, "lib/deep/new.py": true,
		"other.txt": false, "lib/__pycache__/model.pyc": false, "lib/.model.py.swp": false,
	} {
		if changed := hash(edited) != base; changed != matters {
			t.Errorf("editing %s changed the hash: %v", edited, changed)
		}
	}
	if hash("notes.txt", "a b") == hash("notes.txt", "a", "b") {
		t.Error("different arguments have one hash")
	}
}
