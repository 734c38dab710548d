package datasets

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/internal/stream"
)

// Rounding makes zeros, nines and both spellings of north, by chance.
func TestOrdinaryRoundedAnglesAreRead(t *testing.T) {
	rng := stream.New(0, "rounded angles")
	for trial := range 120 {
		n, decimals := []int{20, 60, 400, 3000}[trial%4], trial%3
		centre, spread, from := 360*float64(trial%5/2)*rng.Float64(), 8+100*rng.Float64(), -180*float64(rng.IntN(2))
		angle := func() float64 { return from + math.Mod(centre+spread*rng.NormFloat64()-from+3600, 360) }
		var text strings.Builder
		for range n {
			fmt.Fprintf(&text, "%.*f,%.*f\n", decimals, angle(), decimals, angle())
		}
		if _, err := readFile(Source{File: save(t, "a.csv", text.String()), Coords: "degrees", Columns: Positions(1, 2)}); err != nil {
			t.Errorf("%d rows with %d decimals: %v", n, decimals, err)
		}
	}
}

func TestWindWithOneSpellingOfNorthIsRead(t *testing.T) {
	text := string(must(os.ReadFile("testdata/wind.csv")))
	for _, text := range []string{strings.ReplaceAll(text, "\n0,", "\n360,"), strings.ReplaceAll(text, "\n360,", "\n0,")} {
		must(readFile(Source{File: save(t, "wind.csv", text), Coords: "degrees", Columns: names("dir")}))
	}
}
