package sweep

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rmfbench/rmfbench"
)

// sources maps the paths of the files that decide a run's numbers to their content.
type sources map[string]source

type source struct {
	sum            [sha256.Size]byte
	declares, uses map[string]bool // names, for the files of package methods
}

var embedded = sync.OnceValue(func() sources { return readSources(rmfbench.Source) })

// Scorer identifies the code that turns samples into metrics.
func Scorer() string { return embedded().scorer() }

var scoring = regexp.MustCompile(`^(bench/score|geometry|internal/stream|internal/kernel/pairs)/`)

func (s sources) scorer() string { return s.hash(scoring.MatchString) }

// forEngine leaves out the cuda engine's files, unless that is the one to run.
func (s sources) forEngine(name string) sources {
	s = maps.Clone(s)
	maps.DeleteFunc(s, func(file string, _ source) bool {
		return strings.HasPrefix(file, "methods/network/cuda/") && !strings.HasPrefix(name, "cuda")
	})
	return s
}

// trainer identifies the code that trains and samples one method: everything but
// the scoring and those other methods' files of which it uses nothing.
func (s sources) trainer(method string, all []string) string {
	unused := map[string]bool{}
	for _, other := range all {
		if other != method {
			unused["methods/"+strings.ReplaceAll(other, "-", "_")+".go"] = true
		}
	}
	for settled := false; !settled; {
		settled = true
		for file := range unused {
			if s.needs(file, unused) {
				delete(unused, file)
				settled = false
			}
		}
	}
	return s.hash(func(file string) bool { return !unused[file] && !strings.HasPrefix(file, "bench/score/") })
}

// needs tells whether a file in use mentions a name that this file declares.
func (s sources) needs(file string, unused map[string]bool) bool {
	for name := range s[file].declares {
		for other, content := range s {
			if !unused[other] && content.uses[name] {
				return true
			}
		}
	}
	return false
}

func (s sources) hash(include func(file string) bool) string {
	sum := sha256.New()
	for _, file := range slices.Sorted(maps.Keys(s)) {
		if include(file) {
			fmt.Fprintf(sum, "%s %x\n", file, s[file].sum)
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// inert matches what decides no number: tests, checks, and the tables that only
// list what other files define.
var inert = regexp.MustCompile(`_test\.go$|/registry\.go$|/(testdata|engines|verify)/`)

func readSources(tree fs.FS) sources {
	files := sources{}
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || inert.MatchString(name) {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		if path.Ext(name) == ".go" {
			files[name] = readGo(name, text)
		} else {
			files[name] = source{sum: sha256.Sum256(text)}
		}
		return err
	})
	if err != nil {
		panic(err) // the tree is in memory
	}
	return files
}

// readGo hashes a file's tokens, so that editing a comment reruns nothing.
func readGo(name string, text []byte) source {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile(name, -1, len(text)), text, nil, 0)
	tokens := make([]byte, 0, len(text))
	for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
		tokens = append(append(tokens, byte(kind)), literal...)
	}
	file := source{sum: sha256.Sum256(tokens)}
	if path.Dir(name) == "methods" {
		file.declares, file.uses = namesIn(text)
	}
	return file
}

// namesIn lists a file's top-level names and the names that it mentions. Methods
// and selectors start with a dot, so a field is not mistaken for a variable.
func namesIn(text []byte) (declares, uses map[string]bool) {
	tree, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		panic(err) // the compiler has accepted it
	}
	declares, uses = map[string]bool{}, map[string]bool{}
	for _, declaration := range tree.Decls {
		ast.Inspect(declaration, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.GenDecl:
				return true
			case *ast.FuncDecl:
				declares[node.Name.Name] = true
				if node.Recv != nil {
					declares["."+node.Name.Name] = true
				}
			case *ast.TypeSpec:
				declares[node.Name.Name] = true
			case *ast.ValueSpec:
				for _, name := range node.Names {
					declares[name.Name] = true
				}
			}
			return false
		})
	}
	var mention func(ast.Node) bool
	mention = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			uses[node.Name] = true
		case *ast.SelectorExpr:
			uses["."+node.Sel.Name] = true
			ast.Inspect(node.X, mention)
			return false
		case *ast.Field:
			ast.Inspect(node.Type, mention)
			return false
		}
		return true
	}
	ast.Inspect(tree, mention)
	return declares, uses
}
