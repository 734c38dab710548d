// Package nvidia binds the CUDA driver, cuBLASLt and NVRTC, which it loads when
// first asked for a device. Building it needs no CUDA.
package nvidia

import (
	"fmt"
	"unsafe"
)

// A Pointer is an address on a device.
type Pointer uint64

type (
	handle uintptr // an opaque C pointer
	status int32   // zero is success
)

// Each field below is the C function that its tag names.

type driverAPI struct {
	Init          func(flags uint32) status                             `c:"cuInit"`
	Version       func(version *int32) status                           `c:"cuDriverGetVersion"`
	ErrorString   func(s status, text **byte) status                    `c:"cuGetErrorString"`
	DeviceCount   func(count *int32) status                             `c:"cuDeviceGetCount"`
	Device        func(device *int32, ordinal int32) status             `c:"cuDeviceGet"`
	DeviceName    func(name *byte, size, device int32) status           `c:"cuDeviceGetName"`
	Attribute     func(value *int32, attribute, device int32) status    `c:"cuDeviceGetAttribute"`
	RetainContext func(context *handle, device int32) status            `c:"cuDevicePrimaryCtxRetain"`
	SetContext    func(context handle) status                           `c:"cuCtxSetCurrent"`
	MemoryInfo    func(free, total *uint64) status                      `c:"cuMemGetInfo_v2"`
	Allocate      func(p *Pointer, bytes uint64) status                 `c:"cuMemAlloc_v2"`
	Free          func(p Pointer) status                                `c:"cuMemFree_v2"`
	AllocateHost  func(p *unsafe.Pointer, bytes uint64) status          `c:"cuMemAllocHost_v2"`
	FreeHost      func(p unsafe.Pointer) status                         `c:"cuMemFreeHost"`
	LoadModule    func(module *handle, image unsafe.Pointer) status     `c:"cuModuleLoadData"`
	Function      func(f *handle, module handle, name string) status    `c:"cuModuleGetFunction"`
	CreateStream  func(stream *handle, flags uint32) status             `c:"cuStreamCreate"`
	DestroyStream func(stream handle) status                            `c:"cuStreamDestroy_v2"`
	Wait          func(stream handle) status                            `c:"cuStreamSynchronize"`
	BeginCapture  func(stream handle, mode int32) status                `c:"cuStreamBeginCapture_v2"`
	EndCapture    func(stream handle, graph *handle) status             `c:"cuStreamEndCapture"`
	Instantiate   func(exec *handle, graph handle, flags uint64) status `c:"cuGraphInstantiateWithFlags"`
	LaunchGraph   func(exec, stream handle) status                      `c:"cuGraphLaunch"`
	DestroyGraph  func(graph handle) status                             `c:"cuGraphDestroy"`
	DestroyExec   func(exec handle) status                              `c:"cuGraphExecDestroy"`

	Upload   func(to Pointer, from unsafe.Pointer, bytes uint64, stream handle) status `c:"cuMemcpyHtoDAsync_v2"`
	Download func(to unsafe.Pointer, from Pointer, bytes uint64, stream handle) status `c:"cuMemcpyDtoHAsync_v2"`
	Fill     func(to Pointer, word uint32, words uint64, stream handle) status         `c:"cuMemsetD32Async"`

	Launch func(f handle, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32,
		stream handle, parameters, extra *unsafe.Pointer) status `c:"cuLaunchKernel"`
}

type blasAPI struct {
	Create            func(blas *handle) status                                                      `c:"cublasLtCreate"`
	ErrorString       func(s status) string                                                          `c:"cublasLtGetStatusString"`
	CreateOperation   func(operation *handle, compute, scale int32) status                           `c:"cublasLtMatmulDescCreate"`
	SetOperation      func(operation handle, key int32, value unsafe.Pointer, bytes uint64) status   `c:"cublasLtMatmulDescSetAttribute"`
	DestroyOperation  func(operation handle) status                                                  `c:"cublasLtMatmulDescDestroy"`
	CreateLayout      func(layout *handle, element int32, rows, columns uint64, stride int64) status `c:"cublasLtMatrixLayoutCreate"`
	DestroyLayout     func(layout handle) status                                                     `c:"cublasLtMatrixLayoutDestroy"`
	CreatePreference  func(preference *handle) status                                                `c:"cublasLtMatmulPreferenceCreate"`
	SetPreference     func(preference handle, key int32, value unsafe.Pointer, bytes uint64) status  `c:"cublasLtMatmulPreferenceSetAttribute"`
	DestroyPreference func(preference handle) status                                                 `c:"cublasLtMatmulPreferenceDestroy"`

	Choose func(blas, operation, a, b, c, d, preference handle, wanted int32, choices *choice, found *int32) status `c:"cublasLtMatmulAlgoGetHeuristic"`

	Multiply func(blas, operation handle, alpha unsafe.Pointer, a Pointer, aLayout handle, b Pointer, bLayout handle,
		beta unsafe.Pointer, c Pointer, cLayout handle, d Pointer, dLayout handle,
		algo *algorithm, workspace Pointer, workspaceBytes uint64, stream handle) status `c:"cublasLtMatmul"`
}

type compilerAPI struct {
	ErrorString func(s status) string `c:"nvrtcGetErrorString"`

	Create func(program *handle, source, name string, headers int32, texts, names **byte) status `c:"nvrtcCreateProgram"`

	Destroy   func(program *handle) status                             `c:"nvrtcDestroyProgram"`
	Compile   func(program handle, count int32, options **byte) status `c:"nvrtcCompileProgram"`
	LogSize   func(program handle, size *uint64) status                `c:"nvrtcGetProgramLogSize"`
	Log       func(program handle, log *byte) status                   `c:"nvrtcGetProgramLog"`
	ImageSize func(program handle, size *uint64) status                `c:"nvrtcGetCUBINSize"`
	Image     func(program handle, image *byte) status                 `c:"nvrtcGetCUBIN"`
}

// algorithm is cublasLtMatmulAlgo_t.
type algorithm [8]uint64

// choice is cublasLtMatmulHeuristicResult_t.
type choice struct {
	algo  algorithm
	_     uint64 // workspaceSize
	state status
	_     float32 // wavesCount
	_     [4]int32
}

// The headers' constants. headers_test.go gives their C names.
const (
	outOfMemory       = 2
	capabilityMajor   = 75
	capabilityMinor   = 76
	streamNonBlocking = 1
	captureOwnThread  = 1

	realFloat32      = 0
	realBFloat16     = 14
	computeFloat32   = 68
	computeTF32      = 77
	transposed       = 1
	transposeA       = 3
	transposeB       = 4
	preferWorkspace  = 1
	preferReductions = 3
	preferAlignmentA = 5
	preferAlignmentB = 6
	preferAlignmentC = 7
	preferAlignmentD = 8
	reduceInFloat32  = 2

	invalidOption = 5
)

// The process has one set of libraries.
var (
	driver   driverAPI
	blas     blasAPI
	compiler compilerAPI
)

// failure is nil for success, and otherwise says what the driver could not do.
func (s status) failure(doing string) error {
	if s == 0 {
		return nil
	}
	var text *byte
	if driver.ErrorString(s, &text) != 0 || text == nil {
		return fmt.Errorf("%s: CUDA error %d", doing, s)
	}
	return fmt.Errorf("%s: %s (CUDA error %d)", doing, goString(text), s)
}

func (s status) blasFailure(doing string) error {
	if s == 0 {
		return nil
	}
	return fmt.Errorf("%s: %s (cuBLASLt error %d)", doing, blas.ErrorString(s), s)
}
