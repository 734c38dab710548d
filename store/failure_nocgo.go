//go:build !cgo

package store

// Without cgo the package builds, for checks of other platforms, but the driver
// refuses to open anything and says why.
func resultCode(err error) (code int, cause error) { return 0, err }
