package machine

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func bounds() []bound {
	root := os.DirFS("/")
	return append(residentBounds(root), mappedBounds(root)...)
}

// residentBounds are the limits on pages in use.
func residentBounds(root fs.FS) (all []bound) {
	if kB, ok := number(root, "proc/meminfo", "MemAvailable:"); ok {
		all = append(all, bound{kB << 10, physical})
	}
	for _, v := range cgroupVersions {
		for _, dir := range v.folders(root) {
			limit, limited := number(root, path.Join(dir, v.limit), "")
			if !limited {
				continue
			}
			used, _ := number(root, path.Join(dir, v.usage), "")
			for _, key := range []string{"active_file", "inactive_file"} { // the kernel evicts these first
				cached, _ := number(root, path.Join(dir, "memory.stat"), v.statPrefix+key)
				used -= cached
			}
			all = append(all, bound{limit - max(0, used), "the cgroup's memory limit"})
		}
	}
	return all
}

// mappedBounds are the limits on address space, of which Go's runtime reserves over
// a gigabyte at the start. It never unmaps its heap, but it reuses what is idle.
func mappedBounds(root fs.FS) (all []bound) {
	for _, r := range []struct {
		resource  int
		key, name string
	}{{unix.RLIMIT_AS, "VmSize:", "ulimit -v"}, {unix.RLIMIT_DATA, "VmData:", "ulimit -d"}} {
		var limit unix.Rlimit
		if unix.Getrlimit(r.resource, &limit) != nil || limit.Cur > math.MaxInt64 {
			continue
		}
		var heap runtime.MemStats
		runtime.ReadMemStats(&heap)
		kB, _ := number(root, "proc/self/status", r.key)
		all = append(all, bound{int64(limit.Cur) - kB<<10 + int64(heap.HeapIdle), r.name})
	}
	return all
}

// A cgroupVersion names the files of the memory controller (see cgroups(7)).
type cgroupVersion struct{ fileSystem, controller, limit, usage, statPrefix string }

var cgroupVersions = []cgroupVersion{
	{"cgroup", "memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"},
	{"cgroup2", "", "memory.max", "memory.current", ""},
}

// folders lists this process's cgroup and its ancestors, whose limits hold too.
func (v cgroupVersion) folders(root fs.FS) (dirs []string) {
	controls := func(list string) bool { return slices.Contains(strings.Split(list, ","), v.controller) }
	var group string
	for _, line := range lines(root, "proc/self/cgroup") { // ID:CONTROLLERS:PATH
		if f := strings.SplitN(line, ":", 3); len(f) == 3 && controls(f[1]) {
			group = f[2]
		}
	}
	for _, line := range lines(root, "proc/self/mountinfo") { // ID PARENT DEVICE TOP POINT … - TYPE SOURCE OPTIONS
		before, after, _ := strings.Cut(line, " - ")
		mount, kind := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(kind) < 3 || kind[0] != v.fileSystem || !controls(kind[2]+",") {
			continue
		}
		// A container sees only the subtree under TOP.
		below, ok := strings.CutPrefix(group+"/", strings.TrimSuffix(mount[3], "/")+"/")
		if !ok {
			continue
		}
		dirs = append(dirs, path.Join(".", mount[4]))
		for name := range strings.FieldsFuncSeq(below, func(r rune) bool { return r == '/' }) {
			dirs = append(dirs, path.Join(dirs[len(dirs)-1], name))
		}
	}
	return dirs
}

func lines(root fs.FS, name string) []string {
	text, _ := fs.ReadFile(root, name) // a missing file sets no limit
	return strings.Split(string(text), "\n")
}

// number reads the whole number after key at the start of a line.
func number(root fs.FS, name, key string) (int64, bool) {
	for _, line := range lines(root, name) {
		if rest, ok := strings.CutPrefix(line, key); ok {
			n, err := strconv.ParseInt(strings.TrimSpace(strings.TrimSuffix(rest, "kB")), 10, 64)
			return n, err == nil
		}
	}
	return 0, false
}
