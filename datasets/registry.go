package datasets

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// Options say where the published files are.
type Options struct {
	Dir      string    // looked in before the cache, and where downloads go; may be empty
	Progress io.Writer // told of downloads; may be nil
}

// An entry is a built-in dataset.
type entry struct {
	name, title string
	space       string // the manifold, for lists
	recipe      recipe
}

// A recipe makes a built-in dataset.
type recipe interface {
	load(ctx context.Context, e entry, o Options) (*Dataset, error)
}

var builtIn = []entry{
	{"volcano", "Volcano", "S²", whole{volcanoFile}},
	{"earthquake", "Earthquake", "S²", whole{earthquakeFile}},
	{"flood", "Flood", "S²", whole{floodFile}},
	{"fire", "Fire", "S²", whole{fireFile}},
	{"quakes-week", "Quakes (one week)", "S²", quakesWeek{}},
	{"general", "General", "T²", residues{"General"}},
	{"glycine", "Glycine", "T²", residues{"Glycine"}},
	{"proline", "Proline", "T²", residues{"Proline"}},
	{"prepro", "Pre-Pro", "T²", residues{"Pre-Pro"}},
	{"rna", "RNA", "T⁷", whole{rnaFile}},
	{"blobs", "Blobs", "T²", blobs},
	{"cone", "Cone", "SO(3)", standIn(20_000, cone)},
	{"fisher", "Fisher", "SO(3)", standIn(40_000, fisher)},
	{"line", "Line", "SO(3)", standIn(40_000, line)},
	{"swiss-roll", "Swiss roll", "SO(3)", rotations(40_000, swissRoll(0.01))},
	{"so3-mixture", "Mixture", "SO(3)", mixture},
	band(3), band(4), band(8), band(16), band(32), band(64), band(128),
}

// Names lists the built-in datasets. Bands of the dimensions in between exist too.
func Names() []string {
	names := make([]string, len(builtIn))
	for i, e := range builtIn {
		names[i] = e.name
	}
	return names
}

// Known returns an error, with the nearest name, unless the dataset is built in.
func Known(name string) error {
	_, err := find(name)
	return err
}

func find(name string) (entry, error) {
	if i := slices.IndexFunc(builtIn, func(e entry) bool { return e.name == name }); i >= 0 {
		return builtIn[i], nil
	}
	if e, isBand, err := findBand(name); isBand {
		return e, err
	}
	return entry{}, fault.Unknown("dataset", name, Names())
}

// Load returns a built-in dataset, and downloads its file if need be. It is safe
// for concurrent use. Datasets may share their points, so callers must not change them.
func Load(ctx context.Context, name string, o Options) (*Dataset, error) {
	e, err := find(name)
	if err != nil {
		return nil, err
	}
	return e.recipe.load(ctx, e, o)
}

// Open returns the user's own dataset of that name if there is one, else the built-in one.
func Open(ctx context.Context, name string, own map[string]Source, o Options) (*Dataset, error) {
	if source, ok := own[name]; ok {
		return Read(name, source)
	}
	if _, isBand, _ := findBand(name); !isBand && Known(name) != nil {
		return nil, fault.Unknown("dataset", name, append(slices.Sorted(maps.Keys(own)), Names()...))
	}
	return Load(ctx, name, o)
}

// An Info describes a built-in dataset without loading it.
type Info struct {
	Name, Title, Space string
	File               string // its published file; empty if it needs none
	Path               string // where that is on this machine; empty if it is not
}

// List describes the datasets of Names.
func List(o Options) []Info {
	list := make([]Info, len(builtIn))
	for i, e := range builtIn {
		list[i] = Info{Name: e.name, Title: e.title, Space: e.space}
		if r, ok := e.recipe.(interface{ file() *published }); ok {
			list[i].File, list[i].Path = r.file().name, r.file().local(o)
		}
	}
	return list
}
