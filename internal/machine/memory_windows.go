package machine

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func bounds() []bound {
	var status struct { // MEMORYSTATUSEX
		length, _      uint32
		_, availPhys   uint64
		_, availCommit uint64
		_, _, _        uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	query := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return nil
	}
	return []bound{{int64(status.availPhys), physical}, {int64(status.availCommit), "Windows's commit limit"}}
}
