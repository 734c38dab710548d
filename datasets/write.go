package datasets

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/datasets/table"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/words"
)

// FileType is the type for Write that a file's name asks for: "npy", or "csv" if
// it ends so or has no extension.
func FileType(path string) (string, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		return "npy", nil
	case ".csv", "":
		return "csv", nil
	}
	return "", fault.Input("cannot write points as %s; the name should end in .csv or .npy", path)
}

// Write writes a row for each point. As "csv" it has one header line, enough
// digits to give the same points back, and a last column "label" if p has labels.
// As "npy" it is a float64 array of the points alone.
func (f Format) Write(w io.Writer, fileType string, p Part, classes []string) error {
	return f.write(w, fileType, p, classes, nil)
}

// WriteDensities is Write with a last column "log_density". It takes a model's
// log densities, and adds LogJacobian to them.
func (f Format) WriteDensities(w io.Writer, fileType string, points, logDensities []float64) error {
	return f.write(w, fileType, Part{Points: points}, nil, logDensities)
}

func (f Format) write(w io.Writer, fileType string, p Part, classes []string, logDensities []float64) error {
	header, ambient := textCells(f.Names()), f.manifold.Ambient()
	if logDensities != nil {
		header = append(header, "log_density")
	}
	row, count := make([]float64, len(header)), len(p.Points)/ambient
	var start []byte
	var appendRow func(line []byte, i int) []byte
	switch fileType {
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
		labels := textCells(classes)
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
		return fault.Unknown("file type for points", fileType, []string{"csv", "npy"})
	}
	out, logJacobian := bufio.NewWriterSize(w, 1<<16), f.LogJacobian()
	_, err := out.Write(start)
	for i := 0; i < count && err == nil; i++ {
		if f.encode(row, p.Points[i*ambient:]); logDensities != nil {
			row[len(row)-1] = logDensities[i] + logJacobian
		}
		_, err = out.Write(appendRow(out.AvailableBuffer(), i))
	}
	return out.Flush() // which repeats any earlier error
}

// textCells quotes the names that any spreadsheet might split, or a reader take for a comment.
func textCells(names []string) []string {
	cells := make([]string, len(names))
	for i, name := range names {
		if cells[i] = words.Spreadsheet(name); strings.ContainsAny(name, ",;|\" \t\r\n#%&!") {
			cells[i] = `"` + strings.ReplaceAll(cells[i], `"`, `""`) + `"`
		}
	}
	return cells
}
