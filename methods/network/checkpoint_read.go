package network

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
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
	if c.Architecture, err = parseArchitecture(meta[architectureKey]); err == nil {
		c.Parts, err = readParts(c.Architecture, header, data)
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
	if err != nil || (s.Kind != Plain && s.Kind != Paper) || min(s.Layers, s.Width, s.Inputs, s.Outputs, s.Labels+1) < 1 ||
		s.Layers > mostLayers || max(s.Width, s.Inputs, s.Outputs, s.Labels) > mostUnits {
		return Architecture{}, errors.New("its architecture cannot be read")
	}
	return Architecture{Settings{s.Kind, s.Layers, s.Width}, s.Inputs, s.Outputs, s.Labels}, nil
}

func readParts(a Architecture, header safetensors.Metadata, data *io.SectionReader) (map[Part][]float64, error) {
	parts, stored, tensors := map[Part][]float64{}, header.Tensors(), a.Tensors()
	checksum, buffer := crc32.New(crc32.MakeTable(crc32.Castagnoli)), new([]byte)
	short := errors.New("it is cut short")
	for part, prefix := range partPrefixes {
		if stored[prefix+tensors[0].Name] == nil {
			continue
		}
		if int64(a.Size()) > data.Size()/4 {
			return nil, short
		}
		values := make([]float64, a.Size())
		parts[Part(part)] = values
		for _, tensor := range tensors {
			info := stored[prefix+tensor.Name]
			if info == nil {
				return nil, fmt.Errorf("it lacks the tensor %s", prefix+tensor.Name)
			}
			v := view{tensor, tensor.Of(values), info.DType, buffer}
			if (v.dtype != safetensors.F32 && v.dtype != safetensors.F64) || !slices.Equal(info.Shape, v.Shape()) {
				return nil, fmt.Errorf("the tensor %s is %v %v, not F32 or F64 %v", prefix+tensor.Name, info.DType, info.Shape, tensor.Shape)
			}
			bytes := v.bytes()
			if _, err := data.ReadAt(bytes, int64(info.DataOffsets[0])); errors.Is(err, io.EOF) {
				return nil, short
			} else if err != nil {
				return nil, err
			}
			_, _ = checksum.Write(bytes) // a hash never fails
			v.decode(bytes)
		}
	}
	if fmt.Sprintf("%08x", checksum.Sum32()) != header.Metadata()[checksumKey] {
		return nil, errors.New("its numbers do not match its checksum")
	}
	return parts, nil
}
