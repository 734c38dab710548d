package tables

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rmfbench/rmfbench/reports/summary"
)

// Sweeps lists sweeps, with their progress and what they are meant for.
func Sweeps(sweeps []*summary.Summary) Table {
	t := Table{Header: Texts("Sweep", "Experiment", "Planned (UTC)", "Results", "Tables", "Figures", "Command")}
	numbers := func(list []int, open bool) string {
		if open {
			return "any that fit"
		}
		return strings.Trim(fmt.Sprint(list), "[]")
	}
	for _, s := range sweeps {
		w := s.Sweep
		open := len(w.Tables)+len(w.Figures) == 0
		t.AddText(strconv.FormatInt(w.ID, 10), w.Experiment, w.Updated.UTC().Format(time.DateTime),
			fmt.Sprintf("%d/%d", s.Planned-s.Missing, s.Planned), numbers(w.Tables, open), numbers(w.Figures, open), w.Command)
	}
	return t
}
