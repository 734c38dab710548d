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
	"strings"

	"github.com/nlpodyssey/safetensors"
)

// A Checkpoint is some parts of an engine's state, as a safetensors file holds them.
//
// Weights are stored under the names of Architecture.Tensors, such as "0.weight",
// and the other parts behind a prefix, such as "momentum.0.weight". An extra's name
// follows "extra.". A part or an extra is F32 if that loses nothing, and otherwise F64.
// The file's metadata holds Meta, and the format's version, the architecture and a
// checksum under keys that begin with "rmfbench.".
type Checkpoint struct {
	Architecture Architecture // zero for a model without a network
	Parts        map[Part][]float64
	// Engine may stand in for Parts in Write, which then takes from it the parts
	// that resume training, and never holds more than one of them.
	Engine Engine
	Extras map[string]Array
	Meta   map[string]string
}

// An Array is a tensor that is no parameter of the network. Its values go by rows.
type Array struct {
	Shape  []int
	Values []float64
}

const (
	// Version 2 allows Fourier features, extras and no network. A file without those is marked 1.
	checkpointVersion = 2

	reserved        = "rmfbench."
	versionKey      = reserved + "format"
	architectureKey = reserved + "architecture"
	// checksumKey is of the tensors' bytes: by part in the order of Architecture.Tensors, then the extras by name.
	checksumKey = reserved + "crc32c"
	extraPrefix = "extra."
)

var partPrefixes = [...]string{
	Weights: "", Averaged: "averaged.", Momentum: "momentum.", Variance: "variance.",
	FirstGradient: "first_gradient.", SecondGradient: "second_gradient.",
}

// storedArchitecture is the JSON under architectureKey. It lacks Frequency, which only serves to draw the projections.
type storedArchitecture struct {
	Kind    string  `json:"kind"`
	Layers  int     `json:"layers"`
	Width   int     `json:"width"`
	Fourier int     `json:"fourier,omitempty"`
	Damping float64 `json:"damping,omitempty"`
	Inputs  int     `json:"inputs"`
	Outputs int     `json:"outputs"`
	Labels  int     `json:"labels"`
}

// Write streams the checkpoint, a tensor at a time.
func (c Checkpoint) Write(w io.Writer) error {
	meta, err := c.metadata()
	if err != nil {
		return err
	}
	views, checksum, buffer := map[string]view{}, crc32.New(crc32.MakeTable(crc32.Castagnoli)), new([]byte)
	add := func(prefix string, tensors []Tensor, values func() []float64) error {
		size, dtype := 0, safetensors.F32
		for _, tensor := range tensors {
			size += tensor.Size
		}
		if len(values()) != size {
			return fmt.Errorf("a checkpoint was given %d numbers for tensors of %d", len(values()), size)
		}
		if slices.ContainsFunc(values(), func(v float64) bool { return float64(float32(v)) != v && !math.IsNaN(v) }) {
			dtype = safetensors.F64
		}
		for _, tensor := range tensors {
			views[prefix+tensor.Name] = view{tensor, values, dtype, buffer}
			_, _ = checksum.Write(views[prefix+tensor.Name].Data()) // a hash never fails
		}
		return nil
	}
	parts, get := c.parts()
	for _, part := range parts {
		if err := add(partPrefixes[part], c.Architecture.Tensors(), func() []float64 { return get(part) }); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Extras)) {
		extra := c.Extras[name]
		tensor := Tensor{Name: name, Shape: extra.Shape, Size: elements(extra.Shape)}
		if err := add(extraPrefix, []Tensor{tensor}, func() []float64 { return extra.Values }); err != nil {
			return err
		}
	}
	meta[checksumKey] = fmt.Sprintf("%08x", checksum.Sum32())
	if err := safetensors.SerializeToWriter(views, meta, w); err != nil || c.Engine == nil {
		return err
	}
	return c.Engine.Err()
}

// parts lists those to write. What get returns is good until it is asked for another.
func (c Checkpoint) parts() (parts []Part, get func(Part) []float64) {
	if c.Engine == nil {
		return slices.Sorted(maps.Keys(c.Parts)), func(part Part) []float64 { return c.Parts[part] }
	}
	values, held := make([]float64, c.Architecture.Size()), Part(-1)
	return []Part{Weights, Averaged, Momentum, Variance}, func(part Part) []float64 {
		if part != held {
			c.Engine.Get(part, values)
			held = part
		}
		return values
	}
}

func (c Checkpoint) metadata() (map[string]string, error) {
	a, meta := c.Architecture, map[string]string{versionKey: "1"}
	for key, value := range c.Meta {
		if strings.HasPrefix(key, reserved) {
			return nil, fmt.Errorf("the checkpoint metadata key %q is reserved", key)
		}
		meta[key] = value
	}
	if a.Layers == 0 || a.Fourier > 0 || len(c.Extras) > 0 {
		meta[versionKey] = "2"
	}
	if a.Layers == 0 {
		return meta, nil
	}
	text, err := json.Marshal(storedArchitecture{a.Kind, a.Layers, a.Width, a.Fourier, a.Damping, a.Inputs, a.Outputs, a.Labels})
	meta[architectureKey] = string(text)
	return meta, err
}

// A view is a safetensors.View that encodes its tensor on demand, into a buffer
// that the next view reuses.
type view struct {
	tensor Tensor
	values func() []float64 // of which the tensor is a span
	dtype  safetensors.DType
	buffer *[]byte
}

func (v view) DType() safetensors.DType { return v.dtype }
func (v view) DataLen() uint64          { return uint64(v.tensor.Size) * v.dtype.Size() }

func (v view) Shape() []uint64 {
	shape := make([]uint64, len(v.tensor.Shape))
	for i, n := range v.tensor.Shape {
		shape[i] = uint64(n)
	}
	return shape
}

func (v view) Data() []byte {
	data, values := slices.Grow((*v.buffer)[:0], int(v.DataLen())), v.tensor.Of(v.values())
	if v.dtype == safetensors.F32 {
		for _, x := range values {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(x)))
		}
	} else {
		for _, x := range values {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x))
		}
	}
	*v.buffer = data
	return data
}
