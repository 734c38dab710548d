// Command notices prints the licences of all that is built into bench for this platform.
// It reads them from the module cache, and fails if a module has none.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const preface = `bench includes the works below. Each Go module is used unchanged, and its source is at its path.

SQLite, which go-sqlite3 contains, is in the public domain (sqlite.org/copyright.html).
The dataset quakes-week is from the U.S. Geological Survey's earthquake feed, and is in the public domain.
Portions of this software are copyright The FreeType Project (www.freetype.org). All rights reserved.
Freetype-Go is used under the FreeType License.
This product includes software developed at The Apache Software Foundation (www.apache.org): Apache Arrow.
`

var licence = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice|patents)|\.LICENSE$`)

// elsewhere lists the terms that modules keep in other folders, or under other names.
var elsewhere = map[string]string{
	"github.com/golang/freetype": "licenses/ftl.txt",
	"golang.org/x/image":         "font/gofont/ttfs/README",
	"gonum.org/v1/gonum":         "THIRD_PARTY_LICENSES/*",
}

type module struct {
	Path, Version, Dir string
}

func main() {
	if err := write(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func write(w io.Writer) error {
	folders, err := linked()
	if err != nil {
		return err
	}
	text := []byte(preface)
	for _, m := range slices.SortedFunc(maps.Keys(folders), func(a, b module) int { return strings.Compare(a.Path, b.Path) }) {
		files, err := m.licences(folders[m])
		if err != nil {
			return err
		}
		for _, name := range files {
			terms, err := os.ReadFile(filepath.Join(m.Dir, name))
			if err != nil {
				return err
			}
			heading := strings.TrimSpace(m.Path+" "+m.Version) + ": " + filepath.ToSlash(name)
			text = fmt.Appendf(text, "\n%s\n%s\n\n%s\n", strings.Repeat("=", 80), heading, bytes.ToValidUTF8(terms, []byte("?")))
		}
	}
	_, err = w.Write(text)
	return err
}

// linked returns the folders of the program's packages, by module. Go's own library counts as one.
func linked() (map[module][]string, error) {
	list := exec.Command("go", "list", "-deps", "-json=Dir,Root,Module", "github.com/rmfbench/rmfbench/bench")
	list.Stderr = os.Stderr
	out, err := list.Output()
	folders := map[module][]string{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var p struct {
			Dir, Root string
			Module    module
		}
		if err = decoder.Decode(&p); p.Module.Path == "" {
			p.Module = module{Path: "Go runtime and standard library", Dir: p.Root}
		}
		folders[p.Module] = append(folders[p.Module], p.Dir)
	}
	return folders, err
}

// licences finds those at the module's top and in the folders of its linked packages.
func (m module) licences(folders []string) (names []string, err error) {
	var paths []string
	if pattern, ok := elsewhere[m.Path]; ok {
		if paths, _ = filepath.Glob(filepath.Join(m.Dir, pattern)); paths == nil {
			return nil, fmt.Errorf("%s no longer has %s", m.Path, pattern)
		}
	}
	for _, folder := range append(folders, m.Dir) {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if !entry.IsDir() && licence.MatchString(entry.Name()) && filepath.Ext(entry.Name()) != ".go" {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	if paths == nil {
		return nil, fmt.Errorf("%s has no licence in %s", m.Path, m.Dir)
	}
	for _, path := range paths {
		names = append(names, strings.TrimPrefix(path, m.Dir+string(filepath.Separator)))
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
