package nvidia

import (
	"cmp"
	"runtime"
	"sync"
	"unsafe"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// A Device is one GPU. It is safe for concurrent use.
type Device struct {
	Name       string
	Ordinal    int
	Capability int // such as 90 for sm_90

	id                    int32
	start                 func() error // once, on first use
	context, blas, module handle
}

// Devices loads the libraries and lists the visible GPUs, at least one. Each
// will run the kernels of source. Call it once.
func Devices(source string) ([]*Device, error) {
	release, err := loadDriver()
	if err != nil {
		return nil, err
	}
	var count int32
	if err := driver.DeviceCount(&count).failure("counting the GPUs"); err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, fault.Input("the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --engine cpu")
	}
	images := map[int]func() ([]byte, error){}
	var devices []*Device
	for ordinal := range count {
		d := &Device{Ordinal: int(ordinal)}
		var name [256]byte
		var major, minor int32
		if err := cmp.Or(
			driver.Device(&d.id, ordinal), driver.DeviceName(&name[0], int32(len(name)-1), d.id),
			driver.Attribute(&major, capabilityMajor, d.id), driver.Attribute(&minor, capabilityMinor, d.id),
		).failure("describing a GPU"); err != nil {
			return nil, err
		}
		d.Name, d.Capability = goString(&name[0]), int(10*major+minor)
		if images[d.Capability] == nil {
			images[d.Capability] = sync.OnceValues(func() ([]byte, error) {
				image, _, err := compile(source, d.Capability)
				return image, err
			})
		}
		image := images[d.Capability]
		d.start = sync.OnceValue(func() error { return d.prepare(image) })
		devices = append(devices, d)
	}
	const turing = 75 // the oldest that CUDA 13 supports
	if devices[0].Capability < turing {
		release = min(release, 12)
	}
	if err := loadToolkit(release); err != nil {
		return nil, err
	}
	return devices, nil
}

// quiet keeps calls that may wait for a whole device, such as freeing memory,
// from running while any stream is being captured, which they could spoil.
var quiet sync.Mutex

// prepare makes what lasts as long as the process.
func (d *Device) prepare(compiled func() ([]byte, error)) error {
	image, err := compiled()
	if err != nil {
		return err
	}
	if err = driver.RetainContext(&d.context, d.id).failure("creating a context"); err == nil {
		err = d.within(func() error {
			return cmp.Or(
				driver.LoadModule(&d.module, unsafe.Pointer(&image[0])).failure("loading the kernels"),
				blas.Create(&d.blas).blasFailure("starting cuBLASLt"),
			)
		})
	}
	if err != nil {
		return fault.Input("GPU %d (%s) cannot be used: %w; see nvidia-smi, and choose GPUs with CUDA_VISIBLE_DEVICES", d.Ordinal, d.Name, err)
	}
	return nil
}

// within runs work on a thread that has the device's context, which CUDA keeps by thread.
func (d *Device) within(work func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := driver.SetContext(d.context).failure("choosing the GPU"); err != nil {
		return err
	}
	return work()
}

// Free returns the bytes that no process holds just now.
func (d *Device) Free() (int64, error) {
	if err := d.start(); err != nil {
		return 0, err
	}
	var free, total uint64
	err := d.within(func() error { return driver.MemoryInfo(&free, &total).failure("reading the free memory") })
	return int64(free), err
}
