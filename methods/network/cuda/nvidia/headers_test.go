//go:build integration && linux

package nvidia

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// toolkit is a folder of NVIDIA's own libraries and headers.
func toolkit(t *testing.T) string {
	folder := os.Getenv("CUDA_TOOLKIT")
	if folder == "" {
		t.Fatal("CUDA_TOOLKIT is not set; run make test-cuda")
	}
	return folder
}

func loadReal(t *testing.T) {
	t.Setenv(variable, toolkit(t))
	if err := loadToolkit(releases[0]); err != nil {
		t.Fatal(err)
	}
}

// The driver comes with a card, so its stub stands in: it has the same symbols.
func TestEverySymbolResolves(t *testing.T) {
	loadReal(t)
	if found, complaints := load(&driver, []string{filepath.Join(toolkit(t), "lib", "stubs", "libcuda.so")}); found == "" {
		t.Fatal(complaints)
	}
	if found, complaints := load(new(driverAPI), candidates("libnvrtc", releases[0])); found != "" || !strings.Contains(complaints, "lacks cuInit") {
		t.Errorf("NVRTC passes for a driver: %s%s", found, complaints)
	}
}

func TestKernelsCompile(t *testing.T) {
	loadReal(t)
	source, err := os.ReadFile("../kernels.cu")
	if err != nil {
		t.Fatal(err)
	}
	emulator, err := os.ReadFile("../testdata/driver.cpp")
	if err != nil {
		t.Fatal(err)
	}
	names := []string{}
	for _, match := range regexp.MustCompile(`(ENTRY|ENTRIES)\((\w\w+)\)[,\n]`).FindAllStringSubmatch(string(emulator), -1) {
		if match[1] == "ENTRY" {
			names = append(names, match[2])
		} else {
			names = append(names, "forward"+match[2], "backward"+match[2], "backwardBoth"+match[2])
		}
	}
	for _, capability := range []int{80, 90} {
		image, log, err := compile(string(source), capability)
		if err != nil || log != "" || len(names) == 0 {
			t.Fatalf("sm_%d, %d kernels: %v\n%s", capability, len(names), err, log)
		}
		for _, name := range names {
			if !bytes.Contains(image, []byte(".text."+name+"\x00")) {
				t.Errorf("sm_%d lacks %s, which the emulator has", capability, name)
			}
		}
	}
	if _, _, err := compile(string(source), 990); !fault.IsInput(err) {
		t.Errorf("an unknown architecture gives %v", err)
	}
	if _, _, err := compile("nonsense", 80); err == nil || !strings.Contains(err.Error(), "kernels.cu(1)") {
		t.Errorf("a syntax error gives %v", err)
	}
}

// The real cuBLASLt checks each attribute's size, even without a card.
func TestProductsAreDescribed(t *testing.T) {
	loadReal(t)
	m := Matrix{Rows: 8, Columns: 8, Stride: 16}
	for arithmetic := range BFloat16 + 1 {
		var p plan
		if err := p.describe(Product{C: m, A: m.T(), B: m.T(), Arithmetic: arithmetic}); err != nil {
			t.Error(err)
		}
		if err := set(blas.SetPreference, p.preference, preferWorkspace, uint32(0)).blasFailure("a short value"); err == nil {
			t.Error("cuBLASLt checks no size")
		}
		p.destroy()
	}
}

var constants = map[string]int{
	"CUDA_SUCCESS": 0, "CUBLAS_STATUS_SUCCESS": 0, "NVRTC_SUCCESS": 0, "CUDA_ERROR_OUT_OF_MEMORY": outOfMemory,
	"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR": capabilityMajor, "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR": capabilityMinor,
	"CU_STREAM_NON_BLOCKING": streamNonBlocking, "CU_STREAM_CAPTURE_MODE_THREAD_LOCAL": captureOwnThread,
	"CUDA_R_32F": realFloat32, "CUDA_R_16BF": realBFloat16, "CUBLAS_COMPUTE_32F": computeFloat32, "CUBLAS_COMPUTE_32F_FAST_TF32": computeTF32,
	"CUBLAS_OP_T": transposed, "CUBLASLT_MATMUL_DESC_TRANSA": transposeA, "CUBLASLT_MATMUL_DESC_TRANSB": transposeB,
	"CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES": preferWorkspace, "CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK": preferReductions,
	"CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES": preferAlignmentA, "CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES": preferAlignmentB,
	"CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES": preferAlignmentC, "CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES": preferAlignmentD,
	"CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE": reduceInFloat32, "NVRTC_ERROR_INVALID_OPTION": invalidOption,
}

// A Go type fits a C type if both travel in an integer register at the same size,
// and, where Go knows what it points to, that has the same size too.
const preamble = `
#include <cstddef>
#include <type_traits>
#include <cuda.h>
#include <cublasLt.h>
#include <nvrtc.h>
template <size_t size, size_t target> struct Go {
	template <class C> static constexpr bool fits() {
		if constexpr (target == 0) return std::is_scalar_v<C> && !std::is_floating_point_v<C> && sizeof(C) == size;
		else return std::is_pointer_v<C> && sizeof(std::remove_pointer_t<C>) == target;
	}
};
template <class Result, class... Types, class R, class... C> constexpr bool matches(R (*)(C...)) {
	return Result::template fits<R>() && (Types::template fits<C>() && ...);
}
constexpr bool same(const char *a, const char *b) { return *a == *b && (!*a || same(a + 1, b + 1)); }
#define TEXT(x) #x
#define EXPANDED(x) TEXT(x)
`

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "Go<8, 1>"
	case reflect.Pointer:
		return fmt.Sprintf("Go<8, %d>", t.Elem().Size())
	}
	return fmt.Sprintf("Go<%d, 0>", t.Size())
}

func TestBindingsAgreeWithTheHeaders(t *testing.T) {
	program := bytes.NewBufferString(preamble)
	for name, value := range constants {
		fmt.Fprintf(program, "static_assert(%s == %d);\n", name, value)
	}
	for _, api := range []any{driver, blas, compiler} {
		for field := range reflect.TypeOf(api).Fields() {
			name, types := field.Tag.Get("c"), []string{describeType(field.Type.Out(0))}
			for in := range field.Type.Ins() {
				types = append(types, describeType(in))
			}
			fmt.Fprintf(program, "static_assert(matches<%s>(%s));\n", strings.Join(types, ", "), name)
			fmt.Fprintf(program, "static_assert(same(EXPANDED(%s), %q), \"the header has a later version\");\n", name, name)
		}
	}
	for field := range reflect.TypeFor[choice]().Fields() {
		if field.Name != "_" {
			fmt.Fprintf(program, "static_assert(offsetof(cublasLtMatmulHeuristicResult_t, %s) == %d);\n", field.Name, field.Offset)
		}
	}
	cmd := exec.CommandContext(t.Context(), "g++", "-std=c++17", "-fsyntax-only", "-I", filepath.Join(toolkit(t), "include"), "-x", "c++", "-")
	cmd.Stdin = program
	if text, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, text)
	}
}
