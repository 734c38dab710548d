package slurm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/output"
	"github.com/rmfbench/rmfbench/store"
)

// A Receipt says what was submitted. Its folder keeps a copy.
type Receipt struct {
	Folder     string `json:"-"`
	Experiment string `json:"experiment"`
	Runs       int    `json:"runs"`  // that had no result
	Array      string `json:"array"` // the jobs' numbers
	Merge      string `json:"merge"`
}

const receiptFile = "jobs.json"

func (r Receipt) save() error {
	return output.File(filepath.Join(r.Folder, receiptFile), func(w io.Writer) error { return json.NewEncoder(w).Encode(r) })
}

// freeze copies this program, the plan and the user's data into a folder, and
// leaves the plan reading the copies.
func freeze(folder string, plan *experiments.Plan) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program := filepath.Join(folder, "bench")
	if err := copyFile(program, self); err != nil {
		return err
	}
	if err := os.Chmod(program, 0o755); err != nil {
		return err
	}
	copies, moved := map[string]string{}, map[string]bool{}
	for _, run := range plan.Runs {
		source, own := plan.Datasets[run.Dataset]
		if !own || moved[run.Dataset] {
			continue
		}
		if copies[source.File] == "" {
			copies[source.File] = filepath.Join(folder, "data", strconv.Itoa(len(copies)+1), filepath.Base(source.File))
			if err := copyFile(copies[source.File], source.File); err != nil {
				return err
			}
		}
		plan.MoveData(run.Dataset, copies[source.File])
		moved[run.Dataset] = true
	}
	return output.File(filepath.Join(folder, "plan.toml"), plan.WriteTOML)
}

func copyFile(dst, src string) error {
	f, err := os.Open(src)
	if err != nil {
		return err
	}
	defer f.Close()
	return output.File(dst, func(w io.Writer) error {
		_, err := io.Copy(w, f)
		return err
	})
}

// seed gives a task a store of its own, with what st knows of its runs:
// finished teachers and checkpoints.
func seed(ctx context.Context, folder string, task int, st *store.Store, keys []string) error {
	shard, err := store.OpenShard(filepath.Join(folder, fmt.Sprintf("task-%d.db", task)))
	if err != nil {
		return err
	}
	_, err = shard.Merge(ctx, st, keys)
	return errors.Join(err, shard.Close())
}

// gather merges what earlier submissions under root left behind because their
// merge job failed or was cancelled. It refuses while one of the same
// experiment is still in the queue, whose work would be done twice.
func gather(ctx context.Context, root, experiment string, st *store.Store, log io.Writer) error {
	receipts, _ := fs.Glob(os.DirFS(root), "*/"+receiptFile)
	if len(receipts) == 0 {
		return nil
	}
	live, err := queued(ctx)
	if err != nil {
		return err
	}
	for _, name := range receipts {
		r := Receipt{Folder: filepath.Join(root, filepath.Dir(name))}
		shards, _ := fs.Glob(os.DirFS(r.Folder), "task-*.db")
		if len(shards) == 0 {
			continue
		}
		text, err := os.ReadFile(filepath.Join(root, name))
		if err == nil {
			err = json.Unmarshal(text, &r)
		}
		if err == nil && !slices.Contains(live, r.Array) && !slices.Contains(live, r.Merge) {
			fmt.Fprintf(log, "Merging the tasks of job %s, which were left in %s.\n", r.Array, r.Folder)
			err = absorb(ctx, r.Folder, shards, st)
		} else if err == nil && r.Experiment == experiment {
			return fault.Input("%q is still in the queue; wait for it, or end it with: scancel %s", experiment, strings.TrimSpace(r.Array+" "+r.Merge))
		}
		if err != nil {
			return fmt.Errorf("%w; move %s away to go on without its runs", err, r.Folder)
		}
	}
	return nil
}

// absorb does what merge.sh does.
func absorb(ctx context.Context, folder string, shards []string, st *store.Store) error {
	for _, name := range shards {
		shard, err := store.OpenShard(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		counts, err := st.Merge(ctx, shard, nil)
		if err := errors.Join(err, shard.Close()); err != nil {
			return err
		}
		if counts.Busy > 0 {
			return fmt.Errorf("another process is working on %d runs of %s just now", counts.Busy, name)
		}
	}
	spent, err := fs.Glob(os.DirFS(folder), "task-*.db*")
	for _, name := range append(spent, "bench") {
		err = errors.Join(err, os.RemoveAll(filepath.Join(folder, name)))
	}
	return err
}
