package experiments

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// A reader checks the tables of one experiment file against tagged structs.
type reader struct {
	file      string          // as the user gave it
	dir       string          // where its relative paths start
	typed     map[string]bool // the dotted keys that came from --set
	settings  []key           // of all methods
	paramKeys []key           // of all outside programs
}

// choices holds the checked values of some keys, by dotted name.
type choices map[string][]any

// refuse says where in the input an error lies.
func (r *reader) refuse(key string, err error) error {
	if r.typed[key] {
		key = "--set " + key
	}
	return fault.Input("%s: %.200s: %w", r.file, key, err)
}

// read checks a table and the tables inside it. Errors show the keys after prefix.
func (r *reader) read(t table, keys []key, prefix string) (choices, error) {
	found, valid := choices{}, names(keys)
	var walk func(t table, section string) error
	walk = func(t table, section string) error {
		for _, leaf := range slices.Sorted(maps.Keys(t)) {
			name := section + leaf
			inner, isTable := t[leaf].(table)
			isSection := slices.ContainsFunc(valid, func(k string) bool { return strings.HasPrefix(k, name+".") })
			var err error
			switch i := slices.Index(valid, name); {
			case i >= 0 && strings.Contains(leaf, "."):
				err = errors.New("write this key without quotes")
			case i >= 0:
				found[name], err = keys[i].read(t[leaf])
			case isTable && (isSection || section == "" && len(inner) > 0):
				if err := walk(inner, name+"."); err != nil {
					return err
				}
			case isSection:
				err = wrongType("a table ["+name+"]", t[leaf])
			default:
				err = unknownKey(name, valid)
			}
			if err != nil {
				return r.refuse(prefix+name, err)
			}
		}
		return nil
	}
	return found, walk(t, "")
}

// unknownKey recognises a key that stands under the wrong heading, which in TOML
// is the fate of any line added at the end of a file.
func unknownKey(name string, valid []string) error {
	leaf := name[strings.LastIndex(name, ".")+1:]
	for _, candidate := range valid {
		if strings.HasSuffix(candidate, "."+leaf) {
			return fmt.Errorf("unknown key; the nearest is %q", candidate)
		}
	}
	if slices.Contains(names(keysOf(reflect.TypeFor[header]())), leaf) {
		return fmt.Errorf("unknown key; %q belongs at the top of the file, above the first [table]", leaf)
	}
	if first, _, _ := strings.Cut(name, "."); slices.Contains(valid, "split_seed") && !slices.Contains(valid, first) {
		valid = append(slices.Clone(valid), "override", "tune.trials", "dataset.NAME.file", "dataset.NAME.coords", "method.NAME.command")
	}
	return fault.Unknown("key", name, valid)
}

// fill returns T's defaults, replaced by the values that were found for its keys.
func fill[T any](r *reader, found choices, prefix string) (T, error) {
	t := defaultsOf[T]()
	for _, k := range keysOf(reflect.TypeFor[T]()) {
		switch values := found[k.name]; len(values) {
		case 0:
		case 1:
			k.in(&t).Set(reflect.ValueOf(values[0]))
		default:
			return t, r.refuse(prefix+k.name, errors.New("expected one value; only a run's settings make a grid"))
		}
	}
	return t, nil
}

// readTable reads a table that holds T's keys and no others.
func readTable[T any](r *reader, t table, prefix string) (value T, err error) {
	found, err := r.read(t, keysOf(reflect.TypeFor[T]()), prefix)
	if err != nil {
		return value, err
	}
	return fill[T](r, found, prefix)
}

// checkName accepts any printable text of a sensible length.
func checkName(name string) error {
	const longest = 100
	unprintable := func(r rune) bool { return !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r) }
	if strings.TrimSpace(name) == "" || !utf8.ValidString(name) || utf8.RuneCountInString(name) > longest || strings.ContainsFunc(name, unprintable) {
		return fmt.Errorf("a name needs 1 to %d printable characters, unlike %.120q", longest, name)
	}
	return nil
}

// unique drops repeats and keeps the order.
func unique[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}
