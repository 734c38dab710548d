// Command gen writes the assembly of the vector kernels, one unit a call. It is
// a module of its own so that the program does not depend on avo.
package main

import (
	"flag"
	"log"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
)

// units emit the functions of one assembly file each. Files add theirs in init.
var units = map[string]func(){}

func main() {
	name := flag.String("unit", "", "the group of kernels to write")
	arm64 := flag.Bool("arm64", false, "write for arm64 instead of amd64")
	flag.Parse()
	if *arm64 {
		ISAs, pass.Compile = []*ISA{NEON}, compileARM64
	}
	emit, ok := units[*name]
	if !ok {
		log.Fatalf("no unit is called %q", *name)
	}
	build.ConstraintExpr("!purego")
	emit()
	build.Generate()
}
