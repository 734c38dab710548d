package datasets

import (
	"context"
	"slices"

	"github.com/rmfbench/rmfbench/internal/stream"
)

// liuFiles are one set of rotations of Liu et al. (2023), in the copies of Zhong et al.
type liuFiles struct{ train, test *published }

var (
	liuCone   = liu("cone", "db27a4204dcc1fcedd2bed65cd997dbd7a0dcff3", "d7faa0fe285da948d841a55973969dffad0fdb1b")
	liuFisher = liu("fisher24", "b6c2e0d7cb45b2e8a8a9be16164853c15c699a99", "f28d14888e7548252663c8d4196c79bdaa142c71")
	liuLine   = liu("line", "14db899bb95c4af612f546db67df0f5f9410b032", "b7de2104ce268ad7d8cc0b556c33fb92f5137ae0")
)

func liu(stem, trainBlob, testBlob string) liuFiles {
	file := func(name, blob string) *published {
		return &published{name: name, blob: blob, folder: zhongFolder + "raw", source: Source{Coords: matrix.name}}
	}
	return liuFiles{file(stem+"_train.npy", trainBlob), file(stem+"_test.npy", testBlob)}
}

func (l liuFiles) files() []*published { return []*published{l.train, l.test} }

// Load joins the two files, shuffles, and keeps 40,000, as the code of Zhong et al. does.
func (l liuFiles) Load(ctx context.Context, e Entry, o Options) (*Dataset, error) {
	const kept = 40_000
	d := &Dataset{Manifold: so3}
	for _, file := range l.files() {
		local, err := file.open(ctx, o)
		if err != nil {
			return nil, err
		}
		half, err := local.subset(e, local.Part)
		if err != nil {
			return nil, err
		}
		if d.Origin != "" {
			d.Origin += "; "
		}
		d.Points, d.Notes = slices.Concat(d.Points, half.Points), append(d.Notes, half.Notes...)
		d.Origin, d.Skipped = d.Origin+half.Origin, d.Skipped+half.Skipped
	}
	rows := interval(0, d.Count(d.Part))
	shuffle(rows, stream.New(0, "dataset "+e.Name))
	d.Part = d.pick(rows[:min(len(rows), kept)], Format{})
	return d, nil
}
