package listing

import (
	"bufio"
	"encoding/json"
	"io"
	"time"

	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// Write lists runs in one of the formats of tables.Write. CSV keeps every digit,
// and JSON is an array of Records whatever the columns.
func Write(w io.Writer, format string, runs []store.Run, columns []Column) error {
	if format == "json" {
		return writeJSON(w, runs)
	}
	spell := rounded
	if format == "csv" {
		spell = exact
	}
	t := tables.Table{Header: tables.Texts(namesOf(columns)...)}
	for i := range runs {
		t.AddText(texts(&runs[i], columns, spell)...)
	}
	return tables.Write(w, format, t)
}

func texts(r *store.Run, columns []Column, spell func(any) string) []string {
	row := make([]string, len(columns))
	for i, c := range columns {
		row[i] = spell(c.value(r))
	}
	return row
}

// A Record is a run in JSON.
type Record struct {
	ID           int64                  `json:"id"`
	Experiment   string                 `json:"experiment"`
	Method       string                 `json:"method"`
	Dataset      string                 `json:"dataset"`
	Seed         int64                  `json:"seed"`
	Status       store.Status           `json:"status"`
	Seconds      float64                `json:"seconds"`
	Metrics      map[string]store.Float `json:"metrics"`
	Error        string                 `json:"error,omitempty"`
	Outside      bool                   `json:"outside,omitempty"`
	Trial        bool                   `json:"trial,omitempty"`
	Experiments  []string               `json:"experiments"`
	Latest       bool                   `json:"latest"`
	Steps        int                    `json:"steps"`
	TrainSeconds float64                `json:"train_seconds"`
	Started      time.Time              `json:"started,omitzero"`
	Finished     time.Time              `json:"finished,omitzero"`
	Settings     map[string]any         `json:"settings"`
	Key          string                 `json:"key"`
	Data         string                 `json:"data"`
	Code         string                 `json:"code"`
	Scorer       string                 `json:"scorer"`
	Commit       string                 `json:"commit"`
	Dirty        bool                   `json:"dirty"`
	Engine       string                 `json:"engine"`
	ISA          string                 `json:"isa"`
	CPU          string                 `json:"cpu"`
	Threads      int                    `json:"threads"`
	Host         string                 `json:"host"`
}

func record(r *store.Run) Record {
	return Record{
		ID: r.ID, Experiment: r.Experiment, Method: r.Method, Dataset: r.Dataset, Seed: r.Seed, Status: r.Status,
		Seconds: r.Seconds, Metrics: store.Floats(r.Metrics), Error: r.Error, Outside: r.Outside, Trial: r.Trial,
		Experiments: append([]string{}, r.Experiments...), Latest: isLatest(r), Steps: r.Steps, TrainSeconds: r.TrainSeconds,
		Started: r.Started, Finished: r.Finished, Settings: r.Settings, Key: r.Key, Data: r.Data, Code: r.Code, Scorer: r.Scorer,
		Commit: r.Commit, Dirty: r.Dirty, Engine: r.Engine, ISA: r.ISA, CPU: r.CPU, Threads: r.Threads, Host: r.Host,
	}
}

// writeJSON gives each run a line of its own, for grep and diff.
func writeJSON(w io.Writer, runs []store.Run) error {
	out := bufio.NewWriter(w) // which keeps its first error for Flush
	_ = out.WriteByte('[')
	for i := range runs {
		line, err := json.Marshal(record(&runs[i]))
		if err != nil {
			return err
		}
		if i > 0 {
			_ = out.WriteByte(',')
		}
		_ = out.WriteByte('\n')
		_, _ = out.Write(line)
	}
	if len(runs) > 0 {
		_ = out.WriteByte('\n')
	}
	_, _ = out.WriteString("]\n")
	return out.Flush()
}
