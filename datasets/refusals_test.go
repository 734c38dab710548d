package datasets

import (
	"os"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/datasets/table"
	"github.com/rmfbench/rmfbench/geometry"
)

func TestNothingIsMisreadInSilence(t *testing.T) {
	latlon, angles := Source{Coords: "latlon"}, Source{Coords: "degrees"}
	labelled := Source{Coords: "latlon", Label: Column{Position: 3}}
	rotation := strings.Repeat("1 0 0 0 1 0 0 0 1\n", sites)
	for _, c := range []struct {
		text   string
		source Source
		want   string
	}{
		{clean + "90.5,0\n", latlon, `line 26, column 1 ("latitude"): latitude 90.5 is past 90°`},
		{clean + "1,999\n", latlon, `line 26, column 2 ("longitude"): longitude 999 is past a full turn; if it marks an absent value, declare it, as in missing = ["999"]`},
		{clean + "1,about 2\n", latlon, `line 26, column 2 ("longitude"): "about 2" is not a number`},
		{clean + "1,inf\n", latlon, `"inf" is not a number`},
		{clean + "#N/A,2\n", latlon, `line 26, column 1 ("latitude"): "#N/A" is not a number`},
		{clean + "12.5E,3N\n", latlon, `line 26, column 1 ("latitude"): "12.5E" is not a latitude`},
		{clean + "-12.5S,3E\n", latlon, "both a minus sign and the hemisphere S"},
		{clean + "12,5,45,5\n", latlon, "line 26, column 3: this row has 4 cells and the table has 2 columns"},
		{clean + "12.5", latlon, `line 26, column 2 ("longitude"): this row has 1 cell`},
		{clean + "\"1,2\n3,4\n", latlon, `line 26, column 1 ("latitude"): a quote opens here`},
		{"1.5,2.5\n" + clean, latlon, `line 2, column 1: "latitude" is not a number`},
		{"id,lat,lon\n" + rows("%[3]d,%[1]g,%[2]g") + "Mean,0.25,-9.125\n", latlon, `line 26, column 1 ("id"): "Mean" starts a summary`},
		{"about 1,2\n" + rows("%[1]g,%[2]g"), latlon, `line 1, column 1: "about 1" is not a number`},
		{"place,lat,lon\n\"a\nb\",1,2\nc,91,2\n", latlon, "line 4, column 2"},
		{"place,depth,lat,lon\n" + rows("x,1,%[1]g,%[2]g") + "x, y,1,2,3\n", latlon, "line 26, column 5: this row has 5 cells"},
		{"lat lon depth\n" + rows("%[1]g %[2]g 5") + "10 5\n", latlon, "this row has 2 cells and the table has 3 columns"},
		{"lat lon place\n" + rows(`"%[3]d" %[1]g %[2]g "x"`), latlon, "line 2, column 4: this row has 4 cells"},
		{"x,y\n" + rows("%[1]g,%[1]g"), latlon, `cannot tell which of columns 1 ("x"), 2 ("y") are the coordinates of coords "latlon"; list them as columns, by name or position, in the order latitude, longitude`},
		{strings.Repeat(strings.Repeat("10.5 ", 30)+"\n", 2), latlon, "transpose it"},
		{"lat,lon (W)\n" + rows("%[1]g,%[2]g"), latlon, "cannot tell"},
		{"lat,lon,lat,lon\n" + rows("%[1]g,%[2]g,1,2"), latlon, "cannot tell"},
		{rows("%[3]d.5 %[1]g %[2]g"), angles, "as in columns = [2, 3]"},
		{rows("%[1]g %[2]g 1") + "1 2 0\n", angles, "as in columns = [1, 2]"},
		{"phi,psi,energy\n" + rows("%[1]g,%[2]g,%[4]g"), angles, "as in columns = [1, 2]"},
		{"site_lon,site_lat\n" + rows("%[1]g,%[1]g"), Source{Coords: "latlon", Columns: Positions(1, 2)}, "write columns = [2, 1]"},
		{"y,x,lat_err,lon_err\n" + rows("%[1]g,%[2]g,9,8"), latlon, "cannot tell"},
		{"roll,pitch,yaw\n" + rows("0.%[3]d,0.1,0.2"), Source{Coords: "rotation-vector"}, `write coords = "euler-zyx"`},
		{"phi_deg\n" + rows("0.%[3]d"), Source{Coords: "radians", Columns: Positions(1)}, `write coords = "degrees"`},
		{"when\n" + rows("8:%02[3]d PM"), Source{Coords: "degrees", Columns: Positions(1), Period: 24}, "on a 24-hour clock"},
		{"id,when\n" + rows("%[3]d,8:%02[3]d PM"), Source{Coords: "degrees", Columns: names("when")}, "nor are the cells below it"},
		{rows("%[1]g,%[2]g") + strings.Repeat("0,12.5\n0,13.5\n", 4), angles, `missing = ["0"]`},
		{rows("%[1]g,%[2]g") + "1,999\n1,360\n", Source{Coords: "degrees", Missing: []string{"999"}}, `missing = ["999", "360"]; if it is real, write missing_points = []`},
		{rows("%[8]g") + "-1\n", angles, `missing = ["-1"]`},
		{rows("%[2]g") + "-9999\n", Source{Coords: "euclidean"}, `missing = ["-9999"]`},
		{rows("%[2]g") + "9.97e36\n", Source{Coords: "euclidean"}, `missing = ["9.97e+36"]`},
		{rows("%[8]g\t987\n%[8]g\t1,234"), Source{Coords: "euclidean"}, "may group thousands"},
		{"0 0 0 1\n0 0 0 0\n", Source{Coords: "quaternion-xyzw"}, "missing_points = [[0, 0, 0, 0]]"},
		{"0.5 0.1\n0.8 -0.6\n0.1 0.2\n", Source{Coords: "poincare"}, "line 2, columns 1, 2: this point is 1 from the centre"},
		{clean + "12:75,2\n", latlon, `"12:75" is not a number`},
		{"lon,lat\n" + rows("%[1]g,%[1]g"), Source{Coords: "latlon", Columns: Positions(1, 2)}, "write columns = [2, 1]"},
		{"qw qx qy qz\n1 0 0 0\n", Source{Coords: "quaternion-xyzw", Columns: Positions(1, 2, 3, 4)}, `write coords = "quaternion-wxyz"`},
		{clean, Source{Coords: "latlon", Columns: names("latitud", "longitude")}, `unknown column "latitud"; the nearest is "latitude"`},
		{rows("%[1]g,%[2]g"), Source{Coords: "latlon", Columns: names("lat", "lon")}, "give the column's position"},
		{clean, Source{Coords: "latlon", Columns: Positions(1, 3)}, "there is no column 3"},
		{clean, Source{Coords: "latlon", Columns: Positions(1, 1)}, "asked for twice"},
		{clean, Source{Coords: "matrix", Columns: Positions(1, 2)}, "takes 9 columns, not 2"},
		{clean, Source{Coords: "radians", Columns: Positions(1, 2)}, `line 2, column 1 ("latitude"): -80.25 radians is past a full turn; wrap the angles, or if they are degrees write coords = "degrees"`},
		{rows("%[1]g %[2]g") + "999 1.5\n", angles, "line 25, column 1: 999 is past a full turn"},
		{rows("%[4]g%[5]s %[2]g"), angles, "only coords \"latlon\" has hemispheres"},
		{strings.Repeat("3.1 -2.5\n-1.2 0.5\n", sites), angles, "look like radians"},
		{strings.Repeat("1.1 -2.5\n", sites), latlon, "look like radians"},
		{rotation + "1 0 0 0 1 0 0 0 -1\n", Source{Coords: "matrix"}, "line 25, columns 1, 2, 3, 4, 5, 6, 7, 8, 9: this matrix is a reflection"},
		{rotation + "1 0 0 0.2 1 0 0 0 1\n", Source{Coords: "matrix"}, "line 25, columns 1, 2, 3, 4, 5, 6, 7, 8, 9: this matrix is not a rotation"},
		{"x y z\n0 0 1\n0 3 4\n", Source{Coords: "unit-vector"}, `line 3, columns 1 ("x"), 2 ("y"), 3 ("z"): this vector has length 5`},
		{"0 0 0 0\n", Source{Coords: "quaternion-wxyz"}, "line 1, columns 1, 2, 3, 4: this quaternion has length 0"},
		{"0 0 90\n", Source{Coords: "rotation-vector"}, "it should be the angle in radians"},
		{"lat,lon\n10,20\n,3\n", latlon, "too few to split; a dataset needs 20"},
		{rows("%[1]g,%[2]g,ash") + "1,2,Ash\n", labelled, `line 25, column 3: the label "Ash" differs from "ash" only in letter case`},
		{rows("%[1]g,%[2]g,caf\xe9"), labelled, "save the file as UTF-8"},
		{rows("%[1]g,%[2]g,\x1b[32mash"), labelled, "printable"},
		{"", latlon, "no rows of numbers"},
		{"<html><body>Not found</body></html>\n", latlon, "no rows of numbers"},
		{"PK\x03\x04\x14\x00\x00\x00", latlon, "save or unpack it as CSV"},
		{strings.Repeat("1.5 ", MaxCoordinates+1) + "\n" + strings.Repeat("0.5 ", MaxCoordinates+1), angles, "limit of 1024"},
		{strings.Repeat("1,", table.MaxColumns+1), angles, "limit of 16384 columns"},
		{clean + strings.Repeat("\n", table.MaxRows+1000), latlon, "limit of 10000000 rows"},
		{string(table.ArrayHeader(1<<30, 2)), latlon, "limit of 10000000 rows"},
		{string(table.ArrayHeader(100, 2)) + "12345678", latlon, "takes 1600 bytes but there are 8"},
	} {
		t.Run(c.want, func(t *testing.T) {
			c.source.File = save(t, "mine.txt", c.text)
			_, err := readFile(c.source)
			wantInput(t, err, c.source.File, c.want)
		})
	}
}

func TestUnusableSources(t *testing.T) {
	_, err := readFile(Source{File: "absent.csv", Coords: "latlon"})
	wantInput(t, err, "cannot read absent.csv")
	_, err = readFile(Source{File: t.TempDir(), Coords: "latlon"})
	wantInput(t, err, "cannot read")
	_, err = readFile(Source{File: "absent.csv", Coords: "latlong"})
	wantInput(t, err, `the nearest is "latlon"`)

	if _, err := os.Stat("/dev/zero"); err == nil {
		_, err = readFile(Source{File: "/dev/zero", Coords: "latlon"})
		wantInput(t, err, "neither text nor")
	}

	huge := save(t, "huge.csv", clean)
	if err := os.Truncate(huge, table.MaxBytes+1); err != nil {
		t.Skip("this file system has no sparse files:", err)
	}
	_, err = readFile(Source{File: huge, Coords: "latlon"})
	wantInput(t, err, "larger than the limit of")
}

func TestSamplesMustAllBePoints(t *testing.T) {
	sphere := geometry.NewSphere(3)
	for text, want := range map[string]string{
		"10,20\nnan,nan\n":    `line 2, column 1: "nan" is not a finite number`,
		"10,20\n30,\n":        "line 2, column 2",
		"0,0.6,0.8\n1,0,0\n":  "a point has the 2 coordinates of coords \"latlon\"",
		"x1,x2,x3\n0,0.6,0.8": "say which coords",
	} {
		_, err := readSamples(save(t, "samples.csv", text), sphere, "latlon")
		wantInput(t, err, want)
	}
	_, err := readSamples("samples.csv", sphere, "degrees")
	wantInput(t, err, "choose from ambient, latlon, unit-vector")
}
