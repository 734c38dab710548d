package sweep

import (
	"runtime/debug"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/rmfbench/rmfbench/store"
)

// here describes this program and machine. The commit is the one that the Go
// tool stamped into the binary.
func here() store.Provenance {
	origin := store.Provenance{CPU: strings.TrimSpace(cpuid.CPU.BrandName)}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			switch setting.Key {
			case "vcs.revision":
				origin.Commit = setting.Value
			case "vcs.modified":
				origin.Dirty = setting.Value == "true"
			}
		}
	}
	return origin
}

func (s *Sweep) provenance(t *task) store.Provenance {
	origin := here()
	origin.Threads = t.threads
	if t.program == nil {
		origin.Engine, origin.ISA = s.backend.Name, t.hardware
	}
	return origin
}
