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
	return a.promptly(func() error { return c.merge(a) })
}

func (c *mergeCommand) merge(a *app) error {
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
	busy := 0
	for _, path := range c.Stores {
		if st.SameFile(path) { // as when *.db names it too
			fmt.Fprintf(a.stdout, "%s: skipped, since it is the store being merged into\n", path)
			continue
		}
		merged, err := mergeStore(a, st, path)
		if err != nil {
			return err
		}
		busy += merged.Busy
	}
	if busy > 0 {
		return fmt.Errorf("left out %s that another process is working on in %s; keep the sources, and merge again when it has ended", words.Count(busy, "run"), a.DB)
	}
	return nil
}

func mergeStore(a *app, st *store.Store, path string) (store.Merged, error) {
	source, err := store.OpenExisting(path)
	if err != nil {
		return store.Merged{}, err
	}
	defer source.Close()
	merged, err := st.Merge(a.ctx, source, nil)
	if err != nil {
		return merged, err
	}
	parts := []string{words.Count(merged.Results, "new result")}
	for _, part := range []struct {
		n    int
		text string
	}{
		{merged.Unfinished, "unfinished"},
		{merged.Kept, "already here"},
		{merged.Extended, "of them with new evaluations"},
		{merged.Repaired, "of them repaired"},
		{merged.Different, "of them with another model or other numbers there (those here stay)"},
		{merged.Busy, "left out while running here"},
		{merged.Bare, "without files in " + source.Folder()},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprint(part.n, " ", part.text))
		}
	}
	_, err = fmt.Fprintf(a.stdout, "%s: %s\n", path, strings.Join(parts, ", "))
	return merged, err
}
