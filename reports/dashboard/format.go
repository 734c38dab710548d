package dashboard

import (
	"fmt"
	"html/template"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

var formats = template.FuncMap{
	"metric": metricText, "roughly": roughly, "moment": moment, "planned": plannedSteps, "activity": activity,
}

// metricText writes one of a run's metrics, or nothing if it has none of that name.
func metricText(run store.Run, name string) string {
	value, ok := run.Metrics[name]
	if !ok {
		return ""
	} else if value != 0 && math.Abs(value) < 1e-3 {
		return strconv.FormatFloat(value, 'e', 1, 64)
	}
	return tables.FormatNumber(value, 4)
}

func duration(seconds float64) string {
	if seconds < 60 {
		return strconv.FormatFloat(seconds, 'f', 1, 64) + " s"
	}
	return (time.Duration(seconds) * time.Second).String()
}

// roughly writes a guess of some seconds, with no more digits than it deserves.
func roughly(seconds float64) string {
	switch {
	case seconds < 100:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 6000:
		return fmt.Sprintf("%.0f min", seconds/60)
	}
	return fmt.Sprintf("%.0f hours", seconds/3600)
}

func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format("2006-01-02 15:04:05")
}

// plannedSteps is how many steps a run will have taken at its end.
func plannedSteps(run store.Run) int {
	steps, _ := run.Settings["train.steps"].(float64)
	return max(int(steps), run.Steps, 1)
}

// activity says what a running run is doing.
func activity(run store.Run) string {
	if _, trained := run.Evaluations[metric.Training]; trained {
		return "scoring"
	} else if run.Settings["train.steps"] == nil {
		return "working"
	}
	return fmt.Sprintf("step %d of %d", run.Steps, plannedSteps(run))
}

// tableHTML is safe to put in a page, since the tables' writer escapes all text.
func tableHTML(list []tables.Table) (template.HTML, error) {
	for i := range list {
		list[i].Commands = nil // the sweep's page gives the command once, and only if nothing is running
	}
	var out strings.Builder
	err := tables.Write(&out, "html", list...)
	return template.HTML(out.String()), err
}
