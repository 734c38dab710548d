package nvidia

import (
	"cmp"
	"errors"
	"unsafe"
)

// A Stream is a queue of work on a device, with the memory that the work uses.
// It serves one goroutine at a time. All methods but Do and Close must be called
// within Do, and all but Wait return before the device has done the work.
// After a failure no more work is queued, and Do returns that failure.
type Stream struct {
	device *Device
	handle handle
	err    error

	workspace Pointer // cuBLASLt's; streams that shared one would not be reproducible
	owned     []Pointer
	pinned    []unsafe.Pointer
	kernels   map[string]handle
	plans     map[Product]*plan
	graphs    map[any]handle // zero for work that has been seen only once
}

// WorkspaceBytes is what each stream holds for cuBLASLt, as NVIDIA advises for Hopper.
const WorkspaceBytes = 32 << 20

// ErrMemory means that the device, or the host's pinned memory, is full.
var ErrMemory = errors.New("out of memory")

// NewStream opens a stream that runs beside all others.
func (d *Device) NewStream() (*Stream, error) {
	if err := d.start(); err != nil {
		return nil, err
	}
	s := &Stream{device: d, kernels: map[string]handle{}, plans: map[Product]*plan{}, graphs: map[any]handle{}}
	if err := s.Do(func() {
		s.check(driver.CreateStream(&s.handle, streamNonBlocking), "creating a stream")
		s.workspace = s.Allocate(WorkspaceBytes / 4)
	}); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Do runs work, and returns the stream's first failure.
func (s *Stream) Do(work func()) error {
	return s.device.within(func() error {
		work()
		return s.err
	})
}

func (s *Stream) check(outcome status, doing string) {
	if outcome == outOfMemory {
		s.err = cmp.Or(s.err, ErrMemory)
	}
	s.err = cmp.Or(s.err, outcome.failure(doing))
}

// Allocate returns room on the device for so many float32 numbers, until Close.
func (s *Stream) Allocate(words int) (p Pointer) {
	if s.err == nil {
		quiet.Lock()
		defer quiet.Unlock()
		if s.check(driver.Allocate(&p, 4*uint64(words)), "allocating memory"); s.err == nil {
			s.owned = append(s.owned, p)
		}
	}
	return p
}

// Pin returns host memory that the device can copy while the host works on, until Close.
func (s *Stream) Pin(words int) []float32 {
	if s.err != nil {
		return nil
	}
	quiet.Lock()
	defer quiet.Unlock()
	var p unsafe.Pointer
	if s.check(driver.AllocateHost(&p, 4*uint64(words)), "pinning memory"); s.err != nil {
		return nil
	}
	s.pinned = append(s.pinned, p)
	return unsafe.Slice((*float32)(p), words)
}

// Clear writes zeros.
func (s *Stream) Clear(to Pointer, words int) {
	if s.err == nil {
		s.check(driver.Fill(to, 0, uint64(words), s.handle), "clearing memory")
	}
}

// Upload copies to the device. from must be left alone, and alive, until Wait.
func (s *Stream) Upload(to Pointer, from []float32) {
	if s.err == nil {
		s.check(driver.Upload(to, unsafe.Pointer(&from[0]), 4*uint64(len(from)), s.handle), "copying to the GPU")
	}
}

// Download copies from the device. to holds the numbers after Wait.
func (s *Stream) Download(to []float32, from Pointer) {
	if s.err == nil {
		s.check(driver.Download(unsafe.Pointer(&to[0]), from, 4*uint64(len(to)), s.handle), "copying from the GPU")
	}
}

// Launch runs a kernel on at least so many threads. The kernel takes one struct
// by value, laid out as *argument is, which is copied before Launch returns.
func Launch[T any](s *Stream, kernel string, threads int, argument *T) {
	const block = 128
	f := s.kernels[kernel]
	if f == 0 && s.err == nil {
		f = s.find(kernel)
	}
	if s.err == nil {
		parameter := unsafe.Pointer(argument)
		s.check(driver.Launch(f, uint32((threads+block-1)/block), 1, 1, block, 1, 1, 0, s.handle, &parameter, nil), kernel)
	}
}

func (s *Stream) find(kernel string) (f handle) {
	quiet.Lock()
	defer quiet.Unlock()
	s.check(driver.Function(&f, s.device.module, kernel), "finding "+kernel)
	s.kernels[kernel] = f
	return f
}

// Wait returns when all queued work is done.
func (s *Stream) Wait() { s.check(driver.Wait(s.handle), "running on the GPU") }

// Repeat queues what enqueue does, which must be the same for equal keys and must
// not allocate or wait. Work that comes a second time is recorded as a CUDA graph,
// and from then on costs the host one call. By then its kernels are loaded and its
// products planned, neither of which may happen during a capture.
func (s *Stream) Repeat(key any, enqueue func()) {
	const mostGraphs = 64 // a solver's rows change from call to call
	exec, seen := s.graphs[key]
	if !seen {
		if len(s.graphs) < mostGraphs {
			s.graphs[key] = 0
		}
		enqueue()
		return
	}
	if exec == 0 && s.err == nil {
		exec = s.capture(enqueue)
		s.graphs[key] = exec
	}
	if s.err == nil {
		s.check(driver.LaunchGraph(exec, s.handle), "launching a graph")
	}
}

func (s *Stream) capture(enqueue func()) (exec handle) {
	quiet.Lock()
	defer quiet.Unlock()
	if s.check(driver.BeginCapture(s.handle, captureOwnThread), "recording a graph"); s.err != nil {
		return 0
	}
	enqueue()
	var graph handle
	if s.check(driver.EndCapture(s.handle, &graph), "recording a graph"); s.err == nil {
		s.check(driver.Instantiate(&exec, graph, 0), "preparing a graph")
	}
	if graph != 0 {
		driver.DestroyGraph(graph)
	}
	return exec
}

// Close waits for the queue and releases everything. A device that has failed
// may refuse; its memory then goes with the process.
func (s *Stream) Close() {
	_ = s.Do(func() {
		if s.handle == 0 {
			return
		}
		s.Wait()
		quiet.Lock()
		defer quiet.Unlock()
		for _, exec := range s.graphs {
			if exec != 0 {
				driver.DestroyExec(exec)
			}
		}
		for _, p := range s.plans {
			p.destroy()
		}
		for _, p := range s.owned {
			driver.Free(p)
		}
		for _, p := range s.pinned {
			driver.FreeHost(p)
		}
		driver.DestroyStream(s.handle)
	})
	*s = Stream{device: s.device, err: errors.New("the stream is closed")}
}
