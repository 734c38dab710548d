package datasets

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/rmfbench/rmfbench/datasets/table"
	"github.com/rmfbench/rmfbench/geometry"
)

func TestPeptidesAreConsecutiveResiduesOfOneChain(t *testing.T) {
	text := ""
	for entry := range 30 {
		// Ten residues, eight after a gap, and seven that go on counting in another chain.
		for _, n := range slices.Concat(interval(-2, 8), interval(9, 24)) {
			text += fmt.Sprintf("%dABC:Chain%c:ALA%d\t%d\t%d\tGeneral\n", entry, 'A'+rune(n/17), n, 10+n, 100+entry)
		}
	}
	d := must(builtIn("peptide-8", Options{Dir: filepath.Dir(save(t, "protein.tsv", text))}))
	s := must(d.Deal(DefaultSplitSeed, nil))
	if d.Count(d.Part) != 30*4 || d.Count(s.Test) != 3*4 || s.Kind != byGroups || s.Format.Names()[2] != "phi2" {
		t.Fatalf("%d points, split by %q, with names %q", d.Count(d.Part), s.Kind, s.Format.Names())
	}
	wantNear(t, s.Format.Rows(d.Points[3*16 : 4*16])[:4], []float64{19, 100, 20, 100}, 0)
	for x := range slices.Chunk(s.Test.Points, 16) {
		if slices.Contains(s.Train.Points, x[1]) {
			t.Fatal("an entry is in both the training and the test set")
		}
	}
}

// The mean of 1/p over the points is the volume of the support, whatever the density's shape.
func TestCheckerboardsHaveTheirDensities(t *testing.T) {
	const cells = 400
	hyperbolicArea := 0.0
	for i := range cells * cells {
		if x, y := i%cells, i/cells; (4*x/cells+4*y/cells)%2 == 0 {
			r := 3 * math.Hypot((float64(x)+0.5)/cells-0.5, (float64(y)+0.5)/cells-0.5)
			hyperbolicArea += math.Sinh(r) / r * 9 / cells / cells
		}
	}
	for name, area := range map[string]float64{"checkerboard": 2 * math.Pi * math.Pi, "hyperbolic-checkerboard": hyperbolicArea} {
		d, sum := must(builtIn(name, Options{})), 0.0
		for x := range slices.Chunk(d.Points, d.Manifold.Ambient()) {
			sum += math.Exp(-d.LogDensity(x))
		}
		wantNear(t, []float64{sum / 100_000 / area}, []float64{1}, 0.003) // five standard errors
	}
	if light := []float64{2, 0.5}; !math.IsInf(checkerboard.LogDensity(light), -1) {
		t.Error("a light square has density")
	}
}

func TestHelixIsTheSameCurveInEveryDimension(t *testing.T) {
	d := must(builtIn("helix-9", Options{}))
	var svd mat.SVD
	svd.Factorize(mat.NewDense(100_000, 9, d.Points), mat.SVDNone)
	moments := svd.Values(nil)
	for i, v := range moments {
		moments[i] = v * v / 100_000
	}
	// The mean of sin² ½s is ½, and the other two axes share the rest. Noise moves each by under 0.002.
	wantNear(t, moments, []float64{0.5, 0.25, 0.25, 0, 0, 0, 0, 0, 0}, 0.006)
	wantInput(t, BuiltIn().Known("helix-513"), "helix-3 to helix-512")
}

func TestGraspsTouchTheMug(t *testing.T) {
	onRim := 0
	for pose := range slices.Chunk(must(builtIn("grasps", Options{})).Points, 12) {
		tip := r3.Add(vector(pose[9:]), r3.Scale(fingerLength, r3.Vec{X: pose[2], Y: pose[5], Z: pose[8]}))
		rim := math.Hypot(math.Hypot(tip.X, tip.Y)-mugRadius, tip.Z-mugHeight)
		handle := math.Hypot(math.Hypot(tip.X-mugRadius, tip.Z-mugHeight/2)-handleRadius, tip.Y)
		if !(min(rim, handle) < 0.012) { // six deviations
			t.Fatalf("the fingertips are at %v", tip)
		}
		if rim < handle {
			onRim++
		}
	}
	wantNear(t, []float64{float64(onRim)}, []float64{70_000}, 1000)
}

func TestLiuFilesAreDownloadedJoinedAndCut(t *testing.T) {
	array := func(points []float64) string {
		header := strings.NewReplacer("<f8", "<f4", "9), }   ", "3, 3), }").Replace(string(table.ArrayHeader(len(points)/9, 9)))
		content := []byte(header)
		for _, v := range points {
			content = binary.LittleEndian.AppendUint32(content, math.Float32bits(float32(v)))
		}
		return string(content)
	}
	all := uniform(so3, 50_000).Points
	content := map[string]string{"cone_train.npy": array(all[:9*45_000]), "cone_test.npy": array(all[9*45_000:])}
	emptyCache(t)
	serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(path.Dir(r.URL.Path), "9eeeb/rmf/data/raw") {
			fmt.Fprint(w, content[path.Base(r.URL.Path)])
		}
	})
	_, err := builtIn("liu-cone", Options{})
	wantInput(t, err, "another file", "cone_train.npy")

	ours := Registry{{Name: "ours", Manifold: so3, Recipe: liu("cone", blobID(content["cone_train.npy"]), blobID(content["cone_test.npy"]))}}
	d := must(ours.Open(t.Context(), "ours", nil, Options{}))
	fromTest := 0
	for x := range slices.Chunk(d.Points[:9*500], 9) {
		for y := range slices.Chunk(all[9*45_000:], 9) {
			if math.Abs(x[0]-y[0])+math.Abs(x[4]-y[4])+math.Abs(x[5]-y[5]) < 1e-6 {
				fromTest++
			}
		}
	}
	if d.Count(d.Part) != 40_000 || d.Notes != nil || fromTest < 25 || fromTest > 75 {
		t.Errorf("%d points, notes %q, and %d of the first 500 from the test file", d.Count(d.Part), d.Notes, fromTest)
	}
	if d := must(builtIn("liu-cone", Options{})); !strings.Contains(strings.Join(d.Notes, ""), "differs from the published edition") {
		t.Errorf("other files in the cache have the notes %q", d.Notes)
	}
}

// A ring stands for a manifold that this package has no coords for.
type ring struct{ geometry.Sphere }

func (ring) Name() string { return "ring" }

func TestAProgramAddsADataset(t *testing.T) {
	m := ring{geometry.NewSphere(2)}
	draw := func(dst []float64, rng *rand.Rand) { dst[0], dst[1] = math.Sincos(rng.NormFloat64()) }
	registry := append(BuiltIn(), Entry{Name: "arc", Manifold: m, Recipe: Generator{Count: 100, Draw: draw}})
	d := must(registry.Open(t.Context(), "arc", nil, Options{}))
	s := must(d.Deal(DefaultSplitSeed, nil))
	f := must(ParseFormat(m, s.Format.String(), d.Coords))
	wantNear(t, must(f.ReadSamples(t.Context(), save(t, "a.csv", csvOf(f, s.Test, nil)))), s.Test.Points, 1e-15)
	if d.Title != "arc" || d.Paper || BuiltIn().Known("arc") == nil {
		t.Errorf("got %q, and the built-in registry says %v", d.Title, BuiltIn().Known("arc"))
	}
}
