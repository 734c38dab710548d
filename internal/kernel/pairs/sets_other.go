//go:build !amd64 || purego

package pairs

var sets = map[string]stages{}
