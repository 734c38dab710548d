package output

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// createUnnamed opens a file in folder that vanishes with this process, unless link gives
// it a name that is free. It returns nil where that cannot be done, as on NFS. Errors call the file name.
func createUnnamed(folder, name string) (f *os.File, link func(path string) error) {
	fd, err := unix.Open(folder, unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return nil, nil
	}
	self := "/proc/self/fd/" + strconv.Itoa(fd)
	if unix.Access(self, unix.F_OK) != nil {
		_ = unix.Close(fd)
		return nil, nil
	}
	return os.NewFile(uintptr(fd), name), func(path string) error {
		return unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	}
}
