// Package stream derives independent random streams from a seed and a purpose,
// so that drawing more numbers for one purpose never moves another's.
package stream

import (
	"hash/fnv"
	"math/rand/v2"
)

// A Stream is a random generator that can jump to numbered substreams.
type Stream struct {
	*rand.Rand
	source *rand.PCG
	key    uint64
}

// New returns substream 0 of the stream for this seed and purpose.
func New(seed int64, purpose string) *Stream {
	name := fnv.New64a()
	_, _ = name.Write([]byte(purpose)) // a hash never fails
	s := &Stream{source: new(rand.PCG), key: mix(mix(uint64(seed)) ^ name.Sum64())}
	s.Rand = rand.New(s.source)
	s.Jump(0)
	return s
}

// Jump moves to the start of substream i.
func (s *Stream) Jump(i int) {
	high := mix(s.key + uint64(i))
	s.source.Seed(high, mix(high^s.key))
}

// mix is the output function of SplitMix64 (Steele et al., 2014).
func mix(z uint64) uint64 {
	z += 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
