//go:build !linux

package output

import "os"

func createUnnamed(_, _ string) (f *os.File, link func(path string) error) { return nil, nil }
