package cuda

import (
	"cmp"
	"sync"
	"unsafe"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
)

func (d *device) AllocManaged(size int) (backend.Mapping, error) {
	var ptr cu.DevicePtr
	if err := d.call("cuMemAllocManaged", func() cu.Result { return cu.MemAllocManaged(&ptr, uint64(size), uint32(cu.MemAttachGlobal)) }); err != nil {
		return backend.Mapping{}, err
	}
	return backend.Mapping{Host: unsafe.Slice(*(**byte)(unsafe.Pointer(&ptr)), size), Addr: uint64(ptr)}, nil
}

func (d *device) Prefetch(s backend.Stream, addr uint64, size int, toHost bool) error {
	if !d.demandPaging {
		return nil // all of it moves at each launch anyway
	}
	to := d.id
	if toHost {
		to = cu.DeviceCpu
	}
	return d.call("cuMemPrefetchAsync", func() cu.Result { return cu.MemPrefetchAsync(cu.DevicePtr(addr), uint64(size), to, cu.Stream(s)) })
}

var advices = [...][]cu.MemAdvice{
	backend.NoAdvice:         {cu.MemAdviseUnsetReadMostly, cu.MemAdviseUnsetPreferredLocation, cu.MemAdviseUnsetAccessedBy},
	backend.ReadMostly:       {cu.MemAdviseSetReadMostly},
	backend.PreferDevice:     {cu.MemAdviseSetPreferredLocation},
	backend.PreferHost:       {cu.MemAdviseSetPreferredLocation},
	backend.AccessedByDevice: {cu.MemAdviseSetAccessedBy},
}

func (d *device) Advise(addr uint64, size int, advice backend.Advice) error {
	if !d.demandPaging {
		return nil
	}
	about := d.id
	if advice == backend.PreferHost {
		about = cu.DeviceCpu
	}
	for _, a := range advices[advice] {
		if err := d.call("cuMemAdvise", func() cu.Result { return cu.MemAdvise(cu.DevicePtr(addr), uint64(size), a, about) }); err != nil {
			return err
		}
	}
	return nil
}

func (d *device) AllocHost(size int, flags backend.PinFlags) (backend.Mapping, error) {
	var p unsafe.Pointer
	if err := d.call("cuMemHostAlloc", func() cu.Result { return cu.MemHostAlloc(&p, uint64(size), uint32(flags|backend.Mapped)) }); err != nil {
		return backend.Mapping{}, err
	}
	return d.locate(unsafe.Slice((*byte)(p), size), d.FreeHost)
}

func (d *device) FreeHost(m backend.Mapping) error {
	return d.call("cuMemFreeHost", func() cu.Result { return cu.MemFreeHost(unsafe.Pointer(&m.Host[0])) })
}

func (d *device) Register(b []byte, flags backend.PinFlags) (backend.Mapping, error) {
	err := d.call("cuMemHostRegister_v2", func() cu.Result {
		return cu.MemHostRegisterV2(unsafe.Pointer(&b[0]), uint64(len(b)), uint32(flags|backend.Mapped))
	})
	if err != nil {
		return backend.Mapping{}, err
	}
	return d.locate(b, d.Unregister)
}

func (d *device) Unregister(m backend.Mapping) error {
	return d.call("cuMemHostUnregister", func() cu.Result { return cu.MemHostUnregister(unsafe.Pointer(&m.Host[0])) })
}

// locate finds where kernels see pinned memory, and calls undo if it cannot.
func (d *device) locate(b []byte, undo func(backend.Mapping) error) (backend.Mapping, error) {
	var ptr cu.DevicePtr
	err := d.call("cuMemHostGetDevicePointer_v2", func() cu.Result { return cu.MemHostGetDevicePointerV2(&ptr, unsafe.Pointer(&b[0]), 0) })
	if err != nil {
		return backend.Mapping{}, cmp.Or(err, undo(backend.Mapping{Host: b}))
	}
	return backend.Mapping{Host: b, Addr: uint64(ptr)}, nil
}

func (d *device) VolatileLock(uint64) *sync.Mutex { return nil }
