package listing

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/store"
)

// WriteMetrics writes tidy data, as "csv" or "jsonl": a row for each metric of
// each run, with the run's settings. A run without metrics has one row without a
// metric, so that it can be counted.
func WriteMetrics(ctx context.Context, w io.Writer, format string, runs []store.Run) error {
	columns := Join(named(placing...), named("steps", "seconds", "train_seconds", "latest", "key", "data", "code"), settings(runs))
	return writeTidy(ctx, w, format, runs, columns, []string{"metric", "value"}, func(r *store.Run, out *rows) error {
		if len(r.Metrics) == 0 {
			out.add(out.text(nil), out.text(nil))
		}
		for _, name := range slices.Sorted(maps.Keys(r.Metrics)) {
			out.add(out.text(name), out.number(r.Metrics[name]))
		}
		return nil
	})
}

// WriteCurves is WriteMetrics with a row for each point of each curve. The rows
// are many, so they leave the settings to a join on "id".
func WriteCurves(ctx context.Context, w io.Writer, format string, st *store.Store, runs []store.Run) error {
	return writeTidy(ctx, w, format, runs, named(placing...), []string{"curve", "step", "value"}, func(r *store.Run, out *rows) error {
		curves, err := st.Curves(r.ID)
		for _, name := range slices.Sorted(maps.Keys(curves)) {
			curve := out.text(name)
			for _, p := range curves[name] {
				out.add(curve, strconv.Itoa(p.Step), out.number(p.Value))
			}
		}
		return err
	})
}

// rows collects one run's rows. They share a beginning, which is encoded once.
type rows struct {
	json   bool
	keys   []string // what precedes each column's value
	begin  string
	buffer bytes.Buffer
	csv    *csv.Writer // quotes one field at a time, into field
	field  bytes.Buffer
}

// text encodes any value of a column.
func (r *rows) text(value any) string {
	if r.json {
		encoded, _ := json.Marshal(value) // settings came from JSON, and a Float always fits
		return string(encoded)
	}
	r.field.Reset()
	_ = r.csv.WriteAll([][]string{{words.Spreadsheet(exact(value))}}) // a buffer never fails
	return strings.TrimSuffix(r.field.String(), "\n")
}

func (r *rows) number(value float64) string {
	if r.json {
		encoded, _ := store.Float(value).MarshalJSON() // never fails
		return string(encoded)
	}
	return store.Float(value).String()
}

// add ends a row with these encoded values.
func (r *rows) add(values ...string) {
	r.buffer.WriteString(r.begin)
	for i, value := range values {
		r.buffer.WriteString(r.keys[len(r.keys)-len(values)+i])
		r.buffer.WriteString(value)
	}
	if r.json {
		r.buffer.WriteByte('}')
	}
	r.buffer.WriteByte('\n')
}

// writeTidy holds one run's rows in memory at a time.
func writeTidy(ctx context.Context, w io.Writer, format string, runs []store.Run, columns []Column, last []string, fill func(*store.Run, *rows) error) error {
	out := &rows{json: format == "jsonl"}
	out.csv = csv.NewWriter(&out.field)
	var header []string
	for i, name := range append(namesOf(columns), last...) {
		header = append(header, out.text(name))
		switch {
		case out.json && i == 0:
			out.keys = append(out.keys, "{"+header[i]+":")
		case out.json:
			out.keys = append(out.keys, ","+header[i]+":")
		case i == 0:
			out.keys = append(out.keys, "")
		default:
			out.keys = append(out.keys, ",")
		}
	}
	if !out.json {
		out.add(header...)
	}
	for i := range runs {
		out.begin = ""
		for j, c := range columns {
			out.begin += out.keys[j] + out.text(c.value(&runs[i]))
		}
		if err := cmp.Or(ctx.Err(), fill(&runs[i], out)); err != nil {
			return err
		}
		if _, err := out.buffer.WriteTo(w); err != nil {
			return err
		}
	}
	_, err := out.buffer.WriteTo(w) // the header, if there are no runs
	return err
}
