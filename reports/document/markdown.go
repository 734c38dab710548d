package document

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/rmfbench/rmfbench/reports/tables"
)

// marker opens every Markdown report, so that no other file is taken for one.
const marker = "<!-- Written by bench report, which will overwrite any edits. -->\n"

// WriteMarkdown writes the report to a file, and beside it the folders figures/,
// as PNG, and tables/, as LaTeX and CSV. writeFile makes each file, several at once.
func (d *Document) WriteMarkdown(ctx context.Context, path string, writeFile func(string, func(io.Writer) error) error) error {
	if err := d.draw(ctx); err != nil {
		return err
	}
	var files errgroup.Group // each file waits for the disk
	files.SetLimit(4 * runtime.GOMAXPROCS(0))
	beside := func(name string, write func(io.Writer) error) {
		files.Go(func() error { return writeFile(filepath.Join(filepath.Dir(path), name), write) })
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
	return writeFile(path, func(w io.Writer) error {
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
	for i, command := range s.commands {
		if i == 0 {
			b.WriteByte('\n')
		}
		b.WriteString(tables.MarkdownCode(command))
	}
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
			file := "figures/figure-" + p.figure.ID + ".png"
			beside(file, func(w io.Writer) error {
				_, err := w.Write(p.png)
				return err
			})
			fmt.Fprintf(b, "\n![%s](%s)\n", tables.Markdown(p.figure.Heading()), file)
		}
		fmt.Fprintf(b, "\n**%s.** %s\n", tables.Markdown(p.figure.Heading()), tables.Markdown(p.caption))
	}
	return nil
}
