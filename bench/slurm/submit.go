package slurm

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/rmfbench/rmfbench/bench/sweep"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/output"
	"github.com/rmfbench/rmfbench/store"
)

// A Job is a prepared sweep and the flags that its tasks inherit.
type Job struct {
	Plan             *experiments.Plan
	Sweep            *sweep.Sweep
	DB, Data, Engine string
	Jobs             int
	Log              io.Writer
}

// fingerprint hashes the runs' keys, and so their settings, data and code.
func (j Job) fingerprint() string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, j.Sweep.Keys(sweep.Shard{}))))
}

// Verify is a task's first step. It notices a change in what cannot be frozen.
func (j Job) Verify(fingerprint string) error {
	if j.fingerprint() != fingerprint {
		return fault.Input("an outside program or a file in the data folder has changed since this job was submitted; submit again")
	}
	return nil
}

// shards chooses into how many parts the runs are cut. Short ones are packed until
// a task lasts some minutes, which a rough guess of their seconds on one core achieves.
func (j Job) shards(seconds []float64, most int) int {
	const taskSeconds = 300
	tasks := float64(j.Plan.Slurm.Tasks)
	if tasks == 0 {
		for _, run := range seconds {
			tasks += min(1, run/taskSeconds/float64(j.Plan.Slurm.CPUs))
		}
	}
	return max(1, min(int(math.Ceil(tasks)), len(seconds), most))
}

// divide finds the shards in which st, which may be nil, lacks a run or an
// evaluation, and counts those runs.
func (j Job) divide(st *store.Store, most int) (s scripts, missing int, err error) {
	seconds := j.Sweep.Seconds()
	s = scripts{
		Slurm: j.Plan.Slurm, Name: j.Plan.Name, Fingerprint: j.fingerprint(),
		Engine: cmp.Or(j.Engine, "cpu"), Jobs: j.Jobs, Shards: j.shards(seconds, most),
	}
	if s.DB, err = filepath.Abs(j.DB); err == nil && j.Data != "" {
		s.Data, err = filepath.Abs(j.Data)
	}
	if err != nil {
		return s, 0, err
	}
	for i := 1; i <= s.Shards; i++ {
		lacking, err := j.Sweep.Lacking(st, sweep.Shard{Index: i, Count: s.Shards})
		if err != nil {
			return s, 0, err
		}
		if len(lacking) > 0 {
			s.Wanted, missing = append(s.Wanted, i), missing+len(lacking)
		}
	}
	planned := max(len(seconds), missing) // a tuning may have several winners
	fmt.Fprintf(j.Log, "%s: %d planned, %d reused, %d to run; tasks: %d\n", s.Name, planned, planned-missing, missing, len(s.Wanted))
	return s, missing, nil
}

// Print writes the scripts that Submit would send. It changes nothing and needs no cluster.
func (j Job) Print(ctx context.Context, w io.Writer) error {
	if err := check(j.Plan.Slurm); err != nil {
		return err
	}
	here, err := findCluster(ctx)
	if err != nil {
		here.mostTasks = defaultArraySize - 1
	}
	st, err := store.OpenExisting(j.DB)
	if err == nil {
		defer st.Close()
	} else if !errors.Is(err, store.ErrMissing) {
		return err
	}
	s, missing, err := j.divide(st, here.mostTasks)
	if err != nil || missing == 0 {
		return err
	}
	err = s.write(w, taskScript)
	fmt.Fprintf(w, "\n# %s, which runs when all tasks have ended:\n", mergeScript)
	return errors.Join(err, s.write(w, mergeScript))
}

// Submit queues the runs that the store lacks. Without any, the Receipt is zero.
func (j Job) Submit(ctx context.Context) (Receipt, error) {
	if err := check(j.Plan.Slurm); err != nil {
		return Receipt{}, err
	}
	here, err := findCluster(ctx)
	if err != nil {
		return Receipt{}, err
	}
	st, err := store.Open(j.DB)
	if err != nil {
		return Receipt{}, err
	}
	defer st.Close()
	root, err := filepath.Abs(j.DB + ".slurm")
	if err == nil {
		err = os.MkdirAll(root, 0o777)
	}
	if err != nil {
		return Receipt{}, fault.Input("cannot write beside the store: %w", err)
	}
	lock := flock.New(filepath.Join(root, ".lock"), flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, time.Second/10); err != nil {
		return Receipt{}, err
	}
	defer lock.Close()
	if err := j.gather(ctx, here, root, st); err != nil {
		return Receipt{}, err
	}
	s, missing, err := j.divide(st, here.mostTasks)
	if err == nil {
		err = j.Sweep.Save(ctx, st)
	}
	if err != nil || missing == 0 {
		return Receipt{}, err
	}
	folder := filepath.Join(root, time.Now().Format("20060102-150405-")+rand.Text()[:4])
	r := Receipt{Folder: folder, Experiment: j.Plan.Name, Runs: missing, User: os.Getuid()}
	if err = j.stage(ctx, folder, s, st); err == nil {
		err = st.Close() // before any job can open it from another host
	}
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		ctx = context.WithoutCancel(ctx) // a job must not be queued without its receipt
		r.Array, r.Cluster, err = sbatch(ctx, folder, taskScript, "task-%a.log", s.TaskOptions())
	}
	if err != nil {
		return Receipt{}, errors.Join(err, os.RemoveAll(folder))
	}
	options := append(s.MergeOptions(), "--dependency=afterany:"+r.Array)
	if r.Cluster == "" {
		r.Cluster = here.name
	} else { // of several that were offered, the one that took the array
		options = append(options, "--clusters="+r.Cluster)
	}
	if r.Merge, _, err = sbatch(ctx, folder, mergeScript, "merge.log", options); err != nil {
		err = fmt.Errorf("job array %s is queued, but no merge job: %w; when it has ended, this command again will merge it", r.Array, err)
	}
	return r, errors.Join(err, r.save())
}

// stage fills a submission's folder.
func (j Job) stage(ctx context.Context, folder string, s scripts, st *store.Store) error {
	if err := errors.Join(freeze(folder, j.Plan), output.JSON(filepath.Join(folder, recordFile), j.Sweep.Record)); err != nil {
		return err
	}
	for _, name := range []string{taskScript, mergeScript} {
		if err := output.File(filepath.Join(folder, name), func(w io.Writer) error { return s.write(w, name) }); err != nil {
			return err
		}
	}
	for _, task := range s.Wanted {
		if err := seed(ctx, folder, task, st, j.Sweep.Keys(sweep.Shard{Index: task, Count: s.Shards})); err != nil {
			return err
		}
	}
	return nil
}
