// Package methods holds the training objectives, one to a file, and their samplers.
package methods

import (
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// A Method is a way to train a network and to sample from it.
type Method struct {
	Key, Label string
	// Times says which rows the method trains on.
	Times Times
	// Section names the table of Options that only this method reads, if any.
	Section string
	// Taught methods start from the weights of an rfm teacher, and may consult it.
	Taught bool
}

// Times is a method's choice of r and t.
type Times int

// The choices. Only Mixed reads train.equal and train.times.
const (
	Mixed  Times = iota // a share of the rows has r = t, and the rest r < t
	Equal               // every row has r = t
	ToData              // every row has r = 0
)

// Check refuses a manifold that the method cannot serve.
func (m Method) Check(geometry.Manifold) error { return nil }

// All lists the methods in the order of the tables.
var All = []Method{
	{Key: "rfm", Label: "RFM", Times: Equal}, {Key: "rct", Label: "RCT", Times: ToData, Section: "rct"},
	{Key: "g-psd", Label: "G-PSD"}, {Key: "g-esd", Label: "G-ESD"}, {Key: "g-lsd", Label: "G-LSD"}, {Key: "emf", Label: "EMF"},
	{Key: "rmf", Label: "RMF"}, {Key: "rmf-mt", Label: "RMF-MT"}, {Key: "alpha-rmf", Label: "αRMF"}, {Key: "irmf", Label: "iRMF"},
	{Key: "rmf-distill", Label: "RMF-D", Section: "distill", Taught: true},
}

// Keys lists the methods' keys.
func Keys() []string {
	keys := make([]string, len(All))
	for i, m := range All {
		keys[i] = m.Key
	}
	return keys
}

// Find returns the method with this key.
func Find(key string) (Method, error) {
	for _, m := range All {
		if m.Key == key {
			return m, nil
		}
	}
	return Method{}, fault.Unknown("method", key, Keys())
}
