// Package golden reads, for tests, the float64 values in testdata/golden that the
// reference implementation computed on tiny networks.
package golden

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/methods/network"
)

// A Case is one network and one batch, whose first EqualRows have r = t.
type Case struct {
	network.Settings
	Name       string
	Space      geometry.Manifold `json:"-"`
	Manifold   string
	Dim        int
	EqualRows  int `json:"equal_rows"`
	Alpha, Mix float64

	Weights     Tensors
	Teacher     Tensors `json:"teacher_weights"`
	AfterThree  Tensors `json:"weights_after_3_rmf_steps"`
	Data, Noise Numbers
	R, T, V, U  Numbers
	X           Numbers `json:"x_t"`
	Derivative  Numbers `json:"covariant_derivative"`
	OneStep     Numbers `json:"one_step_from_noise"`
	NLL         Numbers `json:"nll_of_data"`
	Methods     map[string]Method
}

// Method is a loss on the batch. rmf-mt has L1, L2 and Cosine in place of Loss.
type Method struct {
	Loss, L1, L2, Cosine float64
	Gradient             Tensors
}

// Numbers is a JSON array of any depth, flattened.
type Numbers []float64

// UnmarshalJSON appends the numbers in order.
func (n *Numbers) UnmarshalJSON(text []byte) error {
	var flat []float64
	if json.Unmarshal(text, &flat) == nil {
		*n = flat
		return nil
	}
	var rows []Numbers
	err := json.Unmarshal(text, &rows)
	for _, row := range rows {
		*n = append(*n, row...)
	}
	return err
}

// Tensors are parameters by name.
type Tensors map[string]Numbers

// Flat lays them out as an engine takes them.
func (t Tensors) Flat(shape network.Architecture) (flat []float64) {
	for _, tensor := range shape.Tensors() {
		flat = append(flat, t[tensor.Name]...)
	}
	return flat
}

// Cases reads every file.
func Cases(t testing.TB) []Case {
	var files []string
	for _, root := range []string{"..", "../..", "../../.."} { // a test runs in its package's folder
		found, _ := filepath.Glob(filepath.Join(root, "testdata", "golden", "methods-*.json"))
		files = append(files, found...)
	}
	if len(files) == 0 {
		t.Fatal("no golden files")
	}
	cases := make([]Case, len(files))
	for i, file := range files {
		c := &cases[i]
		text, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(text, c)
		}
		if err == nil {
			c.Space, err = geometry.BuiltIn().New(c.Manifold, c.Dim)
		}
		if err != nil {
			t.Fatal(file, err)
		}
		c.Name = filepath.Base(file)
	}
	return cases
}

// Near fails unless every value is within bound of its counterpart, relative to
// the larger of 1 and that counterpart. NaN fails.
func Near(t testing.TB, what string, got, want []float64, bound float64) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%s has %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= bound*max(1, math.Abs(want[i]))) {
			t.Errorf("%s[%d] = %v, want %v", what, i, got[i], want[i])
			return
		}
	}
}
