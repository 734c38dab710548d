package score

import "testing"

// The same test runs on every architecture. Update it with a change that moves scores.
func TestVersionIsTheSameEverywhere(t *testing.T) {
	if got := Version(); got != "2-e8b375c24cf7" {
		t.Errorf("the version is %s", got)
	}
}

func TestVersionFollowsWhatIsComputed(t *testing.T) {
	before := Version()
	defer func(q []float64) { quantiles = q }(quantiles)
	if quantiles = []float64{0.5, 0.3, 0.005}; version() == before {
		t.Error("another kernel has the same version")
	}
}

func BenchmarkVersion(b *testing.B) {
	for b.Loop() {
		version()
	}
}
