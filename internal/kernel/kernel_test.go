package kernel

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

func eachSet(t *testing.T, test func(t *testing.T, s *Set, rng *rand.Rand)) {
	for _, s := range append(Sets(), Narrow()) {
		t.Run(s.Name, func(t *testing.T) { test(t, s, rand.New(rand.NewPCG(1, 2))) })
	}
}

// guarded returns normal numbers of some spread, between sentinels that are
// checked when the test ends. They are NaN, so reading one shows too.
func guarded(t *testing.T, rng *rand.Rand, n int, spread float64) []float32 {
	const margin = 70
	memory := slices.Repeat([]float32{float32(math.NaN())}, n+2*margin)
	values := memory[margin:][:n:n]
	for i := range values {
		values[i] = float32(spread * rng.NormFloat64())
	}
	t.Cleanup(func() {
		if slices.ContainsFunc(slices.Concat(memory[:margin], memory[margin+n:]), func(x float32) bool { return !isNaN(x) }) {
			t.Errorf("a write outside %d numbers", n)
		}
	})
	return values
}

func isNaN(x float32) bool { return math.IsNaN(float64(x)) }

// near allows an error relative to the wanted number, or to floor if that is larger.
func near(t *testing.T, what string, got, want []float32, tolerance, floor float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance*max(floor, math.Abs(float64(want[i])))) {
			t.Fatalf("%s: element %d is %g, want %g", what, i, got[i], want[i])
		}
	}
}

// Running the kernels would show neither fault on most machines. avo takes registers
// 16 to 31 when it runs out, and they exist only with AVX-512. On arm64, macOS may
// clear R18 at any moment, and Go and its linker have their own uses for the others.
func TestAssemblyAvoidsForbiddenRegisters(t *testing.T) {
	files, _ := filepath.Glob("*.s")
	below, _ := filepath.Glob("*/*.s")
	for set, pattern := range map[string]string{
		"AVX2": `\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b|\.BCST`,
		"NEON": `\b(R(1[678]|2[6-9]|3\d)|R18_PLATFORM|g)\b`,
	} {
		function, forbidden := regexp.MustCompile(`(?s)TEXT ·\w+`+set+`\(.*?(\n// func |$)`), regexp.MustCompile(pattern)
		seen := 0
		for _, file := range slices.Concat(files, below) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, body := range function.FindAll(text, -1) {
				seen++
				if found := forbidden.Find(body); found != nil {
					t.Errorf("%s: %.30s… uses %s", file, body, found)
				}
			}
		}
		if seen == 0 {
			t.Errorf("no %s function found", set)
		}
	}
}
