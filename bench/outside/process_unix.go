//go:build unix

package outside

import (
	"os"
	"syscall"
)

// The program leads a process group of its own, so one signal reaches all its children.

func askToEnd(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGTERM) }

func killChildren(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // fails when none is left
}
