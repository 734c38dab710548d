package dashboard

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/reports/paper"
	"github.com/rmfbench/rmfbench/store"
)

// A picture is a figure in a page. Its query changes whenever its content does,
// which is what makes the browser fetch it again.
type picture struct {
	Title, Caption string
	Path           string // without an extension
	Query          url.Values
}

// Address is where the figure is served in a format.
func (p picture) Address(format string) string { return p.Path + "." + format + "?" + p.Query.Encode() }

// figuresPage shows one of a sweep's figures, and links to the others. Drawing
// all of them after every run would take the cores from the sweep.
func figuresPage(st *store.Store, r *http.Request) (page, error) {
	type choice struct{ ID, Title string }
	var body struct {
		selection
		Choices []choice
		Shown   string
		Picture picture
	}
	var err error
	if body.selection, err = selectSweep(st, r); err != nil {
		return page{}, err
	}
	body.Tab = "/figures"
	var shown paper.Figure
	for _, f := range paper.Figures() {
		if f.Part(body.Summary) == nil {
			continue
		}
		body.Choices = append(body.Choices, choice{f.ID, f.Heading()})
		if asked := r.FormValue("show"); shown.ID == "" || f.ID == asked || f.ID == "samples" && shown.ID != asked {
			shown = f
		}
	}
	if body.Shown = shown.ID; body.Shown != "" {
		body.Picture = picture{
			Title: shown.Title, Path: fmt.Sprintf("/sweeps/%d/figures/%s", body.Sweep.ID, body.Shown),
			Query: url.Values{"v": {fmt.Sprint(body.Sweep.Updated.Unix(), "-", body.Missing, "-", len(body.Cells))}},
		}
		if f, err := shown.Build(st, body.Summary); err != nil { // the other figures can still be chosen
			body.Picture.Caption = err.Error()
		} else {
			body.Picture.Caption = f.Caption
		}
	}
	return page{"figures", body.Sweep.Experiment + ": figures", "sweep", body}, nil
}

func sweepFigure(w http.ResponseWriter, r *http.Request, st *store.Store) error {
	id, _, _ := strings.Cut(r.PathValue("file"), ".")
	chosen, err := selectSweep(st, r)
	if err != nil {
		return err
	}
	recipe, err := paper.FindFigure(id)
	if err != nil {
		return err
	}
	f, err := recipe.Build(st, chosen.Summary)
	if err != nil {
		return err
	}
	return sendFigure(w, r, f)
}

// runPictures are the curves of some runs, and the samples of those that are done.
func runPictures(runs []store.Run) (pictures []picture) {
	add := func(title, name string, runs []store.Run) {
		query, steps := url.Values{}, 0
		for _, run := range runs {
			query.Add("run", strconv.FormatInt(run.ID, 10))
			if steps += run.Steps; run.Status.IsResult() {
				steps++
			}
		}
		query.Set("v", strconv.Itoa(steps))
		if len(runs) > 0 {
			pictures = append(pictures, picture{Title: title, Path: "/figures/" + name, Query: query})
		}
	}
	add("Curves", "curves", slices.DeleteFunc(slices.Clone(runs), func(r store.Run) bool { return r.Steps == 0 }))
	add("Samples", "samples", slices.DeleteFunc(slices.Clone(runs), func(r store.Run) bool { return r.Status != store.Done }))
	return pictures
}

func runFigure(w http.ResponseWriter, r *http.Request, st *store.Store) error {
	name, _, _ := strings.Cut(r.PathValue("file"), ".")
	build := map[string]func(*store.Store, ...store.Run) (*figures.Figure, error){"curves": figures.RunCurves, "samples": figures.RunSamples}[name]
	if build == nil {
		return errNoPage
	}
	runs, err := namedRuns(st, r)
	if err != nil {
		return err
	}
	f, err := build(st, runs...)
	if err != nil {
		return err
	}
	return sendFigure(w, r, f)
}

func sendFigure(w http.ResponseWriter, r *http.Request, f *figures.Figure) error {
	_, format, _ := strings.Cut(r.PathValue("file"), ".")
	var out bytes.Buffer
	if err := f.Write(&out, format); err != nil {
		return err
	}
	send(w, r, r.PathValue("file"), out.Bytes())
	return nil
}
