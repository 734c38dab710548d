package datasets

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// A family is a dataset in any dimension D within bounds, named "stem-D".
type family struct {
	stem        string
	least, most int
	entry       func(dimension int) Entry // but for its Name
}

// entries are the sizes to list.
func (f *family) entries(dimensions ...int) (list Registry) {
	for _, n := range dimensions {
		e := f.entry(n)
		e.Name, e.family = f.name(n), f
		list = append(list, e)
	}
	return list
}

func (f *family) name(dimension int) string { return fmt.Sprint(f.stem, "-", dimension) }

func (f *family) dimension(name string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(name, f.stem+"-"))
	return n
}

// has reports whether a name has the family's form, within its bounds or not.
func (f *family) has(name string) bool { return name == f.name(f.dimension(name)) }

func (f *family) find(name string) (Entry, error) {
	n := f.dimension(name)
	if n < f.least || n > f.most {
		return Entry{}, fault.Input("unknown dataset %q; choose from %s to %s", name, f.name(f.least), f.name(f.most))
	}
	return f.entries(n)[0], nil
}
