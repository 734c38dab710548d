package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/store"
)

// gather merges what earlier submissions under root left behind because their
// merge job failed or was cancelled. It touches only those that are known to have
// ended. It refuses while one of the same experiment is still in the queue, whose
// work would be done twice.
func (j Job) gather(ctx context.Context, here cluster, root string, st *store.Store) error {
	receipts, _ := fs.Glob(os.DirFS(root), "*/"+receiptFile)
	for _, name := range receipts {
		r := Receipt{Folder: filepath.Join(root, filepath.Dir(name))}
		if len(shardsIn(r.Folder)) == 0 {
			continue
		}
		live, doubt := r.inQueue(ctx, here)
		switch {
		case live && r.Experiment == j.Plan.Name:
			return fault.Input("%q is still in the queue of %s; wait for it, or end it there with: scancel %s",
				r.Experiment, cmp.Or(r.Cluster, here.name), strings.TrimSpace(r.Array+" "+r.Merge))
		case live:
		case doubt != nil:
			fmt.Fprintf(j.Log, "Leaving %s alone, as its jobs may be live: %v. If they have ended, give its task-*.db to bench merge, and delete it.\n", r.Folder, doubt)
		default:
			fmt.Fprintf(j.Log, "Merging the tasks of job %s, which were left in %s.\n", r.Array, r.Folder)
			if err := Merge(ctx, r.Folder, st, j.Log); err != nil {
				return fmt.Errorf("%w; move %s away to go on without its runs", err, r.Folder)
			}
		}
	}
	return nil
}

// inQueue reads the receipt in r.Folder and looks for its jobs. If it finds none,
// doubt says why they may still be live.
func (r *Receipt) inQueue(ctx context.Context, here cluster) (live bool, doubt error) {
	if err := readJSON(filepath.Join(r.Folder, receiptFile), r); err != nil {
		return false, err
	}
	jobs, err := here.queued(ctx, cmp.Or(r.Cluster, here.name))
	switch {
	case err != nil:
		return false, err
	case slices.Contains(jobs, r.Array), slices.Contains(jobs, r.Merge):
		return true, nil
	case r.Cluster == "":
		return false, errors.New("it names no cluster")
	case r.User != os.Getuid():
		return false, errors.New("they are another user's, which Slurm may hide")
	}
	return false, nil
}

func shardsIn(folder string) []string {
	names, _ := fs.Glob(os.DirFS(folder), "task-*.db")
	return names
}

// Merge joins the tasks' stores in a submission's folder into st. Only if it left
// nothing out does it remove them, with the copy of the program.
func Merge(ctx context.Context, folder string, st *store.Store, log io.Writer) error {
	busy := 0
	for _, name := range shardsIn(folder) {
		shard, err := store.OpenShard(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		counts, err := st.Merge(ctx, shard, nil)
		if err := errors.Join(err, shard.Close()); err != nil {
			return err
		}
		fmt.Fprintf(log, "%s: %s, %d scored further, %d unfinished\n", name, words.Count(counts.Results, "new result"), counts.Extended, counts.Unfinished)
		busy += counts.Busy
	}
	if submitted := new(store.Sweep); readJSON(filepath.Join(folder, recordFile), submitted) == nil {
		if err := st.SaveSweep(submitted); err != nil {
			return err
		}
	}
	if busy > 0 {
		return fmt.Errorf("another process is working on %s of this submission, so the tasks' stores stay for the next bench submit to merge", words.Count(busy, "run"))
	}
	spent, err := fs.Glob(os.DirFS(folder), "task-*.db*")
	for _, name := range append(spent, "bench") {
		err = errors.Join(err, os.RemoveAll(filepath.Join(folder, name)))
	}
	return err
}
