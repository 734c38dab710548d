//go:build integration && unix

package mlflow

import (
	"fmt"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

// startServer runs the mlflow on PATH, on loopback, until the test ends.
func startServer(t *testing.T) *url.URL {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	address := &url.URL{Scheme: "http", Host: listener.Addr().String()}
	_ = listener.Close()
	folder := t.TempDir()
	log := must(os.Create(filepath.Join(folder, "log")))
	defer log.Close()
	server := exec.Command("mlflow", "server", "--host", address.Hostname(), "--port", address.Port(), "--workers", "1",
		"--backend-store-uri", "sqlite:///mlflow.db", "--enable-workspaces")
	server.Dir, server.Stdout, server.Stderr = folder, log, log
	server.Env = append(os.Environ(), "HOME="+folder, "MLFLOW_DISABLE_TELEMETRY=true", "DO_NOT_TRACK=true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false")
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := server.Start(); err != nil {
		t.Fatalf("this test needs MLflow 3.10 on PATH: %v", err)
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Wait(); close(ended) }()
	t.Cleanup(func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL) // with its workers
		<-ended
	})
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline) && len(ended) == 0; time.Sleep(250 * time.Millisecond) {
		if response, err := http.Get(address.JoinPath("health").String()); err == nil {
			_ = response.Body.Close()
			return address
		}
	}
	t.Fatalf("the server did not start:\n%s", must(os.ReadFile(log.Name())))
	return nil
}

// awkwardSweep has more points and settings than fit a batch, names that MLflow
// refuses, values that are not finite, and runs of each status.
func awkwardSweep(t *testing.T) (*store.Store, []store.Run) {
	st := storetest.Open(t)
	storetest.Fill(t, st, storetest.Spec{Methods: []string{"rmf"}, Seeds: []int64{0, 1, 2, 3}, Points: 1100,
		Datasets: []storetest.Dataset{{Name: "<script>|x"}},
		Edit: func(_ *store.Entry, r *store.Run, curves store.Curves) {
			r.Status = []store.Status{store.Done, store.Diverged, store.Done, store.Interrupted}[r.Seed]
			r.Metrics["mmd_class_a|b"], r.Metrics["mmd_class_a&b"], r.Metrics["mmd_class_../α"] = 1, 2, 0
			r.Metrics["nll"], r.Metrics["high"], r.Metrics["low"] = math.NaN(), math.Inf(1), math.Inf(-1)
			curves["loss"][7].Value, curves["loss"][899].Value = math.Inf(1), math.NaN()
			curves["val_mmd"] = []store.Point{{Step: 0, Value: 0.9}, {Step: 6000, Value: 0.8}}
			for i := range 120 {
				r.Settings[fmt.Sprint("extra.", i)] = float64(i)
			}
		}})
	return st, must(st.Runs(store.Filter{}))
}

func TestARealServerGetsASweepOnce(t *testing.T) {
	address := startServer(t)
	direct := must(New(address.String()))
	st, runs := awkwardSweep(t)
	export := func(c *Client, experiment string) (Counts, error) {
		return c.Export(t.Context(), st, experiment, runs, func(Counts) {})
	}
	expect := func(t *testing.T, experiment string, want Counts) {
		if got, err := export(direct, experiment); err != nil || got != want {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
	}

	t.Run("twice", func(t *testing.T) {
		const experiment = "it's α & <b>"
		expect(t, experiment, Counts{Sent: 3, Unfinished: 1})
		expect(t, experiment, Counts{Present: 3, Unfinished: 1})
		readBack(t, direct, experiment, st, runs[:3])
	})

	// The server acts on every request, but each export loses the answer to its
	// first that changes anything. So the exports stop at every place there is.
	t.Run("interrupted", func(t *testing.T) {
		var batches atomic.Int32
		forward := httputil.NewSingleHostReverseProxy(address)
		lossy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			const paramBatches = 2 // which every attempt repeats
			if name := filepath.Base(r.URL.Path); name == "get-by-name" || name == "search" || name == "log-batch" && batches.Add(1) <= paramBatches {
				forward.ServeHTTP(w, r)
				return
			}
			forward.ServeHTTP(httptest.NewRecorder(), r)
			batches.Store(0)
			panic(http.ErrAbortHandler)
		}))
		defer lossy.Close()
		interruptions := 0
		for _, err := export(must(New(lossy.URL)), "lossy"); err != nil; _, err = export(must(New(lossy.URL)), "lossy") {
			if interruptions++; interruptions > 50 {
				t.Fatal("no end in sight:", err)
			}
		}
		if want := 1 + 3*(1+3+1); interruptions != want { // the experiment; each run's creation, batches and end
			t.Errorf("%d interruptions, want %d", interruptions, want)
		}
		expect(t, "lossy", Counts{Present: 3, Unfinished: 1})
		readBack(t, direct, "lossy", st, runs[:3])
	})

	t.Run("scored again", func(t *testing.T) {
		r := runs[0]
		r.Metrics = map[string]float64{"mmd": 0.5}
		for _, later := range []map[string]float64{r.Metrics, {"mmd": 0.25, "mmd_nfe4": 0.125}} {
			r.Metrics = later
			for _, want := range []Counts{{Sent: 1}, {Present: 1}} {
				if got, err := direct.Export(t.Context(), st, "again", []store.Run{r}, func(Counts) {}); err != nil || got != want {
					t.Fatalf("got %+v, %v; want %+v", got, err, want)
				}
			}
		}
		shown := held(t, direct, "again")[r.Key].Data.Metrics
		if !slices.ContainsFunc(shown, func(m metric) bool { return m.Key == "mmd" && m.Value == 0.25 }) {
			t.Error(shown)
		}
	})

	t.Run("workspace", func(t *testing.T) {
		t.Setenv("MLFLOW_WORKSPACE", "team")
		team := must(New(address.String()))
		if _, err := export(team, "ours"); !fault.IsInput(err) {
			t.Errorf("before the workspace exists: %v", err)
		}
		response, err := http.Post(address.JoinPath("api/3.0/mlflow/workspaces").String(), "application/json", strings.NewReader(`{"name": "team"}`))
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		must(export(team, "ours"))
		if inside, outside := len(held(t, team, "ours")), len(held(t, direct, "ours")); inside != 3 || outside != 0 {
			t.Errorf("%d runs in the workspace, and %d in the default one", inside, outside)
		}
	})

	t.Run("absolute name", func(t *testing.T) {
		t.Setenv("MLFLOW_EXPERIMENT_NAME", "/Users/me/bench")
		must(export(direct, "relative"))
		t.Setenv("MLFLOW_EXPERIMENT_NAME", "")
		if n := len(held(t, direct, "/Users/me/bench")); n != 3 {
			t.Errorf("it holds %d runs", n)
		}
	})

	t.Run("behind a gateway that wants a certificate", func(t *testing.T) {
		gateway, certificate := serveTLS(t, httputil.NewSingleHostReverseProxy(address))
		t.Setenv(serverCertVariable, certificate)
		t.Setenv(clientCertVariable, certificate)
		if got, err := export(must(New(gateway)), "private"); err != nil || got.Sent != 3 {
			t.Error(got, err)
		}
	})

	t.Run("deleted experiment", func(t *testing.T) {
		id := must(direct.experiment(t.Context(), "gone"))
		if err := direct.call(t.Context(), "experiments/delete", object{"experiment_id": id}, &struct{}{}); err != nil {
			t.Fatal(err)
		}
		if _, err := export(direct, "gone"); !fault.IsInput(err) {
			t.Errorf("got %v", err)
		}
	})
}

func held(t *testing.T, c *Client, experiment string) map[string]remoteRun {
	return must(c.runsByKey(t.Context(), must(c.experiment(t.Context(), experiment))))
}

// readBack holds the server's experiment to the store's runs.
func readBack(t *testing.T, c *Client, experiment string, st *store.Store, runs []store.Run) {
	ask := func(endpoint string, request, reply any) {
		if err := c.call(t.Context(), endpoint, request, reply); err != nil {
			t.Fatal(err)
		}
	}
	var found struct {
		Runs []struct {
			Info struct {
				ID     string `json:"run_id"`
				Status string
			}
			Data struct {
				Metrics      []metric
				Params, Tags []pair
			}
		}
	}
	ask("runs/search", object{"experiment_ids": []string{must(c.experiment(t.Context(), experiment))},
		"run_view_type": "ALL", "order_by": []string{"params.seed"}}, &found)
	if len(found.Runs) != len(runs) {
		t.Fatalf("the server has %d runs, want %d", len(found.Runs), len(runs))
	}
	for i, r := range runs {
		remote := found.Runs[i]
		if want := map[store.Status]string{store.Done: "FINISHED", store.Diverged: "FAILED"}[r.Status]; remote.Info.Status != want {
			t.Errorf("run %d is %s, want %s", r.ID, remote.Info.Status, want)
		}
		for _, want := range []pair{{"dataset", "<script>|x"}, {"seed", strconv.Itoa(i)}, {"train.lr", "0.005"}, {"score.nfe", "[1]"}, {"extra.119", "119"}} {
			if !slices.Contains(remote.Data.Params, want) {
				t.Errorf("run %d lacks %v", r.ID, want)
			}
		}
		if len(remote.Data.Params) != len(r.Settings)+3 || !slices.Contains(remote.Data.Tags, pair{keyTag, r.Key}) {
			t.Errorf("run %d has %d parameters and the tags %v", r.ID, len(remote.Data.Params), remote.Data.Tags)
		}

		want := must(st.Curves(r.ID))
		if r.Status == store.Done {
			want["val_mmd_curve"] = want["val_mmd"]
		}
		want["seconds"], want["train_seconds"] = []store.Point{{Step: r.Steps, Value: r.Seconds}}, []store.Point{{Step: r.Steps, Value: r.TrainSeconds}}
		for name, value := range r.Metrics {
			want[name] = []store.Point{{Step: r.Steps, Value: value}}
		}
		if len(remote.Data.Metrics) != len(want) {
			t.Errorf("run %d has %d metrics, want %d", r.ID, len(remote.Data.Metrics), len(want))
		}
		for name, points := range want {
			var history struct{ Metrics []metric }
			ask("metrics/get-history", url.Values{"run_id": {remote.Info.ID}, "metric_key": {safeKey(name)}, "max_results": {"25000"}}, &history)
			slices.SortFunc(history.Metrics, func(a, b metric) int { return a.Step - b.Step })
			if !slices.EqualFunc(history.Metrics, points, func(m metric, p store.Point) bool {
				// The server keeps an infinity as the largest finite number.
				return m.Step == p.Step && m.Value.String() == store.Float(max(-math.MaxFloat64, min(p.Value, math.MaxFloat64))).String()
			}) {
				t.Errorf("%s of run %d: the server's %d values differ from our %d", name, r.ID, len(history.Metrics), len(points))
			}
		}
	}
}
