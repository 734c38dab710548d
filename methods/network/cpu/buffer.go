package cpu

import "unsafe"

// grow makes a buffer at least n long. A new one is zero and starts on a cache line.
func grow(buffer *[]float32, n int) {
	if len(*buffer) < n {
		*buffer = aligned(n)
	}
}

func aligned(n int) []float32 {
	const line = 16 // float32s
	memory := make([]float32, n+line)
	clear(memory) // a page that is read before it is written faults twice, and stops every thread
	skip := -int(uintptr(unsafe.Pointer(&memory[0]))/4) & (line - 1)
	return memory[skip:][:n:n]
}
