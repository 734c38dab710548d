package datasets

import "context"

// These go once bench/score's tests use Registry and Deal.

func Load(ctx context.Context, name string, o Options) (*Dataset, error) {
	return BuiltIn().Open(ctx, name, nil, o)
}

func (d *Dataset) Split(seed uint32) Split {
	s, _ := d.Deal(seed, nil)
	return s
}
