package methods

import "github.com/rmfbench/rmfbench/internal/fault"

// A Registry lists the methods that a program has.
type Registry []Definition

// BuiltIn returns the methods that bench ships.
func BuiltIn() Registry {
	return Registry{KDE, Mixture, RFM, RDM, RCT{}, GPSD, GESD, GLSD, EMF, RMF, RMFMT, AlphaRMF, IRMF, WooRMF, RMFDistill{}, RMFOT}
}

// Keys lists the methods' keys.
func (r Registry) Keys() []string {
	keys := make([]string, len(r))
	for i, d := range r {
		keys[i] = d.Method().Key
	}
	return keys
}

// Find returns the last method with this key. Its own options are not yet set.
func (r Registry) Find(key string) (Definition, error) {
	for i := len(r) - 1; i >= 0; i-- {
		if r[i].Method().Key == key {
			return r[i], nil
		}
	}
	return nil, fault.Unknown("method", key, r.Keys())
}
