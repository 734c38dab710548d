//go:build !linux || !(amd64 || arm64)

package nvidia

import "errors"

const supported = false

func open(string) (uintptr, error) { return 0, errors.ErrUnsupported }

func bind(any, uintptr) error { return errors.ErrUnsupported }

func goString(*byte) string { return "" }
