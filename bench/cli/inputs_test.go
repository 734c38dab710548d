package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/store"
)

func TestDataIsSafeInAStoreThatRecordedNoPaths(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	points := func(longitude string) string {
		var text strings.Builder
		text.WriteString("latitude,longitude\n")
		for i := range 80 {
			text.WriteString(strconv.Itoa(i) + "," + longitude + "\n")
		}
		return text.String()
	}
	write("Ann's plan.toml", "[dataset.d]\nfile = 'named.csv'\ncoords = 'latlon'")
	hashed := write("hashed.csv", points("1"))
	d, err := datasets.BuiltIn().Open(t.Context(), "d", map[string]datasets.Source{"d": {File: hashed, Coords: "latlon"}}, datasets.Options{})
	if err != nil {
		t.Fatal(err)
	}
	a := &app{DB: filepath.Join(t.TempDir(), "bench.db"), ctx: t.Context(), registry: experiments.BuiltIn()}
	st, err := store.Open(a.DB)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(
		st.SaveData(store.Data{Key: "k", Name: "d", Hash: d.Hash, Coords: "latlon"}, store.Points{}),
		st.SaveSweep(&store.Sweep{Experiment: "e", Command: `bench run 'Ann'"'"'s plan.toml' --set 'seeds=[0, 1]'`, Entries: []store.Entry{{Run: "r", Data: "k"}}}),
		st.Close(),
	); err != nil {
		t.Fatal(err)
	}
	for path, refused := range map[string]bool{hashed: true, write("named.csv", points("2")): true, write("samples.csv", points("3")): false} {
		if err := a.checkOutput(path, pointsFile); fault.IsInput(err) != refused || (err != nil) != refused {
			t.Errorf("%s gave %v", filepath.Base(path), err)
		}
	}
}
