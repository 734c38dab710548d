package machine

import "golang.org/x/sys/unix"

// bounds counts all of the memory, since macOS keeps little free and compresses
// other programs' pages on demand.
func bounds() []bound {
	bytes, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return nil
	}
	return []bound{{int64(bytes), physical}}
}
