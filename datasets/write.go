package datasets

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/datasets/table"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/words"
)

// FormatOf is the format for WritePoints that a file's name asks for: "npy", or
// "csv" if it ends so or has no extension.
func FormatOf(path string) (string, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		return "npy", nil
	case ".csv", "":
		return "csv", nil
	}
	return "", fault.Input("cannot write points as %s; the name should end in .csv or .npy", path)
}

// CheckOverwrite refuses an output path that is a dataset's own file, or that
// would be taken for a published one.
func CheckOverwrite(path string, own map[string]Source, o Options) error {
	same := func(a, b string) bool {
		first, err1 := os.Stat(a)
		second, err2 := os.Stat(b)
		return err1 == nil && err2 == nil && os.SameFile(first, second)
	}
	for _, source := range own {
		if same(path, source.File) {
			return fault.Input("%s is the file that a dataset is read from; write under another name", path)
		}
	}
	for _, info := range List(o) {
		for _, folder := range o.folders() {
			if same(path, info.Path) || filepath.Base(path) == info.File && same(filepath.Dir(path), folder) {
				return fault.Input("%s is the file that dataset %s is read from; write under another name", path, info.Name)
			}
		}
	}
	return nil
}

// WritePoints writes a row for each point, in coords or Ambient. As "csv" it has
// one header line, enough digits to give the same points back, and a last column
// "label" if p has labels. As "npy" it is a float64 array of the points alone.
func WritePoints(w io.Writer, format string, m geometry.Manifold, coords string, p Part, classes []string) error {
	c, err := coordsOn(m, coords)
	if err != nil {
		return err
	}
	header, ambient := c.header(m), m.Ambient()
	row, count := make([]float64, len(header)), len(p.Points)/ambient
	var start []byte
	var appendRow func(line []byte, i int) []byte
	switch format {
	case "npy":
		start = table.ArrayHeader(count, len(row))
		appendRow = func(line []byte, _ int) []byte {
			for _, v := range row {
				line = binary.LittleEndian.AppendUint64(line, math.Float64bits(v))
			}
			return line
		}
	case "csv":
		if p.Labels != nil {
			header = append(header, "label")
		}
		start = []byte(strings.Join(header, ",") + "\n")
		labels := labelCells(classes)
		appendRow = func(line []byte, i int) []byte {
			for _, v := range row {
				line = append(strconv.AppendFloat(line, v, 'g', -1, 64), ',')
			}
			if p.Labels != nil {
				return append(append(line, labels[p.Labels[i]]...), '\n')
			}
			return append(line[:len(line)-1], '\n')
		}
	default:
		return fault.Unknown("format for points", format, []string{"csv", "npy"})
	}
	out := bufio.NewWriterSize(w, 1<<16)
	_, err = out.Write(start)
	for i := 0; i < count && err == nil; i++ {
		c.encode(row, p.Points[i*ambient:(i+1)*ambient])
		_, err = out.Write(appendRow(out.AvailableBuffer(), i))
	}
	return out.Flush() // which repeats any earlier error
}

// labelCells quotes the names that any spreadsheet might split.
func labelCells(classes []string) []string {
	cells := make([]string, len(classes))
	for i, name := range classes {
		if cells[i] = words.Spreadsheet(name); strings.ContainsAny(name, ",;|\" \t\r\n") {
			cells[i] = `"` + strings.ReplaceAll(cells[i], `"`, `""`) + `"`
		}
	}
	return cells
}
