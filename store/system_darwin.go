package store

import "golang.org/x/sys/unix"

func onNetwork(path string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(path, &stat) == nil && stat.Flags&unix.MNT_LOCAL == 0
}
