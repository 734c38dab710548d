//go:build unix

package outside

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
)

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func script(t *testing.T, text string) Program {
	dir := t.TempDir()
	write(t, dir, "mine.sh", text)
	return Program{Command: []string{"sh", "mine.sh"}, Dir: dir}
}

func run(ctx context.Context, p Program, r Request) (Result, error) {
	code, err := Open(p)
	if err != nil {
		return Result{}, err
	}
	return code.Run(ctx, r)
}

func request(t *testing.T) Request {
	part := func(points ...float64) datasets.Part { return datasets.Part{Points: points} }
	return Request{
		Dataset: &datasets.Dataset{Name: "poles", Manifold: geometry.NewSphere(3)},
		Split:   datasets.Split{Train: part(1, 0, 0, 0, 1, 0), Val: part(0, 0, 1), Test: part(0.28, 0.96, 0)},
		Seed:    7, Count: 2, Threads: 3, Folder: filepath.Join(t.TempDir(), "job"),
		Points: map[metric.Split][]float64{metric.Val: {0, 0, 1}, metric.Test: {0.28, 0.96, 0}},
	}
}

func TestContract(t *testing.T) {
	t.Setenv("BENCH_DB", "runs/bench.db")
	t.Setenv("BENCH_DATA", "data")
	for _, format := range fileTypes {
		program := script(t, `echo $BENCH_JOB; cd $BENCH_JOB
echo $BENCH_SEED $BENCH_COUNT $BENCH_MANIFOLD $BENCH_DATASET $BENCH_NFE $BENCH_THREADS $BENCH_DB $BENCH_DATA "$2" * >&2
tail -n 1 val.csv; cat *.json; grep -l 0.96 *; cp train.$1 samples.$1`)
		program.Command = append(program.Command, format, "$HOME; x")
		var log bytes.Buffer
		r := request(t)
		r.Log = &log
		r.NFEs, r.Params = []int{4, 2}, map[string]any{"width": 64.0}
		write(t, r.Folder, "points.csv", "0.28,0.96,0") // as a killed run leaves it
		result, err := run(t.Context(), program, r)
		if err != nil || len(result.Samples) != 1 || !slices.Equal(result.Samples[1], r.Split.Train.Points) || result.LogDensities != nil {
			t.Fatalf("got %v, %v; want the training points", result, err)
		}
		job, rest, _ := strings.Cut(log.String(), "\n")
		if want := `7 2 sphere poles 1 2 4 3 $HOME; x manifold.json params.json train.csv train.npy val.csv val.npy
0,0,1
{"name":"sphere","ambient":3,"dim":2}
{"width":64}
`; rest != want {
			t.Errorf("the program saw %q, want %q", rest, want)
		}
		if _, err := os.Stat(job); err == nil {
			t.Errorf("%s was left behind", job)
		}
	}
}

// The second phase can neither be reached before the samples are read nor change them.
func TestDensitiesAndSeveralNFEs(t *testing.T) {
	program := script(t, `cd $BENCH_JOB
if [ $BENCH_PHASE = sample ]; then
	grep 0.96 * && exit 1
	cp train.csv samples-1.csv; printf '0,0,1\n0,0,-1\n' > samples-4.csv; echo log_density > model
else
	(cat model; tail -n +2 points.csv | cut -d , -f 1) > log_density.csv; cp points.csv samples-1.csv
fi`)
	program.Densities = true
	r := request(t)
	r.NFEs = []int{1, 2, 4}
	got, err := run(t.Context(), program, r)
	want := Result{
		Samples:      map[int][]float64{1: r.Split.Train.Points, 4: {0, 0, 1, 0, 0, -1}},
		LogDensities: map[metric.Split][]float64{metric.Val: {0}, metric.Test: {0.28}},
		Seconds:      got.Seconds,
	}
	if err != nil || !reflect.DeepEqual(got, want) || got.Seconds <= 0 {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestBadDensities(t *testing.T) {
	for text, want := range map[string]string{
		`true`:                                "either log_density.csv or log_density.npy",
		`echo 1 > log_density.csv`:            "has 1 rows, and points.csv asks for 2",
		`printf '1\nnan\n' > log_density.csv`: "log_density.csv",
		`cp train.npy log_density.npy`:        "log_density.npy",
		`[ $BENCH_PHASE = sample ]`:           "asked for densities: exit status 1",
	} {
		program := script(t, "cd $BENCH_JOB; cp train.csv samples.csv; "+text)
		program.Densities = true
		if _, err := run(t.Context(), program, request(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", text, err, want)
		}
	}
}

func TestFailures(t *testing.T) {
	for text, want := range map[string]string{
		`seq 100000; printf 'ValueError: \033[2Jno' >&2; exit 3`: "sh mine.sh: exit status 3; its last output was:\n    99982\n",
		`true`: "wrote 0 of them",
		`cd $BENCH_JOB; cp train.csv samples.csv; cp train.npy samples.npy`: "wrote 2 of them",
		`cd $BENCH_JOB; cp val.csv samples.csv`:                             ": samples.csv has 1 rows, and $BENCH_COUNT asks for 2",
		`printf '1,0,0\n5,0,0\n' > $BENCH_JOB/samples.csv`:                  "line 2",
		`printf '1,0,0\nnan,nan,nan\n' > $BENCH_JOB/samples.csv`:            "samples.csv",
	} {
		_, err := run(t.Context(), script(t, text), request(t))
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
				_, err := run(ctx, program, request(t))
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

// TestNothingOutlivesAKilledBench runs itself as the bench that is killed. As above, the
// program's children hold a pipe, and one of them has left its process group.
func TestNothingOutlivesAKilledBench(t *testing.T) {
	if dir := os.Getenv("KILLED_IN"); dir != "" {
		r := request(t)
		r.Folder = filepath.Join(dir, "job")
		_, err := run(t.Context(), Program{Command: []string{"sh", "mine.sh"}, Dir: dir}, r)
		t.Fatal("the program ended:", err)
	}
	t.Parallel()
	program := script(t, `trap '' TERM; exec 3> pipe; (sleep 30 && echo orphan >&3 &)
$(command -v setsid) sh -c 'echo >&3; sleep 30; echo child >&3' & wait`)
	path := filepath.Join(program.Dir, "pipe")
	bench := exec.Command(os.Args[0], "-test.run="+t.Name())
	bench.Env = append(os.Environ(), "KILLED_IN="+program.Dir, "TMPDIR="+t.TempDir())
	if err := errors.Join(syscall.Mkfifo(path, 0o600), bench.Start()); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	_, err = pipe.Read(make([]byte, 1))
	_, _ = bench.Process.Kill(), bench.Wait()
	if survivors, _ := io.ReadAll(pipe); err != nil || len(survivors) > 0 {
		t.Errorf("%q went on; %v", survivors, err)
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
		if _, err := Open(program); (err == nil) != (want == "") || (err != nil && (!fault.IsInput(err) || !strings.Contains(err.Error(), want))) {
			t.Errorf("%q gave %v, want %q", command, err, want)
		}
	}
}
