package outside

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// Code is a program as it stood at one moment. Many runs may share it.
type Code struct {
	Program
	// Hash covers the command and the content of every file that decides the
	// program's numbers. Moving the whole folder does not change it.
	Hash  string
	found map[string]file    // by path
	files map[string]version // those of them that count
}

// A version is a file's content, and a stamp that changes even with an edit that is undone.
type version struct{ digest, stamp string }

// mostEntries bounds the search for files, which is repeated before and after every run.
const mostEntries = 100_000

// Open checks a program and reads its code.
func Open(p Program) (*Code, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	found, err := findFiles(p, mostEntries)
	c := &Code{Program: p, found: found, files: map[string]version{}}
	if err == nil {
		err = c.read()
	}
	if err != nil {
		return nil, fault.Input("cannot read the code of %s: %w", p, err)
	}
	var lines []string
	for path, v := range c.files {
		lines = append(lines, fmt.Sprintf("%q %s", found[path].name, v.digest))
	}
	slices.Sort(lines)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", p.Command, lines))
	c.Hash = hex.EncodeToString(sum[:])
	return c, nil
}

// read takes in the files that count. A script is loaded by its name,
// so one that no counted file mentions, such as another method's, is left out.
func (c *Code) read() error {
	said := mentions{words: map[string]bool{}}
	said.add(c.String())
	// With no script in sight, some launcher chooses among them.
	said.anything = said.anything || !slices.ContainsFunc(slices.Collect(maps.Values(c.found)), func(f file) bool {
		return f.module != "" && said.has(f.module)
	})
	for before := -1; before != len(c.files); {
		before = len(c.files)
		for path, f := range c.found {
			if _, done := c.files[path]; done || !f.listed && !said.has(f.module) {
				continue
			}
			v, err := readVersion(path, &said)
			if err != nil {
				return err
			}
			c.files[path] = v
		}
	}
	return nil
}

func readVersion(path string, said *mentions) (version, error) {
	stamp := stampOf(path)
	f, err := os.Open(path)
	if err != nil {
		return version{}, err
	}
	defer f.Close()
	const longestText = 1 << 20
	digest := sha256.New()
	text, err := io.ReadAll(io.TeeReader(io.LimitReader(f, longestText), digest))
	if err != nil {
		return version{}, err
	}
	if !slices.Contains(text, 0) && extension(path) != ".csv" { // or else it is compiled code or data
		said.add(string(text))
	}
	_, err = io.Copy(digest, f)
	return version{hex.EncodeToString(digest.Sum(nil)), stamp}, err
}

// mentions are the words of the code that counts so far.
type mentions struct {
	words    map[string]bool
	anything bool // it may load files whose names it does not spell
}

var computedName = regexp.MustCompile(`importlib|__import__|pkgutil|runpy|hydra|subprocess|os\.system|exec\(|load_all|list\.files|readdir|([*?}]|\$\w+|%\w)["']?\.(py|sh|[Rr]|jl)\b`)

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func (m *mentions) add(text string) {
	if m.anything = m.anything || computedName.MatchString(text); !m.anything {
		for _, word := range wordsOf(text) {
			m.words[word] = true
		}
	}
}

func (m *mentions) has(name string) bool {
	return m.anything || !slices.ContainsFunc(wordsOf(name), func(word string) bool { return !m.words[word] })
}

// reread returns the code as it stands now, or an error if a file is not the same as it was.
func (c *Code) reread(same func(was, is version) bool) (*Code, error) {
	if c.undisturbed() {
		return c, nil
	}
	now, err := Open(c.Program)
	if err != nil {
		return nil, err
	}
	for _, files := range []map[string]version{c.files, now.files} {
		for _, path := range slices.Sorted(maps.Keys(files)) {
			if !same(c.files[path], now.files[path]) {
				return nil, fmt.Errorf("%s changed during the sweep, so this run does not count; run the sweep again, and if that file decides nothing, list %q under ignore",
					path, filepath.Base(path))
			}
		}
	}
	return now, nil
}

// undisturbed tells that nothing has changed, without reading files that may be large.
func (c *Code) undisturbed() bool {
	for path, v := range c.files {
		if stampOf(path) != v.stamp {
			return false
		}
	}
	found, err := findFiles(c.Program, mostEntries)
	return err == nil && maps.Equal(found, c.found)
}

func sameContent(was, is version) bool { return was.digest == is.digest }

func untouched(was, is version) bool { return was == is }
