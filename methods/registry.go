package methods

import "github.com/rmfbench/rmfbench/internal/fault"

// All lists the methods in the order of the tables. A method's file is named
// after its key, with _ for -, which is how a run finds the code it depends on.
var All = []Method{
	Mixture,
	RFM,
	RCT,
	GPSD,
	GESD,
	GLSD,
	EMF,
	RMF,
	RMFMT,
	AlphaRMF,
	IRMF,
	RMFDistill,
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
