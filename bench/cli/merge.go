package cli

import (
	"fmt"
	"strings"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/store"
)

type mergeCommand struct {
	Stores []string `arg:"" name:"store" help:"The stores to read. They stay as they are."`
}

func (c *mergeCommand) Run(a *app) error {
	for _, path := range c.Stores { // a bad one is refused before anything is written
		source, err := store.OpenExisting(path)
		if err != nil {
			return err
		}
		_ = source.Close() // it was only read
	}
	st, err := store.Open(a.DB)
	if err != nil {
		return err
	}
	defer st.Close()
	for _, path := range c.Stores {
		if st.SameFile(path) { // as when *.db names it too
			fmt.Fprintf(a.stdout, "%s: skipped, since it is the store being merged into\n", path)
		} else if err := mergeStore(a, st, path); err != nil {
			return err
		}
	}
	return nil
}

func mergeStore(a *app, st *store.Store, path string) error {
	source, err := store.OpenExisting(path)
	if err != nil {
		return err
	}
	defer source.Close()
	merged, err := st.Merge(a.ctx, source, nil)
	if err != nil {
		return err
	}
	parts := []string{words.Count(merged.Results, "new result")}
	for _, part := range []struct {
		n    int
		text string
	}{
		{merged.Unfinished, "unfinished"},
		{merged.Kept, "already here"},
		{merged.Different, "of them with other numbers there (those here stay)"},
		{merged.Busy, "left out while running here"},
		{merged.Bare, "without files in " + source.Folder()},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprint(part.n, " ", part.text))
		}
	}
	_, err = fmt.Fprintf(a.stdout, "%s: %s\n", path, strings.Join(parts, ", "))
	return err
}
