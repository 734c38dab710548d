package datasets

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var clean = "latitude,longitude\n" + rows("%[1]g,%[2]g")

func commas(text string) string { return strings.ReplaceAll(text, ".", ",") }

// respellings are files that must all give the points of clean.
var respellings = []struct {
	name, text string
	source     Source
	skipped    int
}{
	{name: "no header", text: rows("%[1]g,%[2]g")},
	{name: "no last line end", text: strings.TrimSpace(clean)},
	{name: "mark and CRLF", text: "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")},
	{name: "CR", text: strings.ReplaceAll(clean, "\n", "\r")},
	{name: "UTF-16", text: must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean))},
	{name: "semicolons", text: "sep=;\nLAT;LON\n" + commas(rows("%[1]g;%[2]g"))},
	{name: "semicolons, no header", text: commas(rows("%[1]g;%[2]g"))},
	{name: "quoted decimal commas", text: commas(rows(`"%[1]g","%[2]g"`))},
	{name: "spaces and decimal commas", text: commas(rows("%[1]g %[2]g"))},
	{name: "tabs", text: "note\tLat (°N)\tLong_deg\n" + rows("\t%[1]g\t%[2]g")},
	{name: "bars", text: "#EventID|Latitude|Longitude\n" + rows("ev%[3]d|%[1]g|%[2]g")},
	{name: "aligned", text: rows("  %10.4[1]f %12.4[2]f  # checked")},
	{name: "ragged ends", text: "lat,lon,note\n-80.25,-170.125,first,\n" + strings.Replace(strings.SplitN(rows("%[1]g,%[2]g,x"), "\n", 2)[1], ",x", "", 3)},
	{name: "padded", text: " lat , lon \n" + rows(" %[1]g , %[2]g ,")},
	{name: "exponents", text: strings.ReplaceAll(rows("%+[1]e,%[2]E"), "E", "D")},
	{name: "typographic minus", text: strings.ReplaceAll(clean, "-", "−")},
	{name: "hemispheres", text: rows("%[4]g%[5]s,%[6]g° %[7]s")},
	{name: "hemispheres in front", text: strings.ToLower(rows("%[5]s%[4]g,%[7]s %[6]g"))},
	{name: "hemispheres in columns", text: rows("%[4]g %[5]s %[6]g %[7]s")},
	{name: "degrees and minutes", text: strings.NewReplacer(".25", "°15'", ".75", "°45′", ".125", `°07'30"`, ".875", "°52'30.0''").Replace(rows("%[4]g%[5]s,%[6]g %[7]s"))},
	{name: "colons", text: strings.NewReplacer(".25", ":15", ".75", ":45:00", ".125", ":07:30", ".875", ":52,5").Replace(rows("%+[1]g;%[2]g"))},
	{name: "minutes after spaces", text: "lat,lon\n" + strings.NewReplacer(".25", " 15 00", ".75", " 45 00", ".125", " 07 30", ".875", " 52 30").Replace(rows("%+[1]g,%+[2]g"))},
	{name: "another table above", text: "1,2,3\n4.5,6.5\n" + clean, source: Source{FirstLine: 3}},
	{name: "placeholders", text: clean + "0,0\n0.0,-0\n", source: Source{MissingPoints: [][]float64{{0, 0}}}, skipped: 2},
	{name: "0 to 360", text: rows("%[1]g,%[8]g")},
	{name: "longitude first", text: "lon,lat\n" + rows("%[2]g,%[1]g")},
	{name: "titles", text: "\ufeffCatalogue 4.9,,\r\nRows:,24,\n,,\n\nid,Latitude,Longitude\n" + rows("%[3]d,%[1]g,%[2]g")},
	{name: "title, no header", text: "Survey of 2020, part 3\n24\n" + rows("%[1]g %[2]g")},
	{name: "title with the names", text: "The lat and lon of sites\nlat (deg) lon (deg)\n" + rows("%[1]g %[2]g")},
	{name: "units in a comment", text: "# lon [deg] lat [deg]\n" + rows("%[2]g %[1]g")},
	{name: "units", text: "latitude,longitude\ndegrees_north,degrees_east\n" + rows("%[1]g,%[2]g")},
	{name: "empty rows", text: "lat,lon\n" + rows("%[1]g,%[2]g\n,\n   \n")},
	{name: "joined files", text: "lat,lon\n" + rows("%[1]g,%[2]g\nlat,lon")},
	{name: "pandas", text: ",0,1\n" + rows("%[3]d,%[1]g,%[2]g")},
	{name: "pandas, no index", text: "0,1\n" + rows("%[1]g,%[2]g")},
	{name: "plot commands", text: strings.Repeat("# a \"remark\n@ view 0.2, 0.2\n", 300) + rows("%[1]g  %[2]g  VAL-%[3]d") + "&\n"},
	{name: "words at the end", text: "lat lon place\n-80.25 -170.125 Here\n" + strings.SplitN(rows("%[1]g %[2]g Far off, 3 km"), "\n", 2)[1]},
	{name: "empty cells left out", text: "lat\tlon\tdepth\n" + rows("%[1]g\t%[2]g")},
	{
		name:   "quotes",
		text:   "place,A,B\n" + rows("\"9 km N of X, \"\"Y\"\"\nsecond; line\",%[1]g,%[2]g"),
		source: Source{Columns: names("a", "b")},
	},
	{
		name:   "names in a comment",
		text:   "# made in 2020\n# columns: t, north, east\n" + rows("%[3]d %[1]g %[2]g"),
		source: Source{Columns: names("North", "East")},
	},
	{name: "positions", text: "a,b,c\n" + rows("%[2]g,%[3]d,%[1]g"), source: Source{Columns: Positions(3, 1)}},
	{name: "no position", text: "id\tlat\tlon\n\"[\"\"x >= 1\"\"]\"\t\t\n" + rows("%[3]d\t%[1]g\t%[2]g") + "7\tNaN\t3\n", skipped: 2},
	{name: "commented out", text: clean + "#12.5,45.5\n# a remark\n", skipped: 1},
	{name: "commented out first", text: "#12.5 45.5\n" + rows("%[1]g %[2]g"), skipped: 1},
	{name: "markers", text: clean + "999.0,1\n2,N/A\n", source: Source{Missing: []string{"999", "n/a"}}, skipped: 2},
}

func TestRespelledFilesGiveTheSamePoints(t *testing.T) {
	want := must(readFile(Source{File: save(t, "clean.csv", clean), Coords: "latlon"}))
	for i := range sites {
		lat, lon := site(i)
		lat, lon = lat*math.Pi/180, lon*math.Pi/180
		wantNear(t, want.Points[3*i:3*i+3], []float64{math.Cos(lat) * math.Cos(lon), math.Cos(lat) * math.Sin(lon), math.Sin(lat)}, 1e-15)
	}
	for _, c := range respellings {
		t.Run(c.name, func(t *testing.T) {
			c.source.File, c.source.Coords = save(t, "mine.txt", c.text), "latlon"
			got, err := readFile(c.source)
			if err != nil {
				t.Fatal(err)
			}
			wantNear(t, got.Points, want.Points, 1e-14)
			if got.Hash != want.Hash || got.Skipped != c.skipped || len(got.Notes) != min(c.skipped, 1) {
				t.Errorf("hash %s, want %s; skipped %d, want %d; notes %q", got.Hash, want.Hash, got.Skipped, c.skipped, got.Notes)
			}
		})
	}
}

func TestRoundedRotations(t *testing.T) {
	want := must(builtIn("line", Options{})).Points[:9*sites]
	for _, c := range []*coords{&matrix, &rotationVector, &quaternionXYZW, &quaternionWXYZ} {
		t.Run(c.name, func(t *testing.T) {
			text, row := "", make([]float64, len(c.roles))
			for x := range slices.Chunk(want, 9) {
				c.encode(row, x)
				text += strings.Trim(fmt.Sprintf("%.2f", row), "[]") + "\n"
			}
			got := must(readFile(Source{File: save(t, "poses.txt", text), Coords: c.name}))
			wantNear(t, got.Points, want, 0.02) // a few times the rounding
			nearest := make([]float64, 9)
			for x := range slices.Chunk(got.Points, 9) {
				so3.Nearest(nearest, x)
				wantNear(t, x, nearest, 1e-13)
			}
		})
	}
}

func TestRoundedMatrixGoesToTheNearestRotation(t *testing.T) {
	rounded := []float64{0.36, 0.48, -0.79, -0.8, 0.61, 0, 0.47, 0.64, 0.6}
	got, want := make([]float64, 9), make([]float64, 9)
	if bad := nearestRotation(got, rounded); bad != nil {
		t.Fatal(bad.reason)
	}
	so3.Nearest(want, rounded)
	wantNear(t, got, want, 1e-13)
}

func TestQuarterTurnInEveryCoords(t *testing.T) {
	for coords, row := range map[string]string{
		"matrix":          "0 -1 0 1 0 0 0 0 1",
		"rotation-vector": "0 0 1.5707963268",
		"quaternion-xyzw": "0 0 0.707 0.707",
		"quaternion-wxyz": "-0.707 0 0 -0.707",
	} {
		got := must(readSamples(save(t, "one.txt", row), so3, coords))
		wantNear(t, got.Points, []float64{0, -1, 0, 1, 0, 0, 0, 0, 1}, 1e-10)
	}
}

func TestColumnsAreFound(t *testing.T) {
	for _, c := range []struct {
		coords, text string
		want         []int
	}{
		{"quaternion-xyzw", "# timestamp tx ty tz qx qy qz qw\n" + rows("%[3]d 1 2 3 0 0.6 0 0.8"), []int{4, 5, 6, 7}},
		{"quaternion-xyzw", "x,y,z,q_w,q_x,q_y,q_z\n" + rows("%[3]d,2,3,0,0.6,0,0.8"), []int{4, 5, 6, 3}},
		{"degrees", "frame,Phi,Psi\n" + rows("%[3]d,%[1]g,%[2]g"), []int{1, 2}},
		{"degrees", "chi10,chi2,psi,phi\n" + rows("%[1]g,%[2]g,%[1]g,%[2]g"), []int{0, 1, 2, 3}},
		{"latlon", "time,site_lon,site_lat\n" + rows("12:%02[3]d,%[2]g,%[1]g"), []int{2, 1}},
		{"latlon", rows("12:%02[3]d:00 %[1]g %[2]g"), []int{1, 2}},
		{"euler-zyx", "roll,pitch,yaw\n" + rows("%[2]g,%[1]g,%[8]g"), []int{2, 1, 0}},
		{"radec-degrees", "DEJ2000;RAJ2000;mag\n" + rows("%[1]g;%[8]g;5"), []int{1, 0}},
		{"degrees", rows("%[1]g %[2]g %[8]g ALA"), []int{0, 1, 2}},
		{"degrees", "heading\n" + commas(rows("%[2]g")), []int{0}},
		{"unit-vector", "id,x,y,z\n" + rows("%[3]d,0,0.6,0.8"), []int{1, 2, 3}},
	} {
		got := must(readFile(Source{File: save(t, "mine.txt", c.text), Coords: c.coords})).format.Layout.Columns
		if !slices.Equal(got, c.want) {
			t.Errorf("%.40q: columns %v, want %v", c.text, got, c.want)
		}
	}
}

func TestLabels(t *testing.T) {
	read := func(text string) *Dataset {
		return must(readFile(Source{File: save(t, "mine.csv", "lat,lon,kind\n"+text), Coords: "latlon", Label: Column{Name: "Kind"}}))
	}
	d := read(rows("%[1]g,%[2]g,caf\u00e9") + "1,2,10\n3,4, cafe\u0301\n5,6,2.0\n7,8,2\n9,10,\n")
	if !slices.Equal(d.Classes, []string{"10", "2", "café"}) || !slices.Equal(d.Labels[sites-1:], []int{2, 0, 2, 1, 1}) || d.Skipped != 1 {
		t.Errorf("classes %q, labels %v, skipped %d", d.Classes, d.Labels, d.Skipped)
	}
	if d := read(rows("%[1]g,%[2]g,%[3]d")); d.Classes[2] != "2" || d.Classes[10] != "10" {
		t.Errorf("numbered classes are in the order %q", d.Classes)
	}
	base := rows("%[1]g,%[2]g,a")
	if read(base+"1,2,a\n3,4,b\n").Hash == read(base+"1,2,b\n3,4,a\n").Hash {
		t.Error("the hash ignores labels")
	}
}

func TestHashSeesPointsAndTheirOrder(t *testing.T) {
	seen := map[string]bool{}
	for _, end := range []string{"1,2\n3,4\n", "3,4\n1,2\n", "1,2\n3,4.001\n", "1,2\n"} {
		seen[must(readFile(Source{File: save(t, "mine.csv", clean+end), Coords: "latlon"})).Hash] = true
	}
	if len(seen) != 4 {
		t.Errorf("four datasets have %d hashes", len(seen))
	}
}

func TestTwinsAreNoted(t *testing.T) {
	d := must(readFile(Source{File: save(t, "mine.csv", clean+rows("%[1]g,%[8]g")), Coords: "latlon"}))
	want := "mine has 24 distinct points in 48 rows, so about 80% of its test points have a twin in training."
	if !slices.Equal(d.Notes, []string{want}) {
		t.Errorf("notes %q", d.Notes)
	}
}
