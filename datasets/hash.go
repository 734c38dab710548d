package datasets

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"math"
	"slices"
)

// grid rounds a coordinate to about a millionth, which hides the last bits that
// depend on a number's spelling and on whether the CPU fuses multiply-adds. The
// step is irrational, so that no round decimal or binary value lies on an edge.
func grid(x float64) uint32 {
	const steps, positive = 4e5 * math.E, 1 << 24
	return uint32(int64(x*steps + (positive + 0.5)))
}

// hash identifies the manifold, the points in order, and the labels.
func (d *Dataset) hash() string {
	return hashOf(fmt.Sprintf("%s %d %d %q", d.Manifold.Name(), d.Manifold.Ambient(), len(d.Points), d.Classes), d.Part)
}

// hashOf is the SHA-256 of a heading and of each part's rounded points, labels and groups.
func hashOf(heading string, parts ...Part) string {
	h := sha256.New()
	fmt.Fprintln(h, heading)
	for _, p := range parts {
		writeWords(h, p.Points, grid)
		writeWords(h, p.Labels, func(n int) uint32 { return uint32(n) })
		writeWords(h, p.Groups, func(n int) uint32 { return uint32(n) })
	}
	return hex.EncodeToString(h.Sum(nil))
}

func writeWords[T any](h hash.Hash, values []T, word func(T) uint32) {
	const chunk = 4096
	buffer := make([]byte, 4*chunk)
	for values := range slices.Chunk(values, chunk) {
		for i, v := range values {
			binary.LittleEndian.PutUint32(buffer[4*i:], word(v))
		}
		h.Write(buffer[:4*len(values)])
	}
}

// noteTwins adds a note if repeated points let a model score by memorising. Of
// k equal points, one in the test set has none in training with chance 0.2^(k−1).
func (d *Dataset) noteTwins() {
	const worthNoting = 0.1
	n, ambient := d.Count(d.Part), d.Manifold.Ambient()
	// Points are equal if they agree to eleven digits of each coordinate's range.
	steps := make([]float64, ambient)
	for i, v := range d.Points {
		steps[i%ambient] = max(steps[i%ambient], math.Abs(v))
	}
	for i, size := range steps {
		steps[i] = 1e11 * math.E / cmp.Or(size, 1)
	}
	keys := make([]uint64, 0, n)
	for x := range slices.Chunk(d.Points, ambient) {
		var key uint64
		for i, v := range x {
			key = (key ^ key>>32 ^ uint64(int64(math.Round(v*steps[i])))) * 0x9e3779b97f4a7c15
		}
		keys = append(keys, key)
	}
	slices.Sort(keys)
	points, share := 0, 0.0
	for len(keys) > 0 {
		k := 1
		for k < len(keys) && keys[k] == keys[0] {
			k++
		}
		keys, points = keys[k:], points+1
		share += float64(k) * (1 - math.Pow(0.2, float64(k-1))) / float64(n)
	}
	if share >= worthNoting {
		d.Notes = append(d.Notes, fmt.Sprintf("%s has %d distinct points in %d rows, so about %.0f%% of its test points have a twin in training.", d.Title, points, n, 100*share))
	}
}
