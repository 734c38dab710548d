package experiments

import (
	"fmt"
	"maps"
	"slices"
)

// readOwn reads the tables [kind.NAME]. Each goes to finish with its TOML, in
// which finish records the paths that it makes absolute.
func readOwn[T any](r *reader, document table, kind string, finish func(name string, own *T, t table) error) (map[string]T, error) {
	all, ok := document[kind].(table)
	if !ok && document[kind] != nil {
		return nil, r.refuse(kind, fmt.Errorf("expected tables [%s.NAME]; the list of names is %q", kind, kind+"s"))
	}
	owns := map[string]T{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t, ok := all[name].(table)
		if !ok {
			return nil, r.refuse(kind+"."+name, fmt.Errorf("the heading needs a name, as in [%s.mine]", kind))
		}
		if err := checkName(name); err != nil {
			return nil, r.refuse(kind, err)
		}
		own, err := readTable[T](r, t, kind+"."+name+".")
		if err == nil {
			err = finish(name, &own, t)
		}
		if err != nil {
			return nil, err
		}
		owns[name] = own
	}
	return owns, nil
}

// locate makes a key's path absolute. One from --set starts where the user stands.
func (r *reader) locate(key string, file *string) (err error) {
	dir := r.dir
	if r.typed[key] {
		dir = "."
	}
	if *file, err = absolute(dir, *file); err != nil {
		return r.refuse(key, err)
	}
	return nil
}
