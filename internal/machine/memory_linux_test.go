package machine

import (
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/sys/unix"
)

func TestCgroups(t *testing.T) {
	const (
		v1 = "40 36 0:36 / /cg/memory rw - cgroup cgroup rw,memory\n41 36 0:37 / /cg/cpu rw - cgroup cgroup rw,cpu\n"
		v2 = "46 36 0:42 / /cg rw shared:9 - cgroup2 cgroup2 rw,nsdelegate\n"
	)
	for name, c := range map[string]struct {
		groups, mounts string
		files          map[string]string
		want           int64
	}{
		"no limit": {"0::/job\n", v2, map[string]string{"job/memory.max": "max\n"}, 8 << 20},
		"v2, on an ancestor, with a file cache": {"0::/job/step\n", v2, map[string]string{
			"job/step/memory.max": "9000\n", "job/memory.max": "5000\n", "job/memory.current": "4000\n",
			"job/memory.stat": "anon 1000\ninactive_file 2500\nactive_file 500\n",
		}, 4000},
		"v2, in a namespace": {"0::/\n", v2, map[string]string{"memory.max": "5000\n", "memory.current": "6000\n"}, 0},
		"v1": {"4:memory:/job\n1:cpu:/other\n0::/\n", v1, map[string]string{
			"memory/memory.limit_in_bytes": "9223372036854771712\n", "memory/other/memory.limit_in_bytes": "1\n",
			"memory/job/memory.limit_in_bytes": "5000\n", "memory/job/memory.usage_in_bytes": "4000\n",
			"memory/job/memory.stat": "inactive_file 1\ntotal_inactive_file 1000\n",
		}, 2000},
		"v1, in Docker": {"4:memory:/docker/abc\n", strings.Replace(v1, " / ", " /docker/abc ", 1), map[string]string{
			"memory/memory.limit_in_bytes": "5000\n",
		}, 5000},
	} {
		root := fstest.MapFS{
			"proc/meminfo":        {Data: []byte("MemTotal:       16384 kB\nMemAvailable:    8192 kB\n")},
			"proc/self/cgroup":    {Data: []byte(c.groups)},
			"proc/self/mountinfo": {Data: []byte(c.mounts)},
		}
		for file, text := range c.files {
			root["cg/"+file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got, limit := tightest(residentBounds(root)); got != c.want {
			t.Errorf("%s: got %d under %s, want %d", name, got, limit, c.want)
		}
	}
}

// The kernel is the judge: it maps a little less than Memory promises, and refuses a little more.
func TestUlimits(t *testing.T) {
	const slack = 96 << 20 // the runtime may map a 64 MiB arena or a thread's stack meanwhile
	for name, resource := range map[string]int{"ulimit -v": unix.RLIMIT_AS, "ulimit -d": unix.RLIMIT_DATA} {
		t.Run(name, func(t *testing.T) {
			var old unix.Rlimit
			if err := unix.Getrlimit(resource, &old); err != nil {
				t.Fatal(err)
			}
			if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: min(old.Cur, 2<<30), Max: old.Max}); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = unix.Setrlimit(resource, &old) })
			left, limit := Memory()
			if limit != name || left < 2*slack {
				t.Skipf("only %d bytes are left under %s", left, limit)
			}
			for size, fits := range map[int64]bool{left - slack: true, left + slack: false} {
				pages, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
				if (err == nil) != fits {
					t.Errorf("%d bytes are left, and mapping %d gave %v", left, size, err)
				}
				_ = unix.Munmap(pages)
			}
		})
	}
}
