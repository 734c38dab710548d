//go:build unix

package outside

import (
	"fmt"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// watchScript reads the program's process id and waits for its input to close, which
// happens even if bench is killed. It then ends the program's process group, and
// the descendants that have left the group.
const watchScript = `
family() {
	echo "$1"
	for child in $(cat /proc/"$1"/task/*/children || pgrep -P "$1"); do family "$child"; done
}
read -r program || exit
read -r _
all="-$program $(family "$program")"
kill -s TERM -- $all
sleep 1
kill -s KILL -- $all`

// supervise runs cmd so that no process of it outlives its end, its context, or bench.
func supervise(cmd *exec.Cmd) error {
	watcher := exec.Command("/bin/sh", "-c", watchScript)
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watcher.StdinPipe()
	if err == nil {
		err = watcher.Start()
	}
	if err != nil {
		return err
	}
	started, cancelled := make(chan struct{}), false
	defer func() {
		if !cancelled {
			_ = watcher.Process.Kill()
		}
		_ = watcher.Wait() // its status is that of a kill
	}()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		<-started
		cancelled = true
		return lifeline.Close()
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	fmt.Fprintln(lifeline, cmd.Process.Pid)
	close(started)
	err = cmd.Wait()
	if !cancelled {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails when no child is left
	}
	return err
}

// stampOf uses the time of the last change, which no program can set back.
func stampOf(path string) string {
	var info unix.Stat_t
	err := unix.Stat(path, &info)
	return fmt.Sprint(info.Size, info.Mtim, info.Ctim, err)
}
