package network

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nlpodyssey/safetensors"
)

// A Checkpoint is some parts of an engine's state, as a safetensors file holds them.
//
// Weights are stored under the names of Architecture.Tensors, such as "0.weight",
// and the other parts behind a prefix, such as "momentum.0.weight". A part is F32
// if that loses nothing, and otherwise F64. The file's metadata holds Meta, and
// the format's version, the architecture and a checksum under keys that begin with "rmfbench.".
type Checkpoint struct {
	Architecture Architecture
	Parts        map[Part][]float64
	Meta         map[string]string
}

const (
	checkpointVersion = 1

	reserved        = "rmfbench."
	versionKey      = reserved + "format"
	architectureKey = reserved + "architecture"
	checksumKey     = reserved + "crc32c" // of the tensors' bytes, by part and in the order of Architecture.Tensors
)

var partPrefixes = [...]string{
	Weights: "", Averaged: "averaged.", Momentum: "momentum.", Variance: "variance.",
	FirstGradient: "first_gradient.", SecondGradient: "second_gradient.",
}

// storedArchitecture is the JSON under architectureKey.
type storedArchitecture struct {
	Kind    string `json:"kind"`
	Layers  int    `json:"layers"`
	Width   int    `json:"width"`
	Inputs  int    `json:"inputs"`
	Outputs int    `json:"outputs"`
	Labels  int    `json:"labels"`
}

// Write streams the checkpoint, with no more memory than its largest tensor takes.
func (c Checkpoint) Write(w io.Writer) error {
	a := c.Architecture
	views, checksum, buffer := map[string]view{}, crc32.New(crc32.MakeTable(crc32.Castagnoli)), new([]byte)
	for _, part := range slices.Sorted(maps.Keys(c.Parts)) {
		values := c.Parts[part]
		if len(values) != a.Size() {
			return fmt.Errorf("a checkpoint's part has %d numbers, but its network has %d", len(values), a.Size())
		}
		dtype := safetensors.F32
		if slices.ContainsFunc(values, func(v float64) bool { return float64(float32(v)) != v && !math.IsNaN(v) }) {
			dtype = safetensors.F64
		}
		for _, tensor := range a.Tensors() {
			v := view{tensor, tensor.Of(values), dtype, buffer}
			views[partPrefixes[part]+tensor.Name] = v
			_, _ = checksum.Write(v.Data()) // a hash never fails
		}
	}
	architecture, err := json.Marshal(storedArchitecture{a.Kind, a.Layers, a.Width, a.Inputs, a.Outputs, a.Labels})
	if err != nil {
		return err
	}
	meta := map[string]string{
		versionKey:      strconv.Itoa(checkpointVersion),
		architectureKey: string(architecture),
		checksumKey:     fmt.Sprintf("%08x", checksum.Sum32()),
	}
	for key, value := range c.Meta {
		if strings.HasPrefix(key, reserved) {
			return fmt.Errorf("the checkpoint metadata key %q is reserved", key)
		}
		meta[key] = value
	}
	return safetensors.SerializeToWriter(views, meta, w)
}

// A view is a safetensors.View that encodes its tensor on demand, into a buffer
// that the next view reuses.
type view struct {
	tensor Tensor
	values []float64
	dtype  safetensors.DType
	buffer *[]byte
}

func (v view) DType() safetensors.DType { return v.dtype }
func (v view) DataLen() uint64          { return uint64(len(v.values)) * v.dtype.Size() }

func (v view) Shape() []uint64 {
	shape := make([]uint64, len(v.tensor.Shape))
	for i, n := range v.tensor.Shape {
		shape[i] = uint64(n)
	}
	return shape
}

// bytes returns the buffer at the tensor's size.
func (v view) bytes() []byte {
	*v.buffer = slices.Grow((*v.buffer)[:0], int(v.DataLen()))[:v.DataLen()]
	return *v.buffer
}

func (v view) Data() []byte {
	data := v.bytes()
	for i, x := range v.values {
		if v.dtype == safetensors.F32 {
			binary.LittleEndian.PutUint32(data[4*i:], math.Float32bits(float32(x)))
		} else {
			binary.LittleEndian.PutUint64(data[8*i:], math.Float64bits(x))
		}
	}
	return data
}

// decode is the inverse of Data.
func (v view) decode(data []byte) {
	for i := range v.values {
		if v.dtype == safetensors.F32 {
			v.values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])))
		} else {
			v.values[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
		}
	}
}
