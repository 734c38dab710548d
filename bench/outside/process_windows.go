package outside

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func attributes() *syscall.SysProcAttr { return nil }

// askToEnd ends the program and its children at once: Windows has no signal to ask with.
func askToEnd(p *os.Process) error {
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
}

// killChildren does nothing, since a program that has ended no longer leads to its children.
func killChildren(*os.Process) {}
