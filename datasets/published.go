package datasets

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// A published file is pinned to one commit of a repository on GitHub.
type published struct {
	name   string
	folder string   // owner/repository/commit/path
	blob   string   // git's id of the content
	rows   int      // or 0 if that is not known
	hash   string   // how the Hash of all its points starts, if that is known
	source Source   // how to read it
	names  []string // for its columns, if not those of the bare coords

	mu   sync.Mutex
	last *edition // so that the datasets in one file read it once
}

// An edition is a local copy of a published file, read.
type edition struct {
	*reader
	info os.FileInfo
	note string // empty if it is the published edition
}

// whole is the dataset of all the points in a file.
type whole struct{ *published }

func (w whole) files() []*published { return []*published{w.published} }

func (w whole) Load(ctx context.Context, e Entry, o Options) (*Dataset, error) {
	local, err := w.open(ctx, o)
	if err != nil {
		return nil, err
	}
	return local.subset(e, local.Part)
}

// subset is the dataset of some points made from the file.
func (e *edition) subset(of Entry, p Part) (*Dataset, error) {
	d := e.dataset(of.Title, p)
	if e.note != "" {
		d.Notes = append(d.Notes, e.note)
	}
	return d, e.checkEnough(of.Name, len(p.Points)/of.Manifold.Ambient())
}

// open finds or downloads the file, and reads it.
func (p *published) open(ctx context.Context, o Options) (*edition, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	path := p.local(o)
	if path == "" {
		var err error
		if path, err = p.download(ctx, o); err != nil {
			return nil, err
		}
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	if e := p.last; e != nil && os.SameFile(e.info, info) && e.info.ModTime().Equal(info.ModTime()) && e.info.Size() == info.Size() {
		return e, nil
	}
	e, err := p.read(ctx, path)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fault.Input("%w\nThis copy of %s is damaged. Delete it, and the published one is downloaded again", err, p.name)
	}
	e.info, p.last = info, e
	return e, nil
}

func (p *published) read(ctx context.Context, path string) (*edition, error) {
	r, err := newReader(p.source)
	if err != nil {
		return nil, err
	}
	r.File = path
	if err := r.readFile(ctx, path); err != nil {
		return nil, err
	}
	if err := r.checkEnough(p.name, r.count()); err != nil {
		return nil, err
	}
	if p.names != nil {
		r.format.rename(p.names)
	}
	e, rows := &edition{reader: r}, r.count()+r.skipped
	if rows != cmp.Or(p.rows, rows) || !p.matches(r) {
		// A file cut inside its last number still reads, as other numbers.
		if !r.table.Ended() {
			return nil, r.table.RowErrorf(nil, "the last line has no line end, as if the file were cut short; add one if it is whole")
		}
		e.note = fmt.Sprintf("This %s is not the published edition (it has %d rows, and that has %d), so scores on it cannot be compared with the paper's.", p.name, rows, p.rows)
		if rows == cmp.Or(p.rows, rows) {
			e.note = fmt.Sprintf("This %s differs from the published edition, so scores on it cannot be compared with the paper's.", p.name)
		}
	}
	r.table.Close()
	return e, nil
}

// matches reports whether r holds the published points, however they are spelled.
// Without their hash, it can see only through encodings and line ends.
func (p *published) matches(r *reader) bool {
	if p.hash != "" {
		return strings.HasPrefix((&Dataset{Manifold: r.format.manifold, Part: r.Part}).hash(), p.hash)
	}
	if r.table.Text() == "" { // an array
		content, err := os.ReadFile(r.File)
		return err == nil && blobID(string(content)) == p.blob
	}
	text := strings.TrimRight(r.table.Text(), "\n")
	for _, end := range []string{"\n", "", "\n\n"} {
		if blobID(text+end) == p.blob || blobID(strings.ReplaceAll(text+end, "\n", "\r\n")) == p.blob {
			return true
		}
	}
	return false
}
