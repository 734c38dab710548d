package datasets

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// A Registry lists the datasets that an experiment can name. A program adds its own by
//
//	append(registry, Entry{Name: "rings", Manifold: m, Recipe: Generator{Count: 10_000, Draw: ring}})
//
// and a later entry takes the place of an earlier one of the same name.
type Registry []Entry

// An Entry is a dataset that has not been loaded.
type Entry struct {
	Name     string
	Title    string // for tables and figures; the Name if empty
	Manifold geometry.Manifold
	Paper    bool // one of the datasets of Zhong et al.
	Recipe   Recipe

	family *family // of which it is one size, or nil
}

// A Recipe makes the points of an entry. The Registry fills in the dataset's
// Name, Title, Manifold, Paper and Hash.
type Recipe interface {
	Load(ctx context.Context, e Entry, o Options) (*Dataset, error)
}

// Options say where the published files are.
type Options struct {
	Dir      string    // looked in before the cache, and where downloads go; may be empty
	Progress io.Writer // told of downloads; may be nil
}

// BuiltIn returns the datasets that bench ships.
func BuiltIn() Registry {
	paper := func(name, title string, m geometry.Manifold, r Recipe) Entry {
		return Entry{Name: name, Title: title, Manifold: m, Paper: true, Recipe: r}
	}
	other := func(name, title string, m geometry.Manifold, r Recipe) Entry {
		return Entry{Name: name, Title: title, Manifold: m, Recipe: r}
	}
	earth, torus := geometry.NewSphere(3), geometry.NewTorus(2)
	return slices.Concat(Registry{
		paper("volcano", "Volcano", earth, whole{volcanoFile}),
		paper("earthquake", "Earthquake", earth, whole{earthquakeFile}),
		paper("flood", "Flood", earth, whole{floodFile}),
		paper("fire", "Fire", earth, whole{fireFile}),
		other("quakes-week", "Quakes (one week)", earth, quakesWeek{}),
		paper("general", "General", torus, residues{"General"}),
		paper("glycine", "Glycine", torus, residues{"Glycine"}),
		paper("proline", "Proline", torus, residues{"Proline"}),
		paper("prepro", "Pre-Pro", torus, residues{"Pre-Pro"}),
		paper("rna", "RNA", geometry.NewTorus(7), whole{rnaFile}),
		other("blobs", "Blobs", torus, Generator{Count: 10_000, Draw: blob}),
		paper("cone", "Cone", so3, standIn(20_000, cone)),
		paper("fisher", "Fisher", so3, standIn(40_000, fisher)),
		paper("line", "Line", so3, standIn(40_000, line)),
		paper("swiss-roll", "Swiss roll", so3, Generator{Count: 40_000, Draw: swissRoll(0.01)}),
		paper("so3-mixture", "Mixture", so3, rotationMixture),
		paper("liu-cone", "Cone (Liu)", so3, liuCone),
		paper("liu-fisher", "Fisher (Liu)", so3, liuFisher),
		paper("liu-line", "Line (Liu)", so3, liuLine),
		other("peptide-8", "Peptide 8", geometry.NewTorus(16), peptides{8}),
		other("peptide-16", "Peptide 16", geometry.NewTorus(32), peptides{16}),
		other("checkerboard", "Checkerboard", torus, checkerboard),
		other("hyperbolic-checkerboard", "Hyperbolic checkerboard", hyperbolicPlane, hyperbolicCheckerboard),
		other("grasps", "Grasps", geometry.Product(so3, geometry.NewEuclidean(3)), grasps),
	}, bands.entries(3, 4, 8, 16, 32, 64, 128), helices.entries(3, 32))
}

// Names lists the datasets. Those that end in a dimension exist in the dimensions between too.
func (r Registry) Names() []string {
	var names []string
	for _, e := range r {
		if !slices.Contains(names, e.Name) {
			names = append(names, e.Name)
		}
	}
	return names
}

// Known returns an error, with the nearest name, unless the dataset is in the registry.
func (r Registry) Known(name string) error {
	_, err := r.find(name, nil)
	return err
}

// find looks a name up. The others are further names to suggest.
func (r Registry) find(name string, others []string) (Entry, error) {
	for _, e := range slices.Backward(r) {
		if e.Name == name {
			e.Title = cmp.Or(e.Title, e.Name)
			return e, nil
		}
	}
	for _, e := range r {
		if e.family != nil && e.family.has(name) {
			return e.family.find(name)
		}
	}
	return Entry{}, fault.Unknown("dataset", name, append(others, r.Names()...))
}

// Open returns the user's own dataset of that name if there is one, else the
// registry's, whose files it downloads if need be. It is safe for concurrent
// use. Datasets may share their points, so callers must not change them.
func (r Registry) Open(ctx context.Context, name string, own map[string]Source, o Options) (*Dataset, error) {
	if source, ok := own[name]; ok {
		return source.Open(ctx, name)
	}
	e, err := r.find(name, slices.Sorted(maps.Keys(own)))
	if err != nil {
		return nil, err
	}
	d, err := e.Recipe.Load(ctx, e, o)
	if err != nil {
		return nil, err
	}
	d.Name, d.Title, d.Manifold, d.Paper = e.Name, e.Title, e.Manifold, e.Paper
	return d, d.finish()
}

// An Info describes a dataset without loading it.
type Info struct {
	Name, Title, Space string
	Files              []string // its published files, if it needs any
	Paths              []string // where those are that are on this machine
}

// List describes the datasets of Names.
func (r Registry) List(o Options) (list []Info) {
	for _, name := range r.Names() {
		e, _ := r.find(name, nil)
		info := Info{Name: e.Name, Title: e.Title, Space: space(e.Manifold)}
		if recipe, ok := e.Recipe.(interface{ files() []*published }); ok {
			for _, file := range recipe.files() {
				info.Files = append(info.Files, file.name)
				if path := file.local(o); path != "" {
					info.Paths = append(info.Paths, path)
				}
			}
		}
		list = append(list, info)
	}
	return list
}

// Paths lists every place where a published file is looked for, whether it is
// there or not. Anything written there would be taken for that file.
func (r Registry) Paths(o Options) (paths []string) {
	for _, info := range r.List(o) {
		for _, folder := range o.folders() {
			for _, name := range info.Files {
				paths = append(paths, filepath.Join(folder, name))
			}
		}
	}
	return paths
}
