package outside

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// supervise runs cmd so that no process of it outlives its end, its context, or bench:
// Windows ends every process of a job object when its last handle closes.
func supervise(cmd *exec.Cmd) error {
	group, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(group)
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(group, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	// This fails if the program has ended already, which Wait reports.
	joined := cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(group, windows.Handle(process)) })
	return errors.Join(joined, cmd.Wait())
}

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(info.Size(), info.ModTime())
}
