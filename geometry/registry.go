package geometry

import "fmt"

// manifolds builds each manifold from its number of ambient coordinates.
var manifolds = []func(ambient int) Manifold{
	func(n int) Manifold { return Sphere{max(n, 2)} },
	func(n int) Manifold { return Torus{Euclidean{max(n, 1)}} },
	func(int) Manifold { return SO3{} },
	func(n int) Manifold { return Euclidean{max(n, 1)} },
}

// Names lists the keys that New takes.
func Names() []string {
	names := make([]string, len(manifolds))
	for i, build := range manifolds {
		names[i] = build(0).Name()
	}
	return names
}

// New returns the manifold of that name whose points have that many coordinates.
func New(name string, ambient int) (Manifold, error) {
	for _, build := range manifolds {
		if m := build(ambient); m.Name() == name {
			if m.Ambient() != ambient {
				return nil, fmt.Errorf("a point of %s cannot have %d coordinates; try %d", name, ambient, m.Ambient())
			}
			return m, nil
		}
	}
	return nil, fmt.Errorf("unknown manifold %q; choose from %v", name, Names())
}
