//go:build !linux && !darwin && !windows

package machine

func bounds() []bound { return nil }
