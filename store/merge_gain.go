package store

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/methods/network"
)

// A gain is what another store's copy of a run adds to ours.
type gain struct {
	adopt       bool // theirs has got further, and takes the place of ours
	sameModel   bool
	different   bool // two results disagree
	evaluations []Evaluation
	files       []string // sorted
	scorer      string   // the latest of both, if there are new evaluations
	seconds     float64
}

// weigh compares their copy of a run with ours. One key need not mean one model: weights
// depend on the instruction set, and an outside program may never repeat itself.
func (s *Store) weigh(ctx context.Context, theirs *replica) (gain, error) {
	ours, err := s.openReplica(theirs.Key)
	if err != nil || ours.ID == 0 {
		return theirs.whole(), err
	}
	defer ours.close()
	lacking, byFiles, err := compareFiles(ctx, ours, theirs)
	if err != nil {
		return gain{}, err
	}
	fresh, byScores := compareScores(ours, theirs)
	g := gain{
		adopt:     !ours.Status.IsResult() && slices.Compare(theirs.rank(), ours.rank()) > 0,
		sameModel: cmp.Or(byFiles, byScores) == agree && (ours.Status == Diverged) == (theirs.Status == Diverged),
	}
	g.different = ours.Status.IsResult() && theirs.Status.IsResult() && (!g.sameModel || byScores == differ)
	if !g.sameModel {
		if g.adopt {
			return theirs.whole(), nil
		}
		return g, nil
	}
	g.evaluations, g.files = fresh, lacking
	if g.adopt && theirs.files[checkpointFile] != nil {
		g.files = slices.Insert(g.files, 0, checkpointFile)
	}
	if len(fresh) > 0 {
		latest := slices.MaxFunc(slices.Concat(ours.evaluations, fresh), func(a, b Evaluation) int { return a.finished.Compare(b.finished) })
		g.scorer, g.seconds = latest.Scorer, theirs.Seconds
	}
	return g, nil
}

// rank orders the copies of a run by how much work they would save.
func (r *replica) rank() []float64 {
	tier := 0.0
	switch {
	case r.Status.IsResult():
		tier = 3
	case r.Has([]string{metric.Training}):
		tier = 2
	case r.files[checkpointFile] != nil:
		tier = 1
	}
	return []float64{tier, float64(r.Steps), r.Seconds}
}

// Evidence says whether two copies of a run hold one model. The greatest decides.
type evidence int

const (
	unknown evidence = iota
	agree
	differ
)

// compareFiles returns their files that ours lacks or has damaged, and what the sound
// ones say of the model, for which an outside run has its points.
func compareFiles(ctx context.Context, ours, theirs *replica) (lacking []string, model evidence, err error) {
	for _, name := range slices.Sorted(maps.Keys(theirs.files)) {
		if name == checkpointFile {
			continue
		} else if ours.files[name] == nil {
			lacking = append(lacking, name)
			continue
		}
		here, err := checksum(ctx, ours.files[name])
		if err != nil {
			return nil, model, err
		}
		there, err := checksum(ctx, theirs.files[name])
		if err != nil {
			return nil, model, err
		}
		found := agree
		if here != there {
			own, ownErr := ours.numbers(name)
			other, otherErr := theirs.numbers(name)
			found = unknown // equal numbers too, since a model's metadata may hold a fitted prior, or only a description
			if otherErr == nil && ownErr != nil {
				lacking = append(lacking, name)
			} else if otherErr == nil && !slices.Equal(own, other) {
				found = differ
			}
		}
		if name == modelFile || strings.HasPrefix(name, pointsPrefix) {
			model = max(model, found)
		}
	}
	return lacking, model, nil
}

// numbers reads the weights or points in a file, and fails if it is damaged.
func (r *replica) numbers(name string) ([]float64, error) {
	switch path := filepath.Join(r.store.RunFolder(r.Key), name); {
	case name == modelFile:
		model, err := network.ReadCheckpoint(path)
		return model.Parts[network.Weights], err
	case strings.HasSuffix(name, extension):
		points, err := r.store.readPoints(path)
		return points.Values, err
	}
	return nil, nil
}

// compareScores returns their evaluations that ours lacks, and what those of both say of the model.
func compareScores(ours, theirs *replica) (fresh []Evaluation, model evidence) {
	if ours.Status.IsResult() && theirs.Status.IsResult() && len(ours.evaluations)+len(theirs.evaluations) == 0 {
		return nil, agree
	}
	for _, e := range theirs.evaluations {
		i := slices.IndexFunc(ours.evaluations, e.sameAs)
		if i < 0 {
			fresh = append(fresh, e)
			continue
		}
		for name, value := range e.Metrics {
			own, shared := ours.evaluations[i].Metrics[name]
			if m := metric.Parse(name); !shared || m.Direction() == metric.Neither || m.Reference != metric.Model {
				continue // such as a time or a floor, which is no score of the model
			}
			if model = max(model, agree); cmp.Compare(own, value) != 0 { // NaN equals NaN here
				model = differ
			}
		}
	}
	return fresh, model
}
