package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/output"
	"github.com/rmfbench/rmfbench/reports/tables"
)

// marker opens every Markdown report, so that no other file is taken for one.
const marker = "<!-- Written by bench report, which will overwrite any edits. -->\n"

// WriteMarkdown writes the report to a file, and beside it the folders figures/,
// as PNG, and tables/, as LaTeX and CSV. It replaces only an earlier report.
func (d *Document) WriteMarkdown(ctx context.Context, path string) error {
	if old, err := os.ReadFile(path); err == nil && len(old) > 0 && !bytes.HasPrefix(old, []byte(strings.TrimSpace(marker))) {
		return fault.Input("%s is not a report, so it was left alone; name another place with --out", path)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.Input("cannot write the report: %w", err)
	}
	if err := d.draw(ctx); err != nil {
		return err
	}
	var files errgroup.Group // each file waits for the disk
	files.SetLimit(4 * runtime.GOMAXPROCS(0))
	beside := func(name string, write func(io.Writer) error) {
		files.Go(func() error { return output.File(filepath.Join(filepath.Dir(path), name), write) })
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s# %s\n", marker, title)
	var err error
	for i, s := range d.sections {
		err = errors.Join(err, s.markdown(&b, beside))
		if i == 0 {
			d.markdownContents(&b)
		}
	}
	if err := errors.Join(err, files.Wait()); err != nil {
		return err
	}
	return output.File(path, func(w io.Writer) error {
		_, err := io.WriteString(w, b.String())
		return err
	})
}

func (d *Document) markdownContents(b *strings.Builder) {
	var links []string
	for _, s := range d.sections {
		if s.level == 2 {
			links = append(links, fmt.Sprintf("[%s](#%s)", s.heading, anchor(s.heading)))
		}
	}
	fmt.Fprintf(b, "\n%s\n", strings.Join(links, " · "))
}

// anchor is GitHub's name for a heading.
func anchor(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ' || r == '-':
			return '-'
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func (s section) markdown(b *strings.Builder, beside func(string, func(io.Writer) error)) error {
	if s.level > 0 {
		fmt.Fprintf(b, "\n%s %s\n", strings.Repeat("#", s.level), tables.Markdown(s.heading))
	}
	for _, text := range s.paragraphs {
		fmt.Fprintf(b, "\n%s\n", tables.Markdown(text))
	}
	lines := func(texts []string, format func(string) string) {
		for i, text := range texts {
			if i == 0 {
				b.WriteByte('\n')
			}
			b.WriteString(format(text))
		}
	}
	lines(s.bullets, func(text string) string { return "- " + tables.Markdown(text) + "\n" })
	lines(s.commands, tables.MarkdownCode)
	for _, t := range s.tables {
		b.WriteByte('\n')
		if err := tables.Write(b, "markdown", t); err != nil {
			return err
		}
		if t.ID != "" {
			stem := "tables/table-" + tables.Slug(t.ID)
			beside(stem+".tex", func(w io.Writer) error { return tables.Write(w, "latex", t) })
			beside(stem+".csv", func(w io.Writer) error { return tables.Write(w, "csv", t) })
			fmt.Fprintf(b, "\n[LaTeX](%s.tex) · [CSV](%s.csv)\n", stem, stem)
		}
	}
	for _, p := range s.pictures {
		if p.png != nil {
			beside(p.file, func(w io.Writer) error {
				_, err := w.Write(p.png)
				return err
			})
			fmt.Fprintf(b, "\n![%s](%s)\n", tables.Markdown(p.title), p.file)
		}
		fmt.Fprintf(b, "\n**%s.** %s\n", tables.Markdown(strings.TrimSuffix(p.title, ".")), tables.Markdown(p.caption))
	}
	return nil
}
