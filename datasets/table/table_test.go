package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func arrayFile(dtype, fortran, shape string, order binary.ByteOrder, values any) string {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", dtype, fortran, shape)
	file := binary.LittleEndian.AppendUint32([]byte(npyMagic+"\x02\x00"), uint32(len(header)))
	file, _ = binary.Append(append(file, header...), order, values)
	return string(file)
}

func parse(content string) (*Table, error) {
	return Parse("file", strings.NewReader(content), int64(len(content)), Options{IsHeader: func([]string) bool { return false }})
}

func TestArrays(t *testing.T) {
	little, big := binary.LittleEndian, binary.BigEndian
	byRows := []string{"1 2 3", "4 5 -6"}
	for _, c := range []struct {
		file string
		want []string
	}{
		{arrayFile("'<f8'", "False", "(2, 3)", little, []float64{1, 2, 3, 4, 5, -6}), byRows},
		{arrayFile("'>f4'", "True", "(2L, 3L)", big, []float32{1, 4, 2, 5, 3, -6}), byRows},
		{arrayFile("'<i2'", "False", "(2, 1, 3)", little, []int16{1, 2, 3, 4, 5, -6}), byRows},
		{arrayFile("'|u1'", "False", "(2,)", little, []uint8{1, 200}), []string{"1", "200"}},
		{
			arrayFile("'<i8'", "True", "(2, 3, 3)", little, []int64{1, -1, 4, -4, 7, -7, 2, -2, 5, -5, 8, -8, 3, -3, 6, -6, 9, -9}),
			[]string{"1 2 3 4 5 6 7 8 9", "-1 -2 -3 -4 -5 -6 -7 -8 -9"},
		},
	} {
		table, err := parse(c.file)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, row := range table.Head {
			got = append(got, strings.Join(row, " "))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%.70q gives %q", c.file, got)
		}
	}
}

func TestUnusableArrays(t *testing.T) {
	file := func(dtype, shape string) string {
		return arrayFile(dtype, "False", shape, binary.LittleEndian, make([]float64, 8))
	}
	for content, want := range map[string]string{
		file("'|O'", "(8,)"):                          "a.astype(float)",
		file("[('x', '<f8')]", "(8,)"):                "a.astype(float)",
		file("'<f8'", "(2, 2, 2)"):                    "reshape",
		file("'<f8'", "()"):                           "it should be",
		file("'<f8'", "(-8,)"):                        "damaged",
		file("'<f8'", "(4,)"):                         "several arrays",
		file("'<f8'", "(1, 99999999999999999999999)"): "limit",
		npyMagic + "\x02\x00\xff\xff\xff\xff":         "damaged",
		npyMagic:                                      "damaged",
	} {
		if _, err := parse(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.70q: got %v, want %q", content, err, want)
		}
	}
}

func TestWordsAreNotNumbers(t *testing.T) {
	for _, cell := range []string{"", "-", ".", "N", "e1", "S12", "inf", "1e999", "0x10", "1_0", "1.234,5", "1 2", "12-", "(12)", "2018-12-06", "12:", "1:2:3:4", "1.5:30", "12 30", "12:-5", "2020 06 10"} {
		if IsNumber(cell) {
			t.Errorf("%q passes for a number", cell)
		}
	}
}

// FuzzNumber holds the fast path against strconv.
func FuzzNumber(f *testing.F) {
	for _, cell := range []string{"0", "-12.5", "0.123456789012345", "9007199254740993", "1e-3", "NaN", "12,5°S", "W 3"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		got, hemisphere, ok := ParseNumber(cell)
		want, err := strconv.ParseFloat(cell, 64)
		if err != nil || math.IsInf(want, 0) || strings.ContainsAny(cell, "xX_") {
			return
		}
		if !ok || hemisphere != 0 || math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("%q gives %v, %q, %v", cell, got, hemisphere, ok)
		}
	})
}
