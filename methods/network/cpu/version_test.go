package cpu_test

import (
	"fmt"
	"hash/crc32"
	"testing"

	"github.com/rmfbench/rmfbench/methods/network"
)

// A change that alters these checksums alters the numbers of stored runs, so it must raise
// Backend.Version too. The portable engine's are the same on amd64 and arm64.
func TestNumbersAreThoseOfTheVersion(t *testing.T) {
	checksums := map[string]map[int]uint32{
		"cpu-avx2 1 adamw":     {8: 0x5911bfe0, 170: 0x1ee3ef7d},
		"cpu-portable 1 adamw": {8: 0xe21502e1},
		"cpu-portable 1 muon":  {8: 0x7c0f5dcd},
	}
	checked := 0
	for _, v := range variants() {
		for _, optimiser := range []string{network.AdamW, network.Muon} {
			for width, want := range checksums[v.Name+" "+v.Version+" "+optimiser] {
				checksum := crc32.NewIEEE()
				for _, kind := range []string{network.Plain, network.Paper} {
					a := architecture(kind, 4, width, 3, 3, 2)
					rng, e := seeded(), v.open(t, a, nil)
					for count := 1; count <= 800/width; count++ {
						secondOrderPass(e, a, rng, width)
						e.Backward(network.Second, normals(rng, width*a.Outputs), nil)
						e.Step(network.Update{Optimiser: optimiser, Mix: [2]float64{0.7, float64(count % 2)}, Count: count, Rate: 1e-3, Decay: 0.01, Average: 0.9})
					}
					fmt.Fprint(checksum, get(e, a, network.Averaged))
				}
				if checked++; checksum.Sum32() != want {
					t.Errorf("%v with %s at width %d gives %#x", v, optimiser, width, checksum.Sum32())
				}
			}
		}
	}
	if checked == 0 {
		t.Error("this version has no checksums")
	}
}
