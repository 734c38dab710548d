// Package dashboard shows a store in a browser while sweeps write to it. Pages
// are made on the server from the reports' tables and figures; a small script
// fetches the open page again and changes what differs.
package dashboard

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"time"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

//go:embed pages static
var files embed.FS

type server struct {
	path   string
	pages  *template.Template
	source func(*store.Store) figures.Source
	latest latestFigure
}

// A page is a template of pages/ and what it shows.
type page struct {
	Template, Title string
	Section         string // the link to mark in the header
	Body            any
}

// Handler serves the store at path, which need not exist yet. Each request opens
// it anew, so it may be created, replaced or removed meanwhile. Nothing is
// written to it. host is the name or address that the server listens on.
func Handler(path, host string, source func(*store.Store) figures.Source) http.Handler {
	s := &server{path: path, source: source, pages: template.Must(template.New("").Funcs(formats).ParseFS(files, "pages/*.html"))}
	mux := http.NewServeMux()
	for pattern, show := range map[string]func(*store.Store, *http.Request) (page, error){
		"/{$}": sweepPage, "/sweeps": sweepsPage, "/sweeps/{sweep}": sweepPage,
		"/sweeps/{sweep}/trials": trialsPage, "/sweeps/{sweep}/figures": s.figuresPage, "/sweeps/{sweep}/runs": runsPage,
		"/runs": runsPage, "/runs/{run}": s.runPage, "/compare": s.comparePage,
		"/": func(*store.Store, *http.Request) (page, error) { return page{}, errNoPage },
	} {
		mux.HandleFunc("GET "+pattern, s.withStore(func(w http.ResponseWriter, r *http.Request, st *store.Store) error {
			p, err := show(st, r)
			if err == nil {
				s.render(w, r, http.StatusOK, p)
			}
			return err
		}))
	}
	mux.HandleFunc("GET /sweeps/{sweep}/figures/{file}", s.withStore(s.sweepFigure))
	mux.HandleFunc("GET /figures/{file}", s.withStore(s.runFigure))
	mux.Handle("GET /static/{file}", http.FileServerFS(files))
	mux.HandleFunc("GET /static/tables.css", func(w http.ResponseWriter, r *http.Request) {
		send(w, r, "tables.css", []byte(tables.Style))
	})
	return guard(host, mux)
}

var errNoPage = errors.New("there is no such page")

// withStore runs a handler on the open store, and shows its error as a page.
func (s *server) withStore(handle func(http.ResponseWriter, *http.Request, *store.Store) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		st, err := store.OpenExisting(s.path)
		status := http.StatusInternalServerError
		if err == nil {
			defer st.Close()
			if err = handle(w, r, st); fault.IsInput(err) {
				status = http.StatusBadRequest
			}
		}
		switch {
		case err == nil:
			return
		case errors.Is(err, store.ErrMissing), errors.Is(err, errNoSweep):
			s.render(w, r, http.StatusOK, page{Template: "empty", Title: "No sweep yet", Body: s.path})
			return
		case errors.Is(err, errNoPage), errors.Is(err, store.ErrNotFound):
			status = http.StatusNotFound
		}
		s.render(w, r, status, page{Template: "error", Title: http.StatusText(status), Body: err.Error()})
	}
}

func (s *server) render(w http.ResponseWriter, r *http.Request, status int, p page) {
	var out bytes.Buffer
	frame := struct {
		page
		Store string
	}{p, s.path}
	if err := errors.Join(
		s.pages.ExecuteTemplate(&out, "top", frame),
		s.pages.ExecuteTemplate(&out, p.Template, p.Body),
		s.pages.ExecuteTemplate(&out, "bottom", nil),
	); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if status != http.StatusOK {
		w.WriteHeader(status)
		_, _ = io.Copy(w, &out) // the reader may have left
		return
	}
	send(w, r, "", out.Bytes())
}

// send answers with content, or with "not modified" if the browser has it.
// The name's extension gives its type, unless one is set.
func send(w http.ResponseWriter, r *http.Request, name string, content []byte) {
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
