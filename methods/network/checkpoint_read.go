package network

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// ReadCheckpoint reads a file that Checkpoint.Write made. Every error is
// unusable input; that of a missing file wraps fs.ErrNotExist.
func ReadCheckpoint(path string) (Checkpoint, error) {
	f, err := os.Open(path)
	if err != nil {
		return Checkpoint{}, fault.Input("cannot read the checkpoint: %w", err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return Checkpoint{}, fault.Input("cannot read the checkpoint: %w", err)
	}
	c, err := readCheckpoint(io.NewSectionReader(f, 0, info.Size()))
	if err != nil {
		return Checkpoint{}, fault.Input("%s %w", path, err)
	}
	return c, nil
}

// readCheckpoint's errors continue a sentence that begins with the file's name.
func readCheckpoint(file *io.SectionReader) (Checkpoint, error) {
	header, data, err := readHeader(file)
	if err != nil {
		return Checkpoint{}, fmt.Errorf("is damaged or is not a safetensors file: %w", err)
	}
	meta := header.Metadata()
	switch version, err := strconv.Atoi(meta[versionKey]); {
	case err != nil:
		return Checkpoint{}, errors.New("is a safetensors file, but not a checkpoint that bench wrote")
	case version > checkpointVersion:
		return Checkpoint{}, fmt.Errorf("has checkpoint format %d, and this bench reads up to %d; use a newer bench", version, checkpointVersion)
	}
	var c Checkpoint
	if text, ok := meta[architectureKey]; ok {
		c.Architecture, err = parseArchitecture(text)
	}
	if err == nil {
		err = c.readTensors(header, data)
	}
	if err != nil {
		return Checkpoint{}, fmt.Errorf("is damaged (%w); restore it from a copy, or remove its run with bench rm and run it again", err)
	}
	maps.DeleteFunc(meta, func(key, _ string) bool { return strings.HasPrefix(key, reserved) })
	c.Meta = meta
	return c, nil
}

// readHeader returns the file's table of contents and the bytes that follow it.
func readHeader(file *io.SectionReader) (header safetensors.Metadata, data *io.SectionReader, err error) {
	const prefix, longest = 8, 100_000_000 // both set by the safetensors format
	var length uint64
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil || length > min(longest, uint64(file.Size()-prefix)) {
		return header, nil, errors.New("it has no complete header")
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(file, text); err != nil {
		return header, nil, err
	}
	start := prefix + int64(length)
	err = json.Unmarshal(text, &header)
	return header, io.NewSectionReader(file, start, file.Size()-start), err
}

func parseArchitecture(text string) (Architecture, error) {
	const mostLayers, mostUnits = 1 << 10, 1 << 24 // far past any plan, and short of overflow
	var s storedArchitecture
	err := json.Unmarshal([]byte(text), &s)
	if err != nil || kinds[s.Kind].activation == "" || min(s.Layers-1, s.Width, s.Inputs, s.Outputs, s.Labels+1, s.Fourier+1) < 1 ||
		s.Layers > mostLayers || max(s.Width, s.Inputs, s.Outputs, s.Labels, s.Fourier) > mostUnits {
		return Architecture{}, errors.New("its architecture cannot be read")
	}
	settings := Settings{Kind: s.Kind, Layers: s.Layers, Width: s.Width, Fourier: s.Fourier, Damping: s.Damping}
	return Architecture{settings, s.Inputs, s.Outputs, s.Labels}, nil
}

func (c *Checkpoint) readTensors(header safetensors.Metadata, data *io.SectionReader) error {
	r := tensorReader{stored: header.Tensors(), data: data, left: data.Size(), checksum: crc32.New(crc32.MakeTable(crc32.Castagnoli))}
	c.Parts = map[Part][]float64{}
	tensors := c.Architecture.Tensors()
	for part, prefix := range partPrefixes {
		if len(tensors) == 0 || r.stored[prefix+tensors[0].Name] == nil {
			continue
		}
		values := make([]float64, 0, min(int64(c.Architecture.Size()), r.left/4))
		for _, tensor := range tensors {
			var err error
			if values, err = r.read(values, prefix+tensor.Name, tensor.Shape); err != nil {
				return err
			}
		}
		c.Parts[Part(part)] = values
	}
	for _, name := range slices.Sorted(maps.Keys(r.stored)) {
		short, ok := strings.CutPrefix(name, extraPrefix)
		if !ok {
			continue
		}
		shape := shapeOf(r.stored[name])
		values, err := r.read(nil, name, shape)
		if err != nil {
			return err
		}
		if c.Extras == nil {
			c.Extras = map[string]Array{}
		}
		c.Extras[short] = Array{shape, values}
	}
	if fmt.Sprintf("%08x", r.checksum.Sum32()) != header.Metadata()[checksumKey] {
		return errors.New("its numbers do not match its checksum")
	}
	return nil
}

type tensorReader struct {
	stored   map[string]*safetensors.TensorInfo
	data     *io.SectionReader
	left     int64 // bytes, so that no header makes it read more than the file has
	checksum hash.Hash32
	buffer   []byte
}

func shapeOf(info *safetensors.TensorInfo) (shape []int) {
	for _, n := range info.Shape {
		shape = append(shape, int(min(n, math.MaxInt32)))
	}
	return shape
}

// read appends a tensor's numbers.
func (r *tensorReader) read(values []float64, name string, shape []int) ([]float64, error) {
	info, short := r.stored[name], errors.New("it is cut short")
	if info == nil {
		return nil, fmt.Errorf("it lacks the tensor %s", name)
	}
	if (info.DType != safetensors.F32 && info.DType != safetensors.F64) || !slices.Equal(shapeOf(info), shape) {
		return nil, fmt.Errorf("the tensor %s is %v %v, not F32 or F64 %v", name, info.DType, info.Shape, shape)
	}
	bytes := float64(info.DType.Size()) // which cannot overflow as an integer could
	for _, n := range shape {
		bytes *= float64(n)
	}
	if !(bytes <= float64(r.left)) {
		return nil, short
	}
	r.buffer, r.left = slices.Grow(r.buffer[:0], int(bytes))[:int(bytes)], r.left-int64(bytes)
	if n, err := r.data.ReadAt(r.buffer, int64(info.DataOffsets[0])); n < len(r.buffer) && errors.Is(err, io.EOF) {
		return nil, short
	} else if n < len(r.buffer) {
		return nil, err
	}
	_, _ = r.checksum.Write(r.buffer) // a hash never fails
	for i, size := 0, int(info.DType.Size()); i < len(r.buffer); i += size {
		if size == 4 {
			values = append(values, float64(math.Float32frombits(binary.LittleEndian.Uint32(r.buffer[i:]))))
		} else {
			values = append(values, math.Float64frombits(binary.LittleEndian.Uint64(r.buffer[i:])))
		}
	}
	return values, nil
}
