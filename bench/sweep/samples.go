package sweep

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"maps"
	"math"
	"time"

	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/store"
)

// Scored is samples that were made elsewhere, measured as a sweep's runs are.
type Scored struct {
	score.Result
	// Sets counts the whole sets that the samples fill, SetSize the samples in
	// one, and Needed those that the protocol asks for.
	Sets, SetSize, Needed int

	data    *data
	content string // hash of the samples
	seconds float64
}

// ScoreSamples scores points against a split, floors included. If st is not nil it
// caches the floors; a store that cannot do that only costs time.
func ScoreSamples(ctx context.Context, st *store.Store, d *datasets.Dataset, splitSeed uint32, points []float64) (*Scored, error) {
	began, shared := time.Now(), newData(d, splitSeed)
	result, err := shared.judge.Samples(ctx, points, everyCore)
	if err != nil {
		return nil, err
	}
	var floors map[string]float64
	if st != nil {
		floors, err = shared.references(ctx, st)
	}
	if st == nil || err != nil {
		if floors, err = shared.judge.References(ctx, everyCore); err != nil {
			return nil, err
		}
	}
	maps.Copy(result.Metrics, floors)

	content := sha256.New()
	var word [8]byte
	for _, v := range points {
		binary.LittleEndian.PutUint64(word[:], math.Float64bits(v))
		content.Write(word[:])
	}
	return &Scored{
		Result: result, Sets: len(points) / len(shared.split.Test.Points), SetSize: shared.record.Test, Needed: shared.judge.Needed(),
		data: shared, content: hex.EncodeToString(content.Sum(nil)), seconds: time.Since(began).Seconds(),
	}, nil
}

// Save stores the result as an outside run of the method with this name. It becomes
// the latest of its name and seed, even if the same samples were stored before.
func (s *Scored) Save(st *store.Store, name string, seed int64) (store.Run, error) {
	identity := store.Identity{
		Method: name, Dataset: s.data.Name, Seed: seed, Data: s.data.record.Key, Scorer: Scorer(),
		Settings: map[string]any{"samples.sha256": s.content, "samples.sets": float64(s.Sets)},
	}
	identity.Key = hashOf(identity)
	if err := s.data.save(st); err != nil {
		return store.Run{}, err
	}
	claim, err := st.Claim(identity, here(), "")
	if errors.Is(err, store.ErrFinished) {
		if _, err = st.Remove(store.Filter{Keys: []string{identity.Key}}, false); err == nil {
			claim, err = st.Claim(identity, here(), "")
		}
	}
	if err != nil {
		return store.Run{}, err
	}
	defer claim.Close()
	if err := claim.SaveSamples(s.data.points(s.Samples)); err != nil {
		return store.Run{}, err
	}
	return claim.Run(), claim.Finish(store.Outcome{
		Progress: store.Progress{Seconds: s.seconds}, Status: store.Done, Metrics: s.Metrics, Outside: true,
	})
}
