package tables

import (
	"math"
	"strconv"

	"github.com/rmfbench/rmfbench/reports/summary"
)

// FormatNumber prints a number with some decimals, or with an exponent if it is huge.
func FormatNumber(x float64, decimals int) string {
	if math.Abs(x) >= 1e7 {
		return strconv.FormatFloat(x, 'e', 2, 64)
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// formatStat prints "mean ± sd", or the mean alone for one seed.
func formatStat(s summary.Stat, decimals int) string {
	if s.N < 2 || !s.Finite() {
		return FormatNumber(s.Mean, decimals)
	}
	return FormatNumber(s.Mean, decimals) + " ± " + FormatNumber(s.SD, decimals)
}

// formatSigned is FormatNumber with a sign before positive numbers too.
func formatSigned(x float64, decimals int) string {
	text := FormatNumber(x, decimals)
	if x > 0 && text[0] != '+' {
		return "+" + text
	}
	return text
}
