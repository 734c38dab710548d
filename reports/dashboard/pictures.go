package dashboard

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/reports/paper"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// A picture is a figure in a page. Its query changes whenever its content does,
// which is what makes the browser fetch it again.
type picture struct {
	Title, Caption string
	Path           string // without an extension
	Query          url.Values
	File           string // the name to save it under, without an extension
	Undrawn        bool   // the caption says why
}

// describe takes the caption from a figure, or from the reason that there is none. The rest of the page is still shown.
func (p *picture) describe(f *figures.Figure, err error) {
	if p.Undrawn = err != nil; p.Undrawn {
		p.Caption = "This figure cannot be drawn: " + err.Error()
	} else {
		p.Caption = f.Caption
	}
}

// Address is where the figure is served in a format.
func (p picture) Address(format string) string { return p.Path + "." + format + "?" + p.Query.Encode() }

// figuresPage shows one of a sweep's figures, and links to the others. Drawing
// all of them after every run would take the cores from the sweep.
func (s *server) figuresPage(st *store.Store, r *http.Request) (page, error) {
	type choice struct{ ID, Title string }
	var body struct {
		selection
		Choices []choice
		Shown   string
		Picture picture
	}
	var err error
	if body.selection, err = selectSweep(st, r, "/figures"); err != nil {
		return page{}, err
	}
	var shown paper.Figure
	for _, f := range offered() {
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
			Query: url.Values{"v": {version(body.Summary)}},
			File:  fmt.Sprintf("%s-sweep-%d-figure-%s", cmp.Or(tables.Slug(body.Sweep.Experiment), "rmfbench"), body.Sweep.ID, body.Shown),
		}
		body.Picture.describe(s.build(st, shown, body.Summary))
	}
	return page{"figures", body.Sweep.Experiment + ": figures", "sweep", body}, nil
}

// offered lists the figures of sweeps. The density runs models, so it is drawn only when it is chosen.
func offered() []paper.Figure { return append(paper.Figures(), paper.Figure{Recipe: figures.Density}) }

// version changes whenever a sweep's figures may.
func version(s *summary.Summary) string {
	return fmt.Sprint(s.Sweep.Updated.UnixMicro(), "-", s.Missing, "-", len(s.Cells))
}

// latestFigure is the one last built, which a page and its picture ask for again and again.
type latestFigure struct {
	sync.Mutex
	key    string
	figure *figures.Figure
}

func (s *server) build(st *store.Store, f paper.Figure, sweep *summary.Summary) (*figures.Figure, error) {
	s.latest.Lock()
	defer s.latest.Unlock()
	if key := fmt.Sprint(sweep.Sweep.Key, " ", version(sweep), " ", f.ID); key != s.latest.key {
		built, err := s.source(st).Build(f.Recipe, sweep)
		if err != nil {
			return nil, err
		}
		s.latest.key, s.latest.figure = key, built
	}
	return s.latest.figure, nil
}

func (s *server) sweepFigure(w http.ResponseWriter, r *http.Request, st *store.Store) error {
	id, _, _ := strings.Cut(r.PathValue("file"), ".")
	all, i, err := findSweep(st, r)
	if err != nil {
		return err
	}
	sweep, err := summary.Load(st, all[i])
	if err != nil {
		return err
	}
	recipe, err := paper.FindFigure(id)
	if err != nil {
		return err
	}
	f, err := s.build(st, recipe, sweep)
	if err != nil {
		return err
	}
	return sendFigure(w, r, f)
}

var runFigures = map[string]func(figures.Source, ...store.Run) (*figures.Figure, error){
	"curves": figures.Source.RunCurves, "samples": figures.Source.RunSamples,
}

// runPictures are the curves of some runs, and the samples of those that are done. A trial keeps none.
func runPictures(source figures.Source, runs []store.Run) (pictures []picture) {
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
			p := picture{Title: title, Path: "/figures/" + name, Query: query, File: "run-" + strings.Join(query["run"], "-") + "-" + name}
			p.describe(runFigures[name](source, runs...))
			pictures = append(pictures, p)
		}
	}
	add("Curves", "curves", slices.DeleteFunc(slices.Clone(runs), func(r store.Run) bool { return r.Steps == 0 }))
	add("Samples", "samples", slices.DeleteFunc(slices.Clone(runs), func(r store.Run) bool { return r.Status != store.Done || r.Trial }))
	return pictures
}

func (s *server) runFigure(w http.ResponseWriter, r *http.Request, st *store.Store) error {
	name, _, _ := strings.Cut(r.PathValue("file"), ".")
	build := runFigures[name]
	if build == nil {
		return errNoPage
	}
	runs, err := namedRuns(st, r)
	if err != nil {
		return err
	}
	f, err := build(s.source(st), runs...)
	if err != nil {
		return err
	}
	return sendFigure(w, r, f)
}

func sendFigure(w http.ResponseWriter, r *http.Request, f *figures.Figure) error {
	_, format, _ := strings.Cut(r.PathValue("file"), ".")
	if r.URL.Query().Has("narrow") {
		const phone = 3.4 // inches
		f = f.WithWidth(phone)
	}
	var out bytes.Buffer
	if err := f.Write(&out, format); err != nil {
		return err
	}
	send(w, r, r.PathValue("file"), out.Bytes())
	return nil
}
