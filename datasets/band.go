package datasets

import (
	"fmt"
	"math"

	"github.com/rmfbench/rmfbench/geometry"
)

// bands keep, of 50,000 uniform unit vectors of n coordinates, those whose second
// is within ±0.1 (Zhong et al., Table 5). That is more of them as n grows.
var bands = &family{"band", 3, 128, func(n int) Entry {
	sphere := geometry.NewSphere(n)
	return Entry{Title: fmt.Sprint("Band ", n), Manifold: sphere, Paper: true, Recipe: Generator{
		Count: 50_000, Draw: sphere.Sample,
		Inside: func(x []float64) bool { return math.Abs(x[1]) <= 0.1 },
	}}
}}
