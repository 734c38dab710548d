package experiments

import (
	"embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// maxFile is the size of the largest experiment file, in bytes.
const maxFile = 256 << 10

//go:embed *.toml paper/*.toml
var shipped embed.FS

// A table is a TOML table as the parser gives it.
type table = map[string]any

// Names lists the embedded experiments.
func Names() []string {
	top, _ := fs.Glob(shipped, "*.toml")
	nested, _ := fs.Glob(shipped, "*/*.toml")
	names := append(top, nested...)
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".toml")
	}
	return names
}

// open finds a file or, failing that, an embedded experiment. It also returns
// the folder from which the file's own paths start.
func open(file string) (_ io.ReadCloser, dir string, _ error) {
	info, err := os.Stat(file)
	if err == nil && !info.IsDir() || errors.Is(err, fs.ErrPermission) {
		f, err := os.Open(file)
		if err != nil {
			return nil, "", fault.Input("cannot read %s: %w", file, errors.Unwrap(err))
		}
		return f, filepath.Dir(file), nil
	}
	name := strings.TrimSuffix(strings.TrimPrefix(path.Clean(filepath.ToSlash(file)), "experiments/"), ".toml")
	if _, err := os.Stat(file + ".toml"); err == nil {
		return open(file + ".toml")
	}
	if f, err := shipped.Open(name + ".toml"); err == nil {
		return f, ".", nil
	}
	return nil, "", fault.Input("there is no file %s, and none is built in: %w", file, fault.Unknown("experiment", name, Names()))
}

// parse reads TOML in UTF-8, or in UTF-16 with a byte-order mark.
func parse(file string, r io.Reader) (table, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFile+1))
	if err != nil {
		return nil, fault.Input("cannot read %s: %w", file, err)
	}
	if len(text) > maxFile {
		return nil, fault.Input("%s is larger than %d KiB, the limit for an experiment file; a data file belongs in a [dataset.NAME] table", file, maxFile>>10)
	}
	// The parser's time and memory grow with the square of a key's depth.
	if regexp.MustCompile(`([.{][^.{},\n]+){100}`).Match(text) {
		return nil, fault.Input("%s is no experiment file: it nests keys 100 deep", file)
	}
	document := table{}
	if err := toml.Unmarshal(text, &document); err != nil {
		return nil, fault.Input("%s is not valid TOML: %s", file, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return document, nil
}

// absolute resolves a path that was written in the folder dir.
func absolute(dir, file string) (string, error) {
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	return filepath.Abs(file)
}
