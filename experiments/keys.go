package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// A key is one tagged field of a struct that an experiment file fills. The tags
// are toml (its name), default, help, enum, the bounds min, max, above and below,
// empty (a list that may have no items) and first (the default that a setting had
// when it was added, if that has changed since).
type key struct {
	name string // dotted, from the outermost struct
	reflect.StructField
	own   bool   // a field of a method's definition
	param string // or else no field at all, but this parameter of an outside program
}

func paramKey(name string) key { return key{name: "params." + name, param: name} }

var columnType = reflect.TypeFor[datasets.Column]()

// keysOf lists the keys of a struct type and of the tables inside it, in order.
func keysOf(t reflect.Type) []key {
	var keys []key
	for field := range t.Fields() {
		name := field.Tag.Get("toml")
		if field.Type.Kind() != reflect.Struct || field.Type == columnType {
			if name != "" {
				keys = append(keys, key{name: name, StructField: field})
			}
			continue
		}
		for _, inner := range keysOf(field.Type) {
			inner.Index = slices.Concat(field.Index, inner.Index)
			if !field.Anonymous {
				inner.name = name + "." + inner.name
			}
			keys = append(keys, inner)
		}
	}
	return keys
}

func names(keys []key) []string {
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.name
	}
	return names
}

// in returns the key's field in the struct that target points to.
func (k key) in(target any) reflect.Value {
	return reflect.ValueOf(target).Elem().FieldByIndex(k.Index)
}

func (k key) isList() bool { return k.Type != nil && k.Type.Kind() == reflect.Slice }

// defaultsOf returns a T that holds its default tags.
func defaultsOf[T any]() (t T) {
	for _, k := range keysOf(reflect.TypeFor[T]()) {
		if text, ok := k.Tag.Lookup("default"); ok {
			k.in(&t).Set(reflect.ValueOf(k.mustRead(parseValue(text))))
		}
	}
	return t
}

// mustRead reads a value that the program itself gives.
func (k key) mustRead(given any) any {
	values, err := k.read(given)
	if err != nil {
		panic(fmt.Sprintf("the default of %s: %v", k.name, err))
	}
	return values[0]
}

// firstDefaults caches firstDefault, by a key's tags and type.
var firstDefaults sync.Map

func (k key) firstDefault() (any, bool) {
	text := cmp.Or(k.Tag.Get("first"), k.Tag.Get("default"))
	if text == "" {
		return nil, false
	}
	id := [2]any{k.Tag, k.Type}
	value, known := firstDefaults.Load(id)
	if !known {
		value = k.mustRead(parseValue(text))
		firstDefaults.Store(id, value)
	}
	return value, true
}

// read checks what a file gives for the key and returns values of the field's
// type: one, unless the file lists several for a key that is no list.
func (k key) read(given any) ([]any, error) {
	items, ok := given.([]any)
	if !ok {
		items = []any{given}
	}
	if len(items) == 0 && k.Tag.Get("empty") == "" {
		return nil, errors.New("the list is empty; give at least one value")
	}
	if k.param != "" {
		return items, checkParams(items)
	}
	itemType := k.Type
	if k.isList() {
		itemType = k.Type.Elem()
	}
	values, list := make([]any, len(items)), reflect.MakeSlice(reflect.SliceOf(itemType), 0, len(items))
	for i, item := range items {
		value, err := k.item(item, itemType)
		if err != nil {
			return nil, err
		}
		list = reflect.Append(list, reflect.ValueOf(value).Convert(itemType))
		values[i] = list.Index(i).Interface()
	}
	if k.isList() {
		return []any{list.Interface()}, nil
	}
	return values, nil
}

func (k key) item(given any, t reflect.Type) (any, error) {
	switch t.Kind() {
	case reflect.Bool:
		if _, ok := given.(bool); !ok {
			return nil, wrongType("true or false", given)
		}
		return given, nil
	case reflect.String:
		return k.text(given)
	case reflect.Float64:
		return k.number(given, false)
	case reflect.Struct: // a column
		if name, ok := given.(string); ok && name != "" {
			return datasets.Column{Name: name}, nil
		}
		position, err := k.number(given, true)
		if err != nil {
			return nil, wrongType("a column's name, or its position from 1", given)
		}
		return datasets.Column{Position: int(position)}, nil
	default:
		return k.number(given, true)
	}
}

// text takes numbers too, as in missing = [999] or time = 30.
func (k key) text(given any) (string, error) {
	var text string
	switch v := given.(type) {
	case string:
		text = v
	case int64, float64:
		text = fmt.Sprint(v)
	default:
		return "", wrongType("text in quotes", given)
	}
	if enum := k.Tag.Get("enum"); enum != "" {
		if valid := strings.Split(enum, ","); !slices.Contains(valid, text) {
			return "", fault.Unknown("value", text, valid)
		}
	}
	return text, nil
}

// bounds are the tags that limit a number.
var bounds = []struct {
	tag, words string
	holds      func(x, bound float64) bool
}{
	{"min", "at least", func(x, b float64) bool { return x >= b }},
	{"above", "above", func(x, b float64) bool { return x > b }},
	{"max", "at most", func(x, b float64) bool { return x <= b }},
	{"below", "below", func(x, b float64) bool { return x < b }},
}

func (k key) number(given any, whole bool) (float64, error) {
	x := math.NaN()
	switch v := given.(type) {
	case int64:
		x = float64(v)
	case float64:
		x = v
	}
	want := "a number"
	if whole {
		want = "a whole number"
	}
	ok := !math.IsNaN(x) && !math.IsInf(x, 0) && (!whole || x == math.Trunc(x))
	var limits []string
	for _, b := range bounds {
		if text := k.Tag.Get(b.tag); text != "" {
			bound, _ := strconv.ParseFloat(text, 64)
			ok = ok && b.holds(x, bound)
			limits = append(limits, b.words+" "+text)
		}
	}
	if !ok {
		if len(limits) > 0 {
			want += " that is " + strings.Join(limits, " and ")
		}
		return 0, wrongType(want, given)
	}
	if x == 0 {
		return 0, nil // not -0, which would hash as another setting
	}
	return x, nil
}

func wrongType(want string, given any) error {
	var got string
	switch v := given.(type) {
	case string:
		got = fmt.Sprintf("the text %.60q", v)
	case int64, float64, bool:
		got = fmt.Sprint(v)
	case table:
		got = "a table"
	case []any, []table:
		got = "a list"
	default:
		got = "a date or time"
	}
	return fmt.Errorf("expected %s, not %s", want, got)
}
