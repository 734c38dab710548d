package datasets

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// peptides are φ₁, ψ₁, φ₂, … of every run of so many consecutively numbered residues
// of one chain in the protein file. Runs overlap, so they are split by PDB entry.
type peptides struct{ length int }

func (peptides) files() []*published { return []*published{proteinFile} }

func (k peptides) Load(ctx context.Context, e Entry, o Options) (*Dataset, error) {
	local, err := proteinFile.open(ctx, o)
	if err != nil {
		return nil, err
	}
	var p Part
	var entries groups
	var last residue
	run := 0
	for i, group := range local.Groups {
		r, ok := parseResidue(local.groups.names[group])
		if run++; !ok || r != (residue{last.entry, last.chain, last.number + 1}) {
			run = 1
		}
		if last = r; run >= k.length {
			p.Points = append(p.Points, local.Points[2*(i+1-k.length):2*(i+1)]...)
			p.Groups = append(p.Groups, entries.find(r.entry))
		}
	}
	d, err := local.subset(e, p)
	if err != nil {
		return nil, err
	}
	var names []string
	for i := range k.length {
		names = append(names, fmt.Sprint("phi", i+1), fmt.Sprint("psi", i+1))
	}
	d.format = Format{manifold: e.Manifold}
	d.format.add(&degrees, len(names)).Names = names
	return d, nil
}

// A residue is a place in a PDB entry.
type residue struct {
	entry, chain string
	number       int
}

// parseResidue reads a source such as "119L:ChainA:ASN2", in lower case.
func parseResidue(source string) (r residue, ok bool) {
	fields := strings.Split(source, ":")
	if len(fields) != 3 {
		return r, false
	}
	number, err := strconv.Atoi(strings.TrimLeft(fields[2], "abcdefghijklmnopqrstuvwxyz"))
	if err != nil {
		return r, false
	}
	return residue{fields[0], fields[1], number}, true
}
