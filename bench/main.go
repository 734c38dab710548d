// Command bench trains, scores and reports one-step generative models on manifolds.
package main

import (
	"github.com/rmfbench/rmfbench/bench/cli"
	"github.com/rmfbench/rmfbench/experiments"
)

func main() { cli.Main(experiments.BuiltIn()) }
