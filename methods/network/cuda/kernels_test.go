//go:build integration && linux

package cuda

import (
	"fmt"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/methods/network/optimiser"
)

// Without this, the tests of the engine would skip.
func TestTheEmulatorIsThere(t *testing.T) {
	if _, err := cards(); err != nil {
		t.Fatal(err, "; run make test-cuda")
	}
}

func TestArgumentsAgreeWithTheKernels(t *testing.T) {
	var checks strings.Builder
	for name, argument := range map[string]any{
		"Node": nodeArgument{}, "Columns": columnsArgument{}, "Slots": slotsArgument{}, "Operations": operationsArgument{}, "Rounding": roundingArgument{},
	} {
		twin := reflect.TypeOf(argument)
		fmt.Fprintf(&checks, "static_assert(sizeof(%s) == %d);\n", name, twin.Size())
		for field := range twin.Fields() {
			element := field.Type
			if element.Kind() == reflect.Array {
				element = element.Elem()
			}
			class := map[reflect.Kind]string{reflect.Uint64: "pointer", reflect.Float32: "floating_point", reflect.Int32: "integral", reflect.Int64: "integral"}
			member := name + "::" + field.Name
			fmt.Fprintf(&checks, "static_assert(offsetof(%s, %s) == %d && sizeof(%s) == %d && std::is_%s_v<std::remove_extent_t<decltype(%s)>>);\n",
				name, field.Name, field.Offset, member, field.Type.Size(), class[element.Kind()], member)
		}
	}
	fmt.Fprintf(&checks, "static_assert(BIAS == %d && BY_T == %d && BY_R == %d && GATE_T == %d && GATE_R == %d);\n", bias, byT, byR, gateT, gateR)
	fmt.Fprintf(&checks, "static_assert(SUM == %d && SQUARE == %d && RATIO == %d && ZERO == %d);\n", optimiser.Sum, optimiser.Square, optimiser.Ratio, optimiser.Zero)
	cmd := exec.CommandContext(t.Context(), "g++", "-std=c++17", "-fsyntax-only", "-include", "testdata/grid.h", "-x", "c++", "-")
	cmd.Stdin = strings.NewReader("#include <cstddef>\n#include <type_traits>\n" + source + checks.String())
	if text, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, text)
	}
}
