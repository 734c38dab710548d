// Package summary turns a sweep's runs into cells, with statistics over seeds.
package summary

import "github.com/rmfbench/rmfbench/store"

// A Cell is one row of a table on one dataset: the runs of a single setting, over seeds.
type Cell struct {
	Method, Row string // together they name the table's row
	Label       string // of the row, for readers
	Dataset     string
	Data        string      // the key of the dataset's split
	Variant     string      // the grid's setting with the best validation score
	Variants    int         // how many settings competed
	Done        []store.Run // by seed
	Diverged    []store.Run
	Missing     int // planned seeds without a result: not begun, running, interrupted or failed
	Outside     bool
}
