package experiments

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/datasets"
)

var update = flag.Bool("update", false, "rewrite the table of keys in docs/experiments.md")

func keyTable() string {
	var b strings.Builder
	b.WriteString("| Key | Default | Values | Meaning |\n|---|---|---|---|\n")
	for _, group := range []struct {
		prefix string
		keys   []key
	}{
		{"", keysOf(reflect.TypeFor[header]())}, {"", BuiltIn().settingKeys()}, {"tune.", keysOf(reflect.TypeFor[tuning]())}, {"override.", keysOf(reflect.TypeFor[scope]())},
		{"dataset.NAME.", keysOf(reflect.TypeFor[datasets.Source]())}, {"method.NAME.", keysOf(reflect.TypeFor[Program]())},
	} {
		for _, k := range group.keys {
			values := strings.FieldsFunc(k.Tag.Get("enum"), func(r rune) bool { return r == ',' })
			for _, bound := range bounds {
				if limit := k.Tag.Get(bound.tag); limit != "" {
					values = append(values, bound.words+" "+limit)
				}
			}
			if k.isList() {
				values = slices.Insert(values, 0, "a list")
			}
			fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", group.prefix+k.name, cmp.Or(k.Tag.Get("default"), "–"), strings.Join(values, ", "), k.Tag.Get("help"))
		}
	}
	return b.String()
}

func TestManual(t *testing.T) {
	const path = "../docs/experiments.md"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	manual := strings.ReplaceAll(string(text), "\r\n", "\n")
	want := regexp.MustCompile(`\| Key \| Default .*\n(\|.*\n)*`).ReplaceAllLiteralString(manual, keyTable())
	if *update {
		equal(t, os.WriteFile(path, []byte(want), 0o666), nil)
	} else if !strings.Contains(manual, keyTable()) {
		t.Error("the table of keys is out of date; run: go test ./experiments -run Manual -update")
	}
	for _, example := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(manual, -1) {
		load(t, example[1])
	}
}
