package cli

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
)

// version is what --version prints. The Go tool stamps a build with its checkout's tag, or else
// with a version that ends in the commit, and adds "+dirty" if a file was changed. In a user's
// own program, rmfbench is one of the dependencies.
func version() string {
	var stamped string
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if strings.HasPrefix(reflect.TypeFor[app]().PkgPath(), module.Path+"/") {
				stamped = cmp.Or(module.Replace, module).Version
			}
		}
	}
	return fmt.Sprintf("rmfbench %s, %s, %s/%s", cmp.Or(stamped, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
