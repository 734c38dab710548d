package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The .npy format is a magic string, a version, the length of a header, the
// header as a Python dictionary, and the values. We read it here because npyio
// trusts the header: a damaged one makes it panic or ask for gigabytes.
const npyMagic = "\x93NUMPY"

var headerField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`['"](\w+)['"]\s*:\s*(\w+|['"][^'"]*['"]|\([\dL, ]*\))`)
})

// array is the content of a .npy file.
type array struct {
	values  []byte
	order   binary.ByteOrder
	kind    byte // 'f', 'i' or 'u'
	size    int  // of a value, in bytes
	stride  int  // from one row to the next, in values
	offsets []int
}

func (a *array) at(row, column int) float64 {
	b := a.values[(row*a.stride+a.offsets[column])*a.size:]
	var bits uint64
	switch a.size {
	case 8:
		bits = a.order.Uint64(b)
	case 4:
		bits = uint64(a.order.Uint32(b))
	case 2:
		bits = uint64(a.order.Uint16(b))
	default:
		bits = uint64(b[0])
	}
	switch unused := 64 - 8*a.size; {
	case a.kind == 'u':
		return float64(bits)
	case a.kind == 'i':
		return float64(int64(bits<<unused) >> unused)
	case a.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// bits is the precision that the values have.
func (a *array) bits() int {
	if a.kind == 'f' {
		return 8 * a.size
	}
	return 64
}

func (t *Table) openArray(r io.Reader, size int64) error {
	header, ok := readHeader(r)
	fields := map[string]string{}
	for _, match := range headerField().FindAllStringSubmatch(header, -1) {
		fields[match[1]] = strings.Trim(match[2], `'"`)
	}
	dtype, order, dimensions := fields["descr"], fields["fortran_order"], fields["shape"]
	if !ok || order != "True" && order != "False" || !strings.HasPrefix(dimensions, "(") {
		return t.Errorf("the .npy header is damaged; save the array again with numpy.save")
	}
	if !slices.Contains(strings.Fields("f4 f8 i1 i2 i4 i8 u1 u2 u4 u8"), strings.TrimLeft(dtype, "<>|=")) {
		return t.Errorf("the array does not hold plain float32, float64 or whole numbers; save it as a.astype(float)")
	}
	a := &array{order: binary.LittleEndian, kind: dtype[len(dtype)-2], size: int(dtype[len(dtype)-1] - '0')}
	if dtype[0] == '>' {
		a.order = binary.BigEndian
	}
	if err := t.shape(a, dimensions, order == "True"); err != nil {
		return err
	}
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := content.ReadFrom(r); err != nil {
		return unreadable(t.Path, err)
	}
	if want := t.Rows * t.Width * a.size; content.Len() != want {
		return t.Errorf("an array of shape %s takes %d bytes but there are %d; the file is cut short or holds several arrays", dimensions, want, content.Len())
	}
	a.values, t.array = content.Bytes(), a
	for t.Line = 1; t.Line <= min(t.Rows, headLines); t.Line++ {
		row := make([]string, t.Width)
		for c := range row {
			row[c] = t.Cell(c)
		}
		t.Head = append(t.Head, row)
	}
	t.Line = 0
	return nil
}

func readHeader(r io.Reader) (header string, ok bool) {
	var start [len(npyMagic) + 2]byte
	var length [4]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return "", false
	}
	field := length[:]
	if start[len(npyMagic)] == 1 { // the first version's is shorter
		field = length[:2]
	}
	_, err := io.ReadFull(r, field)
	n := binary.LittleEndian.Uint32(length[:])
	if err != nil || n > math.MaxUint16 {
		return "", false
	}
	text := make([]byte, n)
	_, err = io.ReadFull(r, text)
	return string(text), err == nil
}

// shape lays the array out as a table. A small matrix in each row, such as a
// rotation or a pose, is read by rows.
func (t *Table) shape(a *array, dimensions string, fortran bool) error {
	var shape []int
	for _, word := range strings.FieldsFunc(dimensions, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.ParseInt(word, 10, 32) // too large a number becomes the largest
		shape = append(shape, int(n))
	}
	if len(shape) == 0 || len(shape) > 3 || slices.Contains(shape, 0) {
		return t.Errorf("the array has shape %s; it should be (points, coordinates) or (points, 3, 3)", dimensions)
	}
	shape = append(shape, 1, 1)
	rows, down, across := shape[0], shape[1], shape[2]
	switch {
	case min(down, across) > 1 && (min(down, across) < 3 || max(down, across) > 4):
		return t.Errorf("the array has shape %s; reshape it to (points, coordinates)", dimensions)
	case rows > MaxRows:
		return t.Errorf("shape %s has more than the limit of %d rows; keep a random part", dimensions, MaxRows)
	case down*across > MaxColumns:
		return t.Errorf("shape %s has more than the limit of %d columns; each point should be one row", dimensions, MaxColumns)
	}
	t.Rows, t.Width, a.stride = rows, down*across, down*across
	for c := range t.Width {
		if fortran {
			a.stride, c = 1, rows*(c/across+down*(c%across))
		}
		a.offsets = append(a.offsets, c)
	}
	return nil
}

// ArrayHeader is what comes before the values in a .npy file of little-endian float64 rows.
func ArrayHeader(rows, columns int) []byte {
	const length = 128 - len(npyMagic) - 4 // the values start on a multiple of 64
	dictionary := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }", rows, columns)
	return fmt.Appendf([]byte(npyMagic), "\x01\x00%c\x00%-*s\n", length, length-1, dictionary)
}
