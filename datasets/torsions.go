package datasets

import (
	"context"
	"slices"
)

// The torsion angles are of structures chosen by Lovell et al. (2003) and Murray et al. (2003).
const torsionFolder = "vislearn/FFF/02db8ec7e1a8cf87bd311893e1a24f4b0eb646d8/fff/data/raw_data/torus"

var proteinFile = &published{
	name: "protein.tsv", folder: torsionFolder, rows: 166_035,
	blob:   "443fc75827c53083cd5f36f3d167e5704a79280a",
	source: Source{Coords: degrees.name, Columns: Positions(2, 3), Label: Column{Position: 4}, Group: Column{Position: 1}},
	names:  []string{"phi", "psi"},
}

var rnaFile = &published{
	name: "rna.tsv", folder: torsionFolder, rows: 9_478,
	blob: "95baea8b5d9c9dc32a86b32ee6fb51352f65db4c", hash: "9d535e24ad77f679",
	source: Source{Coords: degrees.name, Columns: Positions(3, 4, 5, 6, 7, 8, 9)},
	names:  []string{"alpha", "beta", "gamma", "delta", "epsilon", "zeta", "chi"},
}

// residues are the backbone angles of one class in the protein file.
type residues struct{ class string }

func (residues) files() []*published { return []*published{proteinFile} }

func (c residues) Load(ctx context.Context, e Entry, o Options) (*Dataset, error) {
	local, err := proteinFile.open(ctx, o)
	if err != nil {
		return nil, err
	}
	var p Part
	class := slices.Index(local.classes.names, c.class)
	for i, label := range local.Labels {
		if label == class {
			p.Points = append(p.Points, local.Points[2*i:2*i+2]...)
		}
	}
	return local.subset(e, p)
}
