package network

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/rmfbench/rmfbench/internal/fault"
)

func exampleCheckpoint(t testing.TB) (Checkpoint, []byte) {
	a := Architecture{Settings{Kind: Paper, Layers: 2, Width: 2}, 4, 3, 2}
	rng := rand.New(rand.NewPCG(1, 2))
	c := Checkpoint{Architecture: a, Parts: map[Part][]float64{Weights: a.Initial(rng), Variance: a.Initial(rng)}, Meta: map[string]string{"method": "αrmf"}}
	c.Parts[Weights][1], c.Parts[Variance][7] = math.Inf(-1), math.Pi
	var file bytes.Buffer
	if err := c.Write(&file); err != nil {
		t.Fatal(err)
	}
	return c, file.Bytes()
}

func readBytes(t *testing.T, content []byte) (Checkpoint, error) {
	path := filepath.Join(t.TempDir(), "model.safetensors")
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return ReadCheckpoint(path)
}

func TestCheckpointRoundTrip(t *testing.T) {
	want, file := exampleCheckpoint(t)
	if got, err := readBytes(t, file); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("read %v, %v; want %v", got, err, want)
	}
	tensors, err := safetensors.Deserialize(file)
	if err != nil {
		t.Fatal(err)
	}
	for name, dtype := range map[string]safetensors.DType{"0.weight": safetensors.F32, "variance.0.weight": safetensors.F64} {
		if v, ok := tensors.Tensor(name); !ok || v.DType() != dtype || !reflect.DeepEqual(v.Shape(), []uint64{2, 4}) {
			t.Errorf("%s is %v %v, want %v [2 4]", name, v.DType(), v.Shape(), dtype)
		}
	}
}

// A bench that reads format 1 would take these for damaged, or misread them.
func TestNewerContentIsMarked(t *testing.T) {
	fourier, _ := exampleCheckpoint(t)
	extras := fourier
	fourier.Architecture.Fourier, fourier.Architecture.Damping = 1, 0.5
	extras.Extras = map[string]Array{"points": {[]int{2, 2}, []float64{1, 2, 3, math.Pi}}, "a": {[]int{1}, []float64{4}}, "none": {Shape: []int{0, 3}}}
	noNetwork := Checkpoint{Parts: map[Part][]float64{}, Meta: extras.Meta}
	for _, want := range []Checkpoint{fourier, extras, noNetwork} {
		var file bytes.Buffer
		if err := want.Write(&file); err != nil || !bytes.Contains(file.Bytes(), []byte(`"rmfbench.format":"2"`)) {
			t.Errorf("%v: %v, or not marked as format 2", want, err)
		}
		if got, err := readBytes(t, file.Bytes()); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("read %v, %v; want %v", got, err, want)
		}
	}
}

func TestCheckpointRefusals(t *testing.T) {
	_, file := exampleCheckpoint(t)
	edit := func(from, to string) []byte { return bytes.Replace(file, []byte(from), []byte(to), 1) }
	flipped := bytes.Clone(file)
	flipped[len(flipped)-9] ^= 1
	for _, c := range []struct {
		content []byte
		want    string
	}{
		{nil, "no complete header"},
		{[]byte("latitude,longitude\n1,2\n"), "not a safetensors file"},
		{file[:100], "no complete header"},
		{file[:len(file)-1], "cut short"},
		{flipped, "checksum"},
		{edit(`"rmfbench.format":"1"`, `"rmfbench.format":"3"`), "use a newer bench"},
		{edit(`rmfbench.format`, `somebody.format`), "not a checkpoint that bench wrote"},
		{edit(`\"width\":2`, `\"width\":0`), "architecture"},
		{edit(`\"inputs\":4`, `\"inputs\":5`), "0.weight is F32 [2 4]"},
		{edit(`"1.bias"`, `"1.bais"`), "lacks the tensor 1.bias"},
	} {
		if _, err := readBytes(t, c.content); !fault.IsInput(err) || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "model.safetensors") {
			t.Errorf("got %v, want unusable input that names the file and says %q", err, c.want)
		}
	}
	if _, err := ReadCheckpoint(filepath.Join(t.TempDir(), "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func FuzzCheckpoint(f *testing.F) {
	_, file := exampleCheckpoint(f)
	f.Add(file)
	var points bytes.Buffer
	if err := (Checkpoint{Extras: map[string]Array{"points": {[]int{1, 2}, []float64{1, 2}}}}).Write(&points); err != nil {
		f.Fatal(err)
	}
	f.Add(points.Bytes())
	f.Fuzz(func(t *testing.T, content []byte) {
		c, err := readCheckpoint(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
		if err == nil {
			if err := c.Write(io.Discard); err != nil {
				t.Errorf("what was read cannot be written: %v", err)
			}
		}
	})
}

func BenchmarkCheckpoint(b *testing.B) {
	a := Architecture{Settings{Kind: Paper, Layers: 13, Width: 2048}, 3, 3, 0}
	c, file := Checkpoint{Architecture: a, Parts: map[Part][]float64{Weights: a.Initial(rand.New(rand.NewPCG(1, 2)))}}, new(bytes.Buffer)
	if err := c.Write(file); err != nil {
		b.Fatal(err)
	}
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			_ = c.Write(io.Discard)
		}
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			_, _ = readCheckpoint(io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len())))
		}
	})
}
