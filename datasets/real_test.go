package datasets

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func folder(t *testing.T, variable string) string {
	dir := os.Getenv(variable)
	if dir == "" {
		t.Skipf("set %s to a folder of the real files, which are not ours to ship", variable)
	}
	return dir
}

func TestPublishedFiles(t *testing.T) {
	o := Options{Dir: folder(t, "BENCH_DATA")}
	for name, count := range map[string]int{"volcano": 827, "earthquake": 6120, "flood": 4875, "fire": 12809, "rna": 9478} {
		d := must(builtIn(name, o))
		notes := strings.Join(d.Notes, " ")
		if d.Count(d.Part) != count || strings.Contains(notes, "edition") || name == "volcano" && !strings.Contains(notes, "267 distinct") {
			t.Errorf("%s has %d points and notes %q", name, d.Count(d.Part), d.Notes)
		}
	}
	total := 0
	for _, name := range []string{"general", "glycine", "proline", "prepro"} {
		d := must(builtIn(name, o))
		total += d.Count(d.Part)
	}
	if lines := strings.Count(string(must(os.ReadFile(proteinFile.local(o)))), "\n"); total != lines {
		t.Errorf("the protein classes hold %d of %d rows", total, lines)
	}
}

func TestFilesAsDownloaded(t *testing.T) {
	dir := folder(t, "BENCH_WILD")
	ambient := func(d *Dataset) []float64 { return mean(d, itself) }
	for _, c := range []struct {
		file, coords   string
		count, skipped int
		statistic      func(*Dataset) []float64
		want           []float64
	}{
		{"usgs_4.5_year.csv", "latlon", 7304, 0, ambient, []float64{-0.33648, 0.21732, -0.00804}},
		{"GVP_Volcano_List_Holocene.csv", "latlon", 1422, 0, ambient, []float64{-0.15410, 0.03189, 0.22371}},
		{"ncei_volcano-events.tsv", "latlon", 442, 1, ambient, []float64{-0.24994, 0.33560, 0.21739}},
		{"gromacs_rama.xvg", "degrees", 10368, 0, func(d *Dataset) []float64 { return mean(d, math.Cos) }, []float64{-0.26751, -0.26708}},
		{"tum_fr2_desk_groundtruth.txt", "quaternion-xyzw", 20957, 0, ambient, []float64{-0.15175, -0.13796, 0.22119}},
	} {
		t.Run(c.file, func(t *testing.T) {
			d := must(readFile(Source{File: filepath.Join(dir, c.file), Coords: c.coords}))
			if d.Count(d.Part) != c.count || d.Skipped != c.skipped {
				t.Errorf("%d points and %d skipped", d.Count(d.Part), d.Skipped)
			}
			if kind := d.SplitKind(false); (kind == byBlocks) != strings.HasPrefix(c.file, "tum") {
				t.Errorf("the split is %q", kind)
			}
			wantNear(t, c.statistic(d)[:len(c.want)], c.want, 0.5e-5)
		})
	}
}

// The Earth files repeat many points, and heap on whole degrees. None of that is a placeholder.
func TestPublishedFilesReadAsTheUsersOwn(t *testing.T) {
	o := Options{Dir: folder(t, "BENCH_DATA")}
	for name, file := range map[string]*published{"volcano": volcanoFile, "earthquake": earthquakeFile, "flood": floodFile, "fire": fireFile, "rna": rnaFile} {
		source := file.source
		source.File = file.local(o)
		if d := must(readFile(source)); d.Hash != must(builtIn(name, o)).Hash || !d.isRandom() {
			t.Errorf("%s is read or split in another way", name)
		}
	}
	must(readFile(Source{File: proteinFile.local(o), Coords: "degrees"}))
}

func TestPeptidesOfTheRealFile(t *testing.T) {
	o := Options{Dir: folder(t, "BENCH_DATA")}
	if rows := strings.Count(string(must(os.ReadFile(proteinFile.local(o)))), "\n"); rows != 108_420 {
		t.Skipf("the counts are known for the edition of 108,420 rows, and this has %d", rows)
	}
	for name, count := range map[string]int{"peptide-8": 103_435, "peptide-16": 98_014} {
		if d := must(builtIn(name, o)); d.Count(d.Part) != count || slices.Max(d.Groups)+1 < 490 {
			t.Errorf("%s has %d points from %d entries", name, d.Count(d.Part), slices.Max(d.Groups)+1)
		}
	}
}
