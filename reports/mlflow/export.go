package mlflow

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/store"
)

// Counts says what an export did with the runs that it was given.
type Counts struct {
	Sent       int
	Present    int // the server had them already
	Unfinished int // left out, since MLflow cannot take back a value
}

type object = map[string]any

// A remoteRun is a run as the server describes it.
type remoteRun struct {
	Info struct {
		ID     string `json:"run_id"`
		Status string `json:"status"`
	} `json:"info"`
	Data struct {
		Metrics []metric `json:"metrics"` // the last of each key
		Tags    []pair   `json:"tags"`
	} `json:"data"`
}

func (r remoteRun) ended() bool { return r.Info.Status == "FINISHED" || r.Info.Status == "FAILED" }

// lacks picks the metrics to send. Points arrive in step order, so the last of each
// key tells what is there. Of two values at one step, MLflow shows the later.
func (r remoteRun) lacks(all []metric) (missing []metric) {
	// A server with an SQL backend keeps an infinity as the largest finite number.
	stored := func(m metric) float64 { return max(-math.MaxFloat64, min(float64(m.Value), math.MaxFloat64)) }
	reached := map[string]metric{}
	for _, m := range r.Data.Metrics {
		reached[m.Key] = m
	}
	for _, m := range all {
		switch last, begun := reached[m.Key]; {
		case !begun || m.Step > last.Step:
			missing = append(missing, m)
		case m.Step == last.Step && cmp.Compare(stored(m), stored(last)) != 0:
			m.Timestamp = max(m.Timestamp, last.Timestamp+1)
			missing = append(missing, m)
		}
	}
	return missing
}

// Export sends the runs that have a result to the MLflow experiment of that
// name, which it creates if need be, and calls progress after each run.
//
// A run is created with its key as a tag and stays RUNNING until all of it has
// arrived. So an export that was cut short goes on where it stopped, and a repeat
// sends only the metrics that a run has gained or changed since.
func (c *Client) Export(ctx context.Context, st *store.Store, experiment string, runs []store.Run, progress func(Counts)) (Counts, error) {
	results := slices.DeleteFunc(slices.Clone(runs), func(r store.Run) bool { return !r.Status.IsResult() })
	counts := Counts{Unfinished: len(runs) - len(results)}
	if len(results) == 0 {
		return counts, nil
	}
	if err := c.checkWorkspace(ctx); err != nil {
		return counts, err
	}
	experimentID, err := c.experiment(ctx, experiment)
	if err != nil {
		return counts, err
	}
	present, err := c.runsByKey(ctx, experimentID)
	if err != nil {
		return counts, err
	}
	for _, r := range results {
		curves, err := st.Curves(r.ID)
		if err != nil {
			return counts, err
		}
		remote := present[r.Key]
		if missing := remote.lacks(metrics(r, curves)); remote.ended() && len(missing) == 0 {
			counts.Present++
		} else if err := c.send(ctx, experimentID, r, remote, missing); err != nil {
			return counts, err
		} else {
			counts.Sent++
		}
		progress(counts)
	}
	return counts, nil
}

// experiment returns the id of the experiment with that name. Databricks takes only
// names that are absolute paths, so one in MLFLOW_EXPERIMENT_NAME stands in for it.
func (c *Client) experiment(ctx context.Context, name string) (id string, err error) {
	if path := os.Getenv("MLFLOW_EXPERIMENT_NAME"); strings.HasPrefix(path, "/") {
		name = path
	}
	if len(name) > longestName {
		name = safeKey(name)
	}
	type description struct {
		ID    string `json:"experiment_id"`
		Stage string `json:"lifecycle_stage"`
	}
	var found struct{ Experiment description }
	err = c.call(ctx, "experiments/get-by-name", url.Values{"experiment_name": {name}}, &found)
	if refused(err, "RESOURCE_DOES_NOT_EXIST") {
		err = c.call(ctx, "experiments/create", object{"name": name}, &found.Experiment)
	}
	switch {
	case refused(err, "INVALID_PARAMETER_VALUE") && strings.Contains(err.Error(), "absolute path"):
		return "", fault.Input("%s needs an absolute path for an experiment's name; set MLFLOW_EXPERIMENT_NAME to one, such as /Users/YOUR_LOGIN/%s", c, name)
	case refused(err, "RESOURCE_DOES_NOT_EXIST"): // the workspace, or the path's folder
		return "", fault.Input("%w", err)
	case err != nil:
		return "", err
	case found.Experiment.ID == "":
		return "", c.foreign(http.StatusOK)
	case found.Experiment.Stage == "deleted":
		return "", fault.Input("the experiment %q was deleted on %s, which keeps its name taken; restore it there, or purge it with mlflow gc", name, c)
	}
	return found.Experiment.ID, nil
}

func (c *Client) runsByKey(ctx context.Context, experimentID string) (map[string]remoteRun, error) {
	runs := map[string]remoteRun{}
	request := object{"experiment_ids": []string{experimentID}, "max_results": 1000}
	for {
		var page struct {
			Runs []remoteRun `json:"runs"`
			Next string      `json:"next_page_token"`
		}
		if err := c.call(ctx, "runs/search", request, &page); err != nil {
			return nil, err
		}
		for _, r := range page.Runs {
			if i := slices.IndexFunc(r.Data.Tags, func(tag pair) bool { return tag.Key == keyTag }); i >= 0 {
				runs[r.Data.Tags[i].Value] = r
			}
		}
		if page.Next == "" {
			return runs, nil
		}
		request["page_token"] = page.Next
	}
}

// send brings the server's copy of a run, which may be the zero value, to completion.
func (c *Client) send(ctx context.Context, experimentID string, r store.Run, remote remoteRun, missing []metric) error {
	if remote.Info.ID == "" {
		var created struct{ Run remoteRun }
		if err := c.call(ctx, "runs/create", object{
			"experiment_id": experimentID,
			"run_name":      clip(fmt.Sprintf("%s on %s, seed %d", r.Method, r.Dataset, r.Seed), longestRunName),
			"start_time":    max(r.Started.UnixMilli(), 0),
			"tags":          tags(r),
		}, &created); err != nil {
			return err
		}
		remote = created.Run
	}
	id, ignored := remote.Info.ID, &struct{}{}
	var batches []object
	if remote.ended() {
		batches = append(batches, object{"tags": tags(r)}) // its scorer may be another
	} else {
		for batch := range slices.Chunk(params(r), batchParams) { // the server takes the same value twice
			batches = append(batches, object{"params": batch})
		}
	}
	for batch := range slices.Chunk(missing, batchMetrics) {
		batches = append(batches, object{"metrics": batch})
	}
	for _, batch := range batches {
		batch["run_id"] = id
		if err := c.call(ctx, "runs/log-batch", batch, ignored); err != nil {
			return err
		}
	}
	status := "FINISHED"
	if r.Status == store.Diverged {
		status = "FAILED"
	}
	return c.call(ctx, "runs/update", object{"run_id": id, "status": status, "end_time": max(r.Finished.UnixMilli(), 0)}, ignored)
}
