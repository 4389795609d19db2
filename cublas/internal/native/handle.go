package native

import (
	"cmp"
	"errors"
	"unsafe"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A handle is a cublasHandle_t, with room for the arguments of a call, which so allocates nothing.
type handle struct {
	raw  uintptr
	has  binding // what cuBLAS has been told; zero if that is not known
	want binding
	// altered says that the program has had the handle, and may have changed its modes.
	altered bool

	gemm    gemmCall
	runGemm func() error // h.callGemm, made once
}

// A binding is what a call needs of its handle. Work on two streams may run at once, and so needs two workspaces.
type binding struct {
	stream    uintptr
	workspace uint64
	bytes     int
	mathMode  uintptr
}

func newHandle(dev *core.Device) (*handle, error) {
	v, err := Load()
	if err != nil {
		return nil, err
	}
	major, _, _ := v.Parts()
	if err := checkGPU(major, (*driver.Device)(dev).Properties()); err != nil {
		return nil, err
	}
	h := &handle{altered: true}
	h.runGemm = h.callGemm
	err = dev.Backend().Enter(func() error { return check(&procCreate)(procCreate.Call3(uintptr(unsafe.Pointer(&h.raw)), 0, 0)) })
	if failed := (*Error)(nil); errors.As(err, &failed) && failed.Code == notInitialized {
		err = cmp.Or(dev.Fault(), errs.New(errs.OutOfMemory, "%w, which usually means that %s is out of memory", err, dev.Name()))
	}
	if err != nil {
		return nil, err
	}
	return h, nil
}

// prepare gives the handle its modes and its binding. The device's context is current.
func (h *handle) prepare() error {
	if h.has == h.want {
		return nil
	}
	h.has = binding{}
	if h.altered {
		err := cmp.Or(
			check(&procSetPointerMode)(procSetPointerMode.Call3(h.raw, pointerModeHost, 0)),
			check(&procSetAtomicsMode)(procSetAtomicsMode.Call3(h.raw, atomicsNotAllowed, 0)),
			check(&procSetSmCountTarget)(procSetSmCountTarget.Call3(h.raw, 0, 0)),
		)
		if err != nil {
			return err
		}
		h.altered = false
	}
	err := cmp.Or(
		check(&procSetMathMode)(procSetMathMode.Call3(h.raw, h.want.mathMode, 0)),
		check(&procSetStream)(procSetStream.Call3(h.raw, h.want.stream, 0)), // this drops the workspace
		check(&procSetWorkspace)(procSetWorkspace.Call3(h.raw, uintptr(h.want.workspace), uintptr(h.want.bytes))),
	)
	if err == nil {
		h.has = h.want
	}
	return err
}

// A loan is a handle and a stream's workspace, which one call has until end.
type loan struct {
	*handle
	call core.LibraryCall
	pool *pool
}

// begin borrows them for s, and holds the memory.
func (l *loan) begin(s *core.Stream, uses ...core.Use) (err error) {
	dev := s.Device()
	bytes := workspaceSize(dev)
	if l.call, err = core.BeginLibraryCall(s, bytes, uses...); err != nil {
		return err
	}
	l.pool = poolOf(dev)
	if l.handle, err = l.pool.take(s); err != nil {
		l.call.End()
		return err
	}
	l.want = binding{uintptr(l.call.Stream()), l.call.Workspace(), bytes, defaultMath}
	return nil
}

func (l *loan) end() {
	l.pool.put(l.handle)
	l.call.End()
}

// workspaceSize returns what NVIDIA recommends for the device.
func workspaceSize(dev *core.Device) int {
	if dev.Properties().Major >= 9 {
		return 32 << 20
	}
	return 4 << 20
}

// Do calls f with a handle for s.
func Do(s *core.Stream, f func(handle uintptr) error) error {
	var l loan
	if err := l.begin(s); err != nil {
		return err
	}
	defer l.end()
	return l.call.Enter(func() error {
		if err := l.prepare(); err != nil {
			return err
		}
		l.has, l.altered = binding{}, true
		return f(l.raw)
	})
}
