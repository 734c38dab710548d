package geometry

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Registry lists the manifolds that a program knows by name. Each entry builds its
// manifold with the given number of ambient coordinates, or the nearest that it can have.
type Registry []func(ambient int) Manifold

// BuiltIn returns the manifolds of this package. Append your own to it.
func BuiltIn() Registry {
	return Registry{
		func(n int) Manifold { return NewSphere(max(n, 2)) },
		func(n int) Manifold { return NewTorus(max(n, 1)) },
		func(int) Manifold { return SO3{} },
		func(n int) Manifold { return NewEuclidean(max(n, 1)) },
		func(n int) Manifold { return NewHyperbolic(max(n, 2)) },
	}
}

// Names lists the registered names.
func (r Registry) Names() []string {
	names := make([]string, len(r))
	for i, build := range r {
		names[i] = build(0).Name()
	}
	return names
}

// New returns the manifold of that name whose points have that many coordinates.
// A product's name lists its factors' names and coordinates: "so3:9,euclidean:3".
func (r Registry) New(name string, ambient int) (m Manifold, err error) {
	if strings.ContainsAny(name, ":,") {
		m, err = r.product(name)
	} else {
		m, err = r.single(name, ambient)
	}
	if err != nil {
		return nil, err
	}
	if m.Ambient() != ambient {
		return nil, fmt.Errorf("a point of %s cannot have %d coordinates; try %d", name, ambient, m.Ambient())
	}
	return m, nil
}

func (r Registry) single(name string, ambient int) (Manifold, error) {
	names := r.Names()
	i := slices.Index(names, name)
	if i < 0 {
		return nil, fmt.Errorf("unknown manifold %q; choose from %v", name, names)
	}
	if slices.Contains(names[i+1:], name) {
		return nil, fmt.Errorf("two manifolds are registered as %q; rename one", name)
	}
	return r[i](ambient), nil
}

func (r Registry) product(name string) (Manifold, error) {
	var factors []Manifold
	for spelled := range strings.SplitSeq(name, ",") {
		kind, count, _ := strings.Cut(spelled, ":")
		ambient, err := strconv.ParseInt(count, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("the factor %q needs a name and a number of coordinates, as in so3:9,euclidean:3", spelled)
		}
		factor, err := r.New(kind, int(ambient))
		if err != nil {
			return nil, err
		}
		factors = append(factors, factor)
	}
	return Product(factors...), nil
}
