package nvidia

import (
	"bytes"
	"fmt"
	"runtime"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// compile turns CUDA C++ into machine code for a compute capability, such as 90.
// A driver loads that even from a newer NVRTC of its release, which is not true of PTX.
func compile(source string, capability int) (image []byte, log string, err error) {
	failure := func(s status) error {
		return fmt.Errorf("compiling the kernels for sm_%d: %s\n%s", capability, compiler.ErrorString(s), log)
	}
	var program handle
	if s := compiler.Create(&program, source, "kernels.cu", 0, nil, nil); s != 0 {
		return nil, "", failure(s)
	}
	defer compiler.Destroy(&program)

	var options []*byte
	for _, option := range []string{fmt.Sprint("--gpu-architecture=sm_", capability), "--std=c++17", "--ftz=true"} {
		options = append(options, &append([]byte(option), 0)[0])
	}
	outcome := compiler.Compile(program, int32(len(options)), &options[0])
	runtime.KeepAlive(options)
	fetch := func(size func(handle, *uint64) status, content func(handle, *byte) status) ([]byte, status) {
		var n uint64
		if s := size(program, &n); s != 0 {
			return nil, s
		}
		buffer := make([]byte, n+1)
		return buffer[:n], content(program, &buffer[0])
	}
	text, _ := fetch(compiler.LogSize, compiler.Log)
	log = string(bytes.Trim(text, "\x00\n"))
	if outcome == invalidOption {
		return nil, log, fault.Input("this NVRTC does not know the card's architecture, sm_%d; install one that does, and set %s to its folder", capability, variable)
	}
	if outcome == 0 {
		image, outcome = fetch(compiler.ImageSize, compiler.Image)
	}
	if outcome != 0 {
		return nil, log, failure(outcome)
	}
	return image, log, nil
}
