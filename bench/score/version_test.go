package score

import "testing"

// The same test runs on every architecture. Update it with a change that moves scores.
func TestVersionIsTheSameEverywhere(t *testing.T) {
	if got := Version(); got != "2-21979177e364" {
		t.Errorf("the version is %s", got)
	}
}

func TestVersionFollowsWhatIsComputed(t *testing.T) {
	before := Version()
	defer func(q [3]float64) { quantiles = q }(quantiles)
	if quantiles[1] = 0.3; version() == before {
		t.Error("another kernel has the same version")
	}
}

func BenchmarkVersion(b *testing.B) {
	for b.Loop() {
		version()
	}
}
