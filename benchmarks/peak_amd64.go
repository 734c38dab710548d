package main

import "golang.org/x/sys/cpu"

// Each loop keeps 15 sums, which covers the latency of two pipelines.
func loopAVX2(turns int)
func loopAVX512(turns int)
func loopBFloat16(turns int)

func probes() map[string]probe {
	const flopPerLane = 15 * 2
	found := map[string]probe{}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		found["avx2"] = probe{loopAVX2, 8 * flopPerLane}
		found["float32"] = found["avx2"]
	}
	if cpu.X86.HasAVX512F {
		found["float32"] = probe{loopAVX512, 16 * flopPerLane}
	}
	if cpu.X86.HasAVX512BF16 {
		found["bfloat16"] = probe{loopBFloat16, 32 * flopPerLane}
	}
	return found
}
