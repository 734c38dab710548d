package datasets

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/rmfbench/rmfbench/geometry"
)

// stored is a format after its trip through a store.
func stored(d *Dataset, f Format) Format {
	m := must(geometry.BuiltIn().New(d.Manifold.Name(), d.Manifold.Ambient()))
	return must(ParseFormat(m, f.String(), d.Coords))
}

func cellsOf(text string) (header string, numbers []float64) {
	header, text, _ = strings.Cut(text, "\n")
	for _, cell := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		numbers = append(numbers, must(strconv.ParseFloat(cell, 64)))
	}
	return header, numbers
}

func TestExportsKeepNamesOrderAndUnits(t *testing.T) {
	for _, source := range []Source{
		{File: "testdata/order.csv", Coords: "degrees", Columns: Positions(1, 2, 3)},
		{File: "testdata/order.csv", Coords: "euler-zxz"},
		{File: save(t, "a.csv", "psi,phi\n"+rows("%[1]g,%[2]g")), Coords: "degrees"},
		{File: save(t, "a.csv", "\"Lat (°N)\",lon\n"+rows("%[1]g,%[8]g")), Coords: "latlon"},
		{File: save(t, "a.csv", "ra,dec\n"+rows("%[3]d.5,%[1]g")), Coords: "radec-hours"},
		{File: save(t, "a.csv", "u,v\n"+rows("0.%[3]d,-0.2")), Coords: "poincare", Columns: Positions(1, 2)},
		{File: save(t, "a.csv", "hour,dir,height,'=1+1\n"+rows("%[3]d.5,%[2]g,%[8]g,%[1]ge-12")), Parts: []Piece{
			{"degrees", Positions(1), 24}, {"degrees", Positions(2), 0}, {"euclidean", Positions(3, 4), 0},
		}},
	} {
		d := must(readFile(source))
		part, f, err := d.Export("all", DefaultSplitSeed, nil)
		f = stored(d, must(f, err))
		text := csvOf(f, part, nil)
		gotHeader, got := cellsOf(text)
		header, want := cellsOf(string(must(os.ReadFile(source.File))))
		if gotHeader != strings.Replace(header, "'", "''", 1) {
			t.Errorf("%s is written as %s", header, gotHeader)
		}
		wantNear(t, got, want, 1e-10)
		wantNear(t, must(f.ReadSamples(t.Context(), save(t, "b.csv", text))), part.Points, 1e-10)
		if f.Factors[0].Sky() != (source.Coords == "radec-hours") {
			t.Errorf("%s is on the sky: %v", header, f.Factors[0].Sky())
		}
	}
}

func TestEuclideanValuesAreWrittenAsTheyWereRead(t *testing.T) {
	text := "east,up\n" + rows("%[2]g,0.%[3]d357")
	d := must(readFile(Source{File: save(t, "a.csv", text), Coords: "euclidean", Columns: Positions(1, 2)}))
	if part, f, _ := d.Export("all", DefaultSplitSeed, nil); csvOf(f, part, nil) != text {
		t.Errorf("got\n%s", csvOf(f, part, nil))
	}
}

func TestEuclideanFactorsAreStandardisedOnTraining(t *testing.T) {
	read := func(format string) Split {
		parts := []Piece{{Coords: "quaternion-xyzw", Columns: Positions(4, 5, 6, 7)}, {Coords: "euclidean", Columns: Positions(1, 2, 3)}}
		d := must(readFile(Source{File: save(t, "poses.txt", rows(format+" 7 0 0.6 0 0.8")), Parts: parts}))
		if d.Space() != "SO(3)×R³" {
			t.Errorf("the space is %s", d.Space())
		}
		return must(d.Deal(DefaultSplitSeed, nil))
	}
	metres, millimetres := read("%[1]g %[2]g"), read("%[1]ge3 %[2]ge3")
	var x []float64
	for point := range slices.Chunk(metres.Train.Points, 12) {
		x = append(x, point[9])
	}
	mean, deviation := stat.PopMeanStdDev(x, nil)
	wantNear(t, []float64{mean, deviation, metres.Train.Points[11]}, []float64{0, 1, 0}, 1e-14)
	wantNear(t, millimetres.Test.Points, metres.Test.Points, 1e-14)
	wantNear(t, []float64{metres.Format.LogJacobian() - millimetres.Format.LogJacobian()}, []float64{2 * math.Log(1000)}, 1e-12)
	if metres.Hash == millimetres.Hash {
		t.Error("the hash ignores the units, which the NLL depends on")
	}
	point := metres.Test.Points[:12]
	wantNear(t, must(metres.Format.In(Ambient)).Rows(point), point, 0)
	wantNear(t, must(metres.Format.In("matrix,euclidean")).Rows(point), metres.Format.Restored(point), 0)
	var out strings.Builder
	must(0, metres.Format.WriteDensities(&out, "csv", point, []float64{1}))
	header, row := cellsOf(out.String())
	if !strings.HasSuffix(header, "qw,x1,x2,x3,log_density") || row[6] != 7 || row[7] != 1+metres.Format.LogJacobian() {
		t.Errorf("got %s", &out)
	}
}

func TestFilesLikeTheDatasetsOwnAreRead(t *testing.T) {
	for _, source := range []Source{
		{File: "testdata/poses.star", Coords: "euler-zyz", Columns: Positions(2, 3, 4), FirstLine: 18},
		{File: "testdata/finds.csv", Coords: "latlon", MissingPoints: [][]float64{{0, 0}}},
		{File: "testdata/pose.csv", Coords: "quaternion-wxyz", Columns: Positions(2, 3, 4, 5)},
		{File: "testdata/visits.csv", Coords: "degrees", Columns: names("time"), Period: 24},
		{File: save(t, "a.txt", rows("%[1]g %[4]g")), Coords: "latlon", Columns: Positions(2, 1)},
		{File: save(t, "a.csv", "0,1\n"+rows("%[1]g,%[4]g")), Coords: "latlon", Columns: Positions(2, 1)},
	} {
		d := must(readFile(source))
		f := stored(d, d.format)
		for _, path := range []string{source.File, save(t, "b.csv", csvOf(f, d.Part, nil))} {
			points, _, err := f.ReadPoints(t.Context(), path)
			wantNear(t, must(points, err), d.Points, 1e-12)
		}
	}
}

func TestDamagedFormatsAreRefused(t *testing.T) {
	for _, factor := range []string{
		`"coords":"latlon","names":["a"],"ambient":3`, `"coords":"degrees","names":["a","b","c"],"ambient":3`,
		`"coords":"latlon","names":["a","b"],"ambient":3,"mean":[1],"scale":[1]`, `"ambient":4`, `"`,
	} {
		_, err := ParseFormat(geometry.NewSphere(3), `{"factors":[{`+factor+`}]}`, "latlon")
		wantInput(t, err, "damaged")
	}
	if f := must(ParseFormat(geometry.NewSphere(3), "", "latlon")); !slices.Equal(f.Names(), []string{"latitude", "longitude"}) {
		t.Errorf("a store with coords alone gives %v", f)
	}
}

// The middle angle's extremes leave only the sum or difference of the others determined.
func TestEulerAnglesAtGimbalLock(t *testing.T) {
	for _, c := range []*coords{&eulerZXZ, &eulerZYZ, &eulerZYX} {
		for _, middle := range []float64{0, 1e-7, 90, -90, 180} {
			want, got, row := make([]float64, 9), make([]float64, 9), []float64{40, middle, 110}
			c.decode(want, row)
			c.encode(row, want)
			c.decode(got, row)
			wantNear(t, got, want, 1e-12)
		}
	}
	// Rz(90°)·Ry(0)·Rx(90°)
	wantNear(t, must(readSamples(save(t, "a.txt", "90 0 90"), so3, "euler-zyx")).Points, []float64{0, 0, 1, 1, 0, 0, 0, 1, 0}, 1e-15)
}

func TestPeriodReadsRadians(t *testing.T) {
	text := ""
	for i := range sites {
		lat, lon := site(i)
		text += fmt.Sprintln(lat*degree, lon*degree)
	}
	source := Source{File: save(t, "a.txt", text), Coords: "latlon"}
	_, err := readFile(source)
	wantInput(t, err, "period = 6.283185307179586")
	source.Period = 6.283185307179586
	wantNear(t, must(readFile(source)).Points, must(readFile(Source{File: save(t, "b.csv", clean), Coords: "latlon"})).Points, 1e-14)
}
