//go:build amd64 || arm64

package nvidia

import (
	"fmt"
	"reflect"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

const supported = true

func open(path string) (uintptr, error) {
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

// bind points each field of an API at the library's function.
func bind(api any, library uintptr) error {
	for field, value := range reflect.ValueOf(api).Elem().Fields() {
		name := field.Tag.Get("c")
		address, err := purego.Dlsym(library, name)
		if err != nil {
			return fmt.Errorf("it lacks %s", name)
		}
		purego.RegisterFunc(value.Addr().Interface(), address)
	}
	return nil
}

func goString(text *byte) string { return unix.BytePtrToString(text) }
