package cuda

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/sys/dl"
)

// A jit is the options of one compilation, and the log that it writes to.
type jit struct {
	options []cu.JitOption
	values  []uintptr
	log     []byte
	pins    runtime.Pinner // the linker keeps the addresses of the options and the log
}

func newJIT(opts backend.JITOptions) *jit {
	j := &jit{log: make([]byte, 64<<10)}
	j.pins.Pin(&j.log[0])
	j.set(cu.JitErrorLogBuffer, uintptr(unsafe.Pointer(&j.log[0])))
	j.set(cu.JitErrorLogBufferSizeBytes, uintptr(len(j.log)-1))
	if opts.MaxRegisters > 0 {
		j.set(cu.JitMaxRegisters, uintptr(opts.MaxRegisters))
	}
	if opts.LineInfo {
		j.set(cu.JitGenerateLineInfo, 1)
	}
	j.pins.Pin(&j.options[0])
	j.pins.Pin(&j.values[0])
	return j
}

func (j *jit) set(option cu.JitOption, value uintptr) {
	j.options, j.values = append(j.options, option), append(j.values, value)
}

func (d *device) Load(images []backend.Image, opts backend.JITOptions) (backend.Module, error) {
	j := newJIT(opts)
	defer j.pins.Unpin()
	var m cu.Module
	err := d.Enter(func() error {
		if len(images) > 1 {
			return d.link(images, j, func(cubin []byte) error {
				return d.check("cuModuleLoadData", cu.ModuleLoadData(&m, unsafe.Pointer(&cubin[0])))
			})
		}
		image := unsafe.Pointer(&images[0].Data[0])
		return d.check("cuModuleLoadDataEx", cu.ModuleLoadDataEx(&m, image, uint32(len(j.options)), &j.options[0], &j.values[0]))
	})
	if failure := (*backend.Error)(nil); errors.As(err, &failure) {
		log, _, _ := bytes.Cut(j.log, []byte{0})
		failure.Log = string(bytes.TrimSpace(log))
	}
	return backend.Module(m), err
}

var inputTypes = [...]cu.JitInputType{backend.PTX: cu.JitInputPtx, backend.Cubin: cu.JitInputCubin, backend.Fatbin: cu.JitInputFatbinary}

// Compile goes through the linker, which works side by side on many threads. Loading PTX takes a lock for as long as it compiles.
func (d *device) Compile(image backend.Image) backend.Image {
	if image.Format != backend.PTX {
		return image
	}
	j := newJIT(backend.JITOptions{})
	defer j.pins.Unpin()
	_ = d.Enter(func() error { // Load finds the same error, and has the log
		return d.link([]backend.Image{image}, j, func(cubin []byte) error {
			image = backend.Image{Format: backend.Cubin, Data: bytes.Clone(cubin)}
			return nil
		})
	})
	return image
}

// link gives use the linked images, as a cubin that is valid until it returns.
func (d *device) link(images []backend.Image, j *jit, use func(cubin []byte) error) error {
	var linker cu.LinkState
	if err := d.check("cuLinkCreate_v2", cu.LinkCreateV2(uint32(len(j.options)), &j.options[0], &j.values[0], &linker)); err != nil {
		return err
	}
	defer cu.LinkDestroy(linker)
	for i, image := range images {
		name := dl.CString(fmt.Sprintf("image %d", i+1))
		r := cu.LinkAddDataV2(linker, inputTypes[image.Format], unsafe.Pointer(&image.Data[0]), uint64(len(image.Data)), name, 0, nil, nil)
		if r != cu.Success {
			return d.check("cuLinkAddData_v2", r)
		}
	}
	var (
		cubin unsafe.Pointer // the linker's
		size  uint64
	)
	if err := d.check("cuLinkComplete", cu.LinkComplete(linker, &cubin, &size)); err != nil {
		return err
	}
	return use(unsafe.Slice((*byte)(cubin), size))
}
