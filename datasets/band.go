package datasets

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// band keeps, of 50,000 uniform unit vectors of n coordinates, those whose second
// is within ±0.1 (Zhong et al., Table 5). That is more of them as n grows.
func band(n int) entry {
	sphere := geometry.NewSphere(n)
	return entry{fmt.Sprint("band-", n), fmt.Sprint("Band ", n), space(sphere), generator{
		manifold: sphere, coords: unitVector.name, draws: 50_000, classes: []class{{draw: sphere.Sample}},
		inside: func(x []float64) bool { return math.Abs(x[1]) <= 0.1 },
	}}
}

// findBand resolves any name of the form band-D.
func findBand(name string) (e entry, isBand bool, err error) {
	const least, most = 3, 128
	n, err := strconv.Atoi(strings.TrimPrefix(name, "band-"))
	if isBand = err == nil && name == fmt.Sprint("band-", n); !isBand || n < least || n > most {
		return e, isBand, fault.Input("unknown dataset %q; the bands go from band-%d to band-%d", name, least, most)
	}
	return band(n), true, nil
}
