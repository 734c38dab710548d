package datasets_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// open reads a file through an experiment that has these lines in its dataset's table.
func open(t *testing.T, file string, lines []string) (*datasets.Dataset, error) {
	t.Helper()
	file, _ = filepath.Abs(file)
	path := filepath.Join(t.TempDir(), "e.toml")
	text := fmt.Sprintf("methods = [\"rmf\"]\n[dataset.d]\nfile = %q\n%s\n", file, strings.Join(lines, "\n"))
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	plan, err := experiments.BuiltIn().Load(path, nil)
	if err != nil {
		return nil, err
	}
	return plan.Datasets["d"].Open(t.Context(), "d")
}

var suggestion = regexp.MustCompile(`\w+ = ("[^"]*"|[\d.]+|\[[^;]*\])`)

// paste puts the lines that a message suggests first in the place of those with their keys.
func paste(lines []string, message string) []string {
	for clause := range strings.SplitSeq(message, "; ") {
		if found := suggestion.FindAllString(clause, -1); found != nil {
			return append(slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
				return slices.ContainsFunc(found, func(s string) bool { return strings.Fields(s)[0] == strings.Fields(line)[0] })
			}), found...)
		}
	}
	return lines
}

func TestSuggestedLinesGiveTheRightPoints(t *testing.T) {
	means := map[string][]float64{
		"finds.csv": {-0.11449, 0.25210, -0.85966}, "chain.csv": {0.41333, 0.76702}, "wind.csv": {-0.76716},
		"pose.csv": {0.82589, -0.50710, -0.00520}, "visits.csv": {0.63129}, "site.epw": {0.05523},
		"sky-hours.csv": {-0.01540, -0.22276, 0.01719}, "sky-sexagesimal.csv": {-0.11206, 0.04820, -0.18266},
		"grains.txt": {0.73997, -0.66126, 0.01492}, "grains-stage.txt": {0.73997, -0.66126, 0.01492},
		"poses.star": {-0.03248, 0.07516, 0.02678},
	}
	for _, c := range []struct {
		file, coords, columns, advice string
		count                         int
	}{
		{"finds.csv", "latlon", "", "missing_points = [[0, 0]]", 32},
		{"chain.csv", "degrees", "", `missing = ["360"]`, 32},
		{"wind.csv", "degrees", `"dir"`, `missing = ["0"]`, 32},
		{"pose.csv", "quaternion-xyzw", `"q_AB_w []", "q_AB_x []", "q_AB_y []", "q_AB_z []"`, `coords = "quaternion-wxyz"`, 40},
		{"pose.csv", "quaternion-xyzw", "2, 3, 4, 5", `coords = "quaternion-wxyz"`, 40},
		{"pose.csv", "quaternion-xyzw", "", "columns = [3, 4, 5, 2]", 40},
		{"sky-hours.csv", "latlon", `"dec", "ra"`, `coords = "radec-hours"`, 40},
		{"sky-hours.csv", "latlon", `"ra", "dec"`, `coords = "radec-hours"`, 40},
		{"sky-hours.csv", "latlon", "", `coords = "radec-hours"`, 40},
		{"sky-hours.csv", "radec-degrees", "", `coords = "radec-hours"`, 40},
		{"sky-sexagesimal.csv", "latlon", `"Dec", "RA"`, `coords = "radec-hours"`, 40},
		{"sky-sexagesimal.csv", "radec-degrees", "", `coords = "radec-hours"`, 40},
		{"visits.csv", "degrees", `"time"`, "period = 24", 40},
		{"visits.csv", "degrees", `"hour"`, "period = 24", 40},
		{"grains.txt", "degrees", "", `coords = "euler-zxz"`, 40},
		{"grains.txt", "radians", "", `coords = "euler-zxz"`, 40},
		{"grains.txt", "euler-zyx", "", `coords = "euler-zxz"`, 40},
		{"grains.txt", "euler-zxz", "2, 1, 3", "columns = [1, 2, 3]", 40},
		{"grains-stage.txt", "degrees", "", `coords = "euler-zxz"`, 40},
		{"poses.star", "euler-zyz", "2, 3, 4", "first_line = 18", 40},
		{"site.epw", "degrees", "6", "first_line = 4", 40},
	} {
		t.Run(c.file+" "+c.coords+" "+c.columns, func(t *testing.T) {
			file, lines := filepath.Join("testdata", c.file), []string{fmt.Sprintf("coords = %q", c.coords)}
			if c.columns != "" {
				lines = append(lines, "columns = ["+c.columns+"]")
			}
			_, err := open(t, file, lines)
			if !fault.IsInput(err) || !strings.Contains(err.Error(), c.advice) || !strings.Contains(err.Error(), c.file) {
				t.Fatalf("got %v, want a refusal with %s", err, c.advice)
			}
			t.Log(err)
			d, err := open(t, file, paste(lines, err.Error()))
			if err != nil || d.Count(d.Part) != c.count {
				t.Fatalf("after pasting: %v", err)
			}
			for i, want := range means[c.file] {
				got := 0.0
				for x := range slices.Chunk(d.Points, d.Manifold.Ambient()) {
					if d.Manifold.Name() == "torus" {
						got += math.Cos(x[i]) / float64(c.count)
					} else {
						got += x[i] / float64(c.count)
					}
				}
				if !(math.Abs(got-want) <= 0.5e-5) {
					t.Errorf("mean %d is %.5f, want %.5f", i, got, want)
				}
			}
		})
	}
}

func TestDoubtfulValuesCanBeDeclaredReal(t *testing.T) {
	for file, lines := range map[string][]string{
		"finds.csv":     {`coords = "latlon"`, "missing_points = []"},
		"chain.csv":     {`coords = "degrees"`, "missing = []"},
		"wind.csv":      {`coords = "degrees"`, `columns = ["dir"]`, `missing = ["999"]`, "missing_points = []"},
		"visits.csv":    {`coords = "degrees"`, `columns = ["hour"]`, "period = 360"},
		"sky-hours.csv": {`coords = "latlon"`, `columns = ["dec", "ra"]`, "period = 360"},
		"grains.txt":    {`coords = "degrees"`, "columns = [1, 2, 3]"},
	} {
		if d, err := open(t, filepath.Join("testdata", file), lines); err != nil || d.Count(d.Part) != 40 {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestKeysThatCannotHold(t *testing.T) {
	const part = "[[dataset.d.part]]\ncoords = \"degrees\"\n"
	for lines, want := range map[string]string{
		"coords = \"latlon\"\nsplit = \"groups\"":          "dataset.d.group: missing",
		"coords = \"latlon\"\nsplit = \"last\"\ngroup = 1": `it is for split = "groups"`,
		"coords = \"latlon\"\nmissing_points = [0, 0]":     "such as [[0, 0]]",
		"coords = \"latlon\"\nmissing_points = [[0]]":      "needs a number for each of columns 1",
		"coords = \"latlon\"\nfirst_line = 999":            "the file has 301 lines",
		"coords = \"radians\"\nperiod = 24":                "period is for coords in degrees",
		"coords = \"latlon\"\n" + part + "columns = [1]":   "belong in each part",
		part:                                     "part 1: columns: missing",
		part + "columns = [1]\nsplit = \"last\"": "move it above the first part",
		part + "columns = [1]\n" + part + "columns = [1, 2]": "asked for twice",
	} {
		if _, err := open(t, "testdata/town.csv", []string{lines}); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", lines, err, want)
		}
	}
}
