package experiments

// A Registry holds what an experiment file can name.
type Registry struct{}

// BuiltIn returns the methods, manifolds and datasets that bench ships.
func BuiltIn() Registry { return Registry{} }
