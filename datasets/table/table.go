// Package table reads delimited text and NumPy arrays as rows of cells. It
// finds the separator, the header and the first row, and knows nothing of what
// the numbers mean.
package table

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/machine"
)

// The limits on a file.
const (
	MaxBytes   = 2 << 30
	MaxRows    = 10_000_000
	MaxColumns = 16_384
)

// Small is a size in bytes that is not worth asking the system about.
const Small = 1 << 20

// A Table is a file, positioned before its first row.
type Table struct {
	Path  string
	Names []string   // of the columns; nil without a header
	Width int        // the number of columns
	Rows  int        // an upper bound
	Head  [][]string // the first rows, to judge the columns by

	// Line is the current row's line from 1, or its row in an array.
	Line int
	// Commented counts the comments passed so far that could be rows: "#12,3.5,4.5"
	// may be a row left out, or a row whose first cell starts with "#".
	Commented int

	text  *text
	array *array
}

// Options say where in a text the table is.
type Options struct {
	FirstLine int // lines above it are ignored
	// A line before the data that IsHeader accepts is the header; failing that, it
	// is the line of words just above the first row.
	IsHeader func(names []string) bool
}

// Open reads a file.
func Open(ctx context.Context, path string, o Options) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer f.Close()
	defer context.AfterFunc(ctx, func() { f.Close() })()
	info, err := f.Stat()
	if err != nil {
		return nil, cmp.Or(ctx.Err(), unreadable(path, err))
	}
	t, err := Parse(path, f, info.Size(), o)
	return t, cmp.Or(ctx.Err(), err)
}

// Parse is Open for content of size bytes, or 0 if that is not known, that goes by the name of path.
func Parse(path string, r io.Reader, size int64, o Options) (*Table, error) {
	t := &Table{Path: path}
	most, tooLarge := t.limit(size)
	if size > most {
		return nil, tooLarge
	}
	limited := &io.LimitedReader{R: r, N: most + 1}
	buffer := bufio.NewReaderSize(limited, 1<<16)
	var err error
	if magic, _ := buffer.Peek(len(npyMagic)); string(magic) == npyMagic {
		err = t.openArray(buffer, size)
	} else {
		err = t.openText(buffer, size, o)
	}
	if limited.N == 0 {
		return nil, tooLarge
	}
	return t, err
}

// limit is the most bytes to read, and the error for more. The content is copied to
// mend its line ends, and again and again as it grows if its size is not known.
func (t *Table) limit(size int64) (int64, error) {
	left, under := int64(math.MaxInt64), ""
	if size == 0 || size >= Small {
		left, under = machine.Memory()
	}
	most := left / 5 * 2
	if size == 0 {
		most = left / 8
	}
	if most >= MaxBytes {
		return MaxBytes, t.Errorf("larger than the limit of %d GiB; keep fewer rows or columns", MaxBytes>>30)
	}
	return most, t.Errorf("larger than the limit of %d MB, since only %d MB are left under %s; keep fewer rows or columns", most/1e6, left/1e6, under)
}

func unreadable(path string, err error) error {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return fault.Input("cannot read %s: %w", path, err)
}

// Next moves to the next row, and reports false at the end. The caller reads
// only the first used columns, so the others may be ragged.
func (t *Table) Next(used int) (bool, error) {
	if t.array != nil {
		more := t.Line < t.Rows
		t.Line = min(t.Line+1, t.Rows)
		return more, nil
	}
	return t.nextLine(used)
}

// Cell is the text in a column of the current row, counted from 0.
func (t *Table) Cell(column int) string {
	if t.array != nil {
		return strconv.FormatFloat(t.array.at(t.Line-1, column), 'g', -1, t.array.bits())
	}
	return t.text.cells[column]
}

// Number is ParseNumber of a cell.
func (t *Table) Number(column int) (value float64, hemisphere byte, ok bool) {
	if t.array != nil {
		value = t.array.at(t.Line-1, column)
		return value, 0, !math.IsInf(value, 0)
	}
	return ParseNumber(t.text.cells[column])
}

// Close lets go of the content. The table can still describe its columns.
func (t *Table) Close() {
	t.text, t.array, t.Head = nil, nil, nil
}

// Errorf is an input error about the whole file.
func (t *Table) Errorf(format string, args ...any) error {
	return fault.Input("%s: %s", t.Path, fmt.Sprintf(format, args...))
}

// RowErrorf is an input error about some columns of the current row.
func (t *Table) RowErrorf(columns []int, format string, args ...any) error {
	place := "line"
	if t.array != nil {
		place = "row"
	}
	place = fmt.Sprintf("%s, %s %d", t.Path, place, t.Line)
	if len(columns) > 0 {
		place += ", " + t.Describe(columns...)
	}
	return fault.Input("%s: %s", place, fmt.Sprintf(format, args...))
}

// Describe names columns for a message, as in `columns 2 ("lat"), 3 ("lon")`.
func (t *Table) Describe(columns ...int) string {
	const most = 12
	var parts []string
	for _, c := range columns[:min(len(columns), most)] {
		part := strconv.Itoa(c + 1)
		if c < len(t.Names) && t.Names[c] != "" {
			part += " (" + Quote(t.Names[c]) + ")"
		}
		parts = append(parts, part)
	}
	if len(columns) > most {
		parts = append(parts, "…")
	}
	if len(columns) == 1 {
		return "column " + parts[0]
	}
	return "columns " + strings.Join(parts, ", ")
}

// Quote shortens a cell and makes it safe to print.
func Quote(cell string) string {
	const longest = 40
	if len(cell) > longest {
		cell = strings.ToValidUTF8(cell[:longest], "") + "…"
	}
	return strconv.Quote(cell)
}
