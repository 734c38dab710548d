package experiments

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/methods"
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
		prefix := kind + "." + name + "."
		found, err := r.read(t, keysOf(reflect.TypeFor[T]()), prefix)
		if err != nil {
			return nil, err
		}
		own, err := fill[T](r, found, prefix)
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

func (r *reader) programs(document table) (map[string]Program, error) {
	return readOwn(r, document, "method", func(name string, p *Program, t table) error {
		prefix := "method." + name + "."
		if slices.Contains(methods.Keys(), name) {
			return r.refuse("method."+name, errors.New("a built-in method has this name; choose another"))
		}
		if len(p.Command) == 0 || p.Command[0] == "" {
			return r.refuse(prefix+"command", errors.New(`missing; write it as ["python", "mine.py"]`))
		}
		if line, ok := t["command"].(string); ok && strings.Contains(line, " ") {
			return r.refuse(prefix+"command", errors.New(`give each word its own item, as in ["python", "mine.py"]`))
		}
		for i := range p.Files {
			if err := r.locate(prefix+"files", &p.Files[i]); err != nil {
				return err
			}
		}
		err := r.locate(prefix+"dir", &p.Dir)
		t["files"], t["dir"] = append([]string{}, p.Files...), p.Dir
		return err
	})
}
