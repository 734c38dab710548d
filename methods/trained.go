package methods

import (
	"encoding/json"
	"io"
	"maps"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/prior"
)

// Trained is what training leaves, and all that sampling needs.
type Trained struct {
	Method      Method
	Manifold    geometry.Manifold
	Shape       network.Architecture
	Weights     []float64    // nil without a network
	Frequencies []float64    // of its Fourier features
	Prior       *FittedPrior // nil for the manifold's own
}

// A FittedPrior is noise that was fitted to the training set.
type FittedPrior struct {
	KDE        *prior.KDEParameters `json:",omitempty"` // or else a mixture of
	Components prior.Parameters
	Paired     bool // whether points got their noise from their own components
}

// Write writes a model's file. about holds further metadata for its readers.
func (t Trained) Write(w io.Writer, about map[string]string) error {
	file := network.Checkpoint{Meta: map[string]string{"method": t.Method.Key, "manifold": t.Manifold.Name()}, Extras: map[string]network.Array{}}
	maps.Copy(file.Meta, about)
	if t.Weights != nil {
		file.Architecture, file.Parts = t.Shape, map[network.Part][]float64{network.Weights: t.Weights}
	}
	if n := t.Shape.Fourier; n > 0 {
		file.Extras["frequencies"] = network.Array{Shape: []int{n, len(t.Frequencies) / n}, Values: t.Frequencies}
	}
	if t.Prior != nil {
		text, err := json.Marshal(t.Prior)
		if err != nil {
			return err
		}
		file.Meta["prior"] = string(text)
	}
	return file.Write(w)
}

// ReadTrained reads a file that Write made for this method and manifold.
func ReadTrained(path string, method Method, manifold geometry.Manifold) (Trained, error) {
	file, err := network.ReadCheckpoint(path)
	t := Trained{Method: method, Manifold: manifold, Shape: file.Architecture, Weights: file.Parts[network.Weights]}
	t.Frequencies = file.Extras["frequencies"].Values
	if text, ok := file.Meta["prior"]; ok {
		if err := json.Unmarshal([]byte(text), &t.Prior); err != nil {
			return t, fault.Input("%s has a damaged prior: %w", path, err)
		}
	}
	return t, err
}
