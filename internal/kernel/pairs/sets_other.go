//go:build !(amd64 || arm64) || purego

package pairs

var sets = map[string]*Set{}
