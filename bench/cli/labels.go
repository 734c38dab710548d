package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// labels are the user's OLD=NEW pairs. Either side may hold an equals sign, as in "RMF (equal=0)=Ours".
type labels struct {
	pairs []string
	seen  map[string]bool // every text that could have been replaced
}

func (l *labels) rename(text string) string {
	if text == "" {
		return text
	}
	l.seen[text] = true
	for _, pair := range l.pairs {
		if given, ok := strings.CutPrefix(pair, text+"="); ok {
			return given
		}
	}
	return text
}

// check refuses a pair that has replaced nothing.
func (l *labels) check() error {
	seen := slices.Sorted(maps.Keys(l.seen))
	for _, pair := range l.pairs {
		at := strings.LastIndex(pair, "=")
		if at < 0 {
			return fault.Input("--label takes OLD=NEW, as in --label rmf-mt=Ours, and not %q", pair)
		}
		if !slices.ContainsFunc(seen, func(text string) bool { return strings.HasPrefix(pair, text+"=") }) {
			return fault.Unknown("label", pair[:at], seen)
		}
	}
	return nil
}
