package slurm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/output"
	"github.com/rmfbench/rmfbench/store"
)

// A Receipt says what was submitted. Its folder keeps a copy.
type Receipt struct {
	Folder     string `json:"-"`
	Experiment string `json:"experiment"`
	Runs       int    `json:"runs"`  // that lacked a result or an evaluation
	Array      string `json:"array"` // the jobs' numbers
	Merge      string `json:"merge"`
	Cluster    string `json:"cluster"` // on which the numbers hold
	User       int    `json:"user"`    // the submitter's ID
}

const (
	receiptFile = "jobs.json"
	// recordFile holds the sweep with the user's own command and --set, which the tasks know only as plan.toml.
	recordFile = "sweep.json"
)

func (r Receipt) save() error { return output.JSON(filepath.Join(r.Folder, receiptFile), r) }

func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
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
	copies := map[string]string{}
	for _, run := range plan.Runs {
		source, own := plan.Datasets[run.Dataset]
		for _, file := range source.Files() {
			if !own || copies[file] != "" {
				continue
			}
			copies[file] = filepath.Join(folder, "data", strconv.Itoa(len(copies)+1), filepath.Base(file))
			if err := copyFile(copies[file], file); err != nil {
				return err
			}
		}
	}
	plan.MoveData(copies)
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
// checkpoints, and the models and scores of those that have finished.
func seed(ctx context.Context, folder string, task int, st *store.Store, keys []string) error {
	shard, err := store.OpenShard(filepath.Join(folder, fmt.Sprintf("task-%d.db", task)))
	if err != nil {
		return err
	}
	_, err = shard.Merge(ctx, st, keys)
	return errors.Join(err, shard.Close())
}
