package cuda

import (
	"unsafe"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/elem"
)

func (d *device) Zero(s backend.Stream, addr uint64, size int) error {
	return d.call("cuMemsetD8Async", func() cu.Result { return cu.MemsetD8Async(cu.DevicePtr(addr), 0, uint64(size), cu.Stream(s)) })
}

func (d *device) Copy(s backend.Stream, t backend.Transfer) error {
	if t.Height > 1 && max(t.Dst.Pitch, t.Src.Pitch) <= d.maxPitch {
		return d.copy2D(cu.Stream(s), t)
	}
	if t.Height == 1 && t.Dst.Addr != 0 && t.Src.Addr != 0 && (t.Dst.Host == nil) != (t.Src.Host == nil) {
		// Between pinned memory and the stream's own device the call only enqueues, as a launch does.
		dst, src := unified(t.Dst), unified(t.Src)
		return d.callOn(uintptr(s), "cuMemcpyAsync", func() cu.Result { return cu.MemcpyAsync(dst, src, uint64(t.Width), cu.Stream(s)) })
	}
	// Runs that lie further apart than the largest pitch are few.
	for i := range t.Height {
		dst, src := unified(t.Dst.Skip(i*t.Dst.Pitch)), unified(t.Src.Skip(i*t.Src.Pitch))
		if err := d.call("cuMemcpyAsync", func() cu.Result { return cu.MemcpyAsync(dst, src, uint64(t.Width), cu.Stream(s)) }); err != nil {
			return err
		}
	}
	return nil
}

// unified returns the address from which the driver tells where memory is.
func unified(s backend.Side) cu.DevicePtr {
	if s.Host != nil {
		return cu.DevicePtr(elem.Address(s.Host))
	}
	return cu.DevicePtr(s.Addr)
}

func (d *device) copy2D(s cu.Stream, t backend.Transfer) error {
	c := takeCallArgs()
	defer callArgsPool.Put(c)
	p := &c.copy
	defer func() { *p = cu.Memcpy2DParams{} }()
	p.WidthInBytes, p.Height, p.DstPitch, p.SrcPitch = uint64(t.Width), uint64(t.Height), uint64(t.Dst.Pitch), uint64(t.Src.Pitch)
	p.DstMemoryType, p.DstHost, p.DstDevice = place(t.Dst)
	p.SrcMemoryType, p.SrcHost, p.SrcDevice = place(t.Src)
	return d.call("cuMemcpy2DAsync_v2", func() cu.Result { return cu.Memcpy2DAsyncV2(p, s) })
}

func place(s backend.Side) (cu.MemoryType, unsafe.Pointer, cu.DevicePtr) {
	if s.Host != nil {
		return cu.MemorytypeHost, unsafe.Pointer(&s.Host[0]), 0
	}
	return cu.MemorytypeUnified, nil, cu.DevicePtr(s.Addr)
}
