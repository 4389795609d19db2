package cuda

import (
	"errors"
	"unsafe"

	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

func (d *device) Alloc(s backend.Stream, size int) (uint64, error) {
	c := takeCallArgs()
	defer callArgsPool.Put(c)
	err := d.callRelaxed(uintptr(s), "cuMemAllocFromPoolAsync", func() cu.Result {
		return cu.MemAllocFromPoolAsync(&c.ptr, uint64(size), d.pool, cu.Stream(s))
	})
	return uint64(c.ptr), err
}

func (d *device) Free(s backend.Stream, addr uint64) error {
	return d.callRelaxed(uintptr(s), "cuMemFreeAsync", func() cu.Result { return cu.MemFreeAsync(cu.DevicePtr(addr), cu.Stream(s)) })
}

func (d *device) Trim() error {
	if !d.pooled {
		return nil
	}
	return d.call("cuMemPoolTrimTo", func() cu.Result { return cu.MemPoolTrimTo(d.pool, 0) })
}

func (d *device) Usage() (pool, free int, err error) {
	var reserved, available, total uint64
	err = d.call("cuMemGetInfo_v2", func() cu.Result { return cu.MemGetInfoV2(&available, &total) })
	if err == nil && d.pooled {
		err = d.call("cuMemPoolGetAttribute", func() cu.Result {
			return cu.MemPoolGetAttribute(d.pool, cu.MempoolAttrReservedMemCurrent, unsafe.Pointer(&reserved))
		})
	}
	return int(reserved), int(available), err
}

func (d *device) AllocUnpooled(size int) (uint64, error) {
	var ptr cu.DevicePtr
	err := d.call("cuMemAlloc_v2", func() cu.Result { return cu.MemAllocV2(&ptr, uint64(size)) })
	return uint64(ptr), err
}

func (d *device) FreeUnpooled(addr uint64) error {
	return d.call("cuMemFree_v2", func() cu.Result { return cu.MemFreeV2(cu.DevicePtr(addr)) })
}

func (d *device) Internal(uint64) {}

func (d *device) CheckRange(addr uint64, size int) error {
	var (
		ordinal       int32
		kind          cu.MemoryType
		start, length uint64
	)
	asked := []cu.PointerAttribute{
		cu.PointerAttributeMemoryType, cu.PointerAttributeDeviceOrdinal, cu.PointerAttributeRangeStartAddr, cu.PointerAttributeRangeSize,
	}
	answers := []unsafe.Pointer{unsafe.Pointer(&kind), unsafe.Pointer(&ordinal), unsafe.Pointer(&start), unsafe.Pointer(&length)}
	err := d.call("cuPointerGetAttributes", func() cu.Result {
		return cu.PointerGetAttributes(uint32(len(asked)), &asked[0], &answers[0], cu.DevicePtr(addr))
	})
	switch {
	case err != nil:
		return err
	case kind != cu.MemorytypeDevice:
		return errs.New(errs.Argument, "%#x is not the address of device memory", addr)
	case cu.Device(ordinal) != d.id:
		return errs.New(errs.WrongDevice, "%#x is on cuda:%d, not on cuda:%d", addr, ordinal, d.id)
	}
	return backend.CheckWithin(addr, size, start, length)
}

func (d *device) ExportMemory(addr uint64) (backend.IPCHandle, error) {
	var h cu.IpcMemHandle
	err := d.call("cuIpcGetMemHandle", func() cu.Result { return cu.IpcGetMemHandle(&h, cu.DevicePtr(addr)) })
	return h.Reserved, err
}

func (d *device) ImportMemory(h backend.IPCHandle) (uint64, error) {
	var ptr cu.DevicePtr
	err := d.call("cuIpcOpenMemHandle_v2", func() cu.Result {
		return cu.IpcOpenMemHandleV2(&ptr, cu.IpcMemHandle{Reserved: h}, uint32(cu.IpcMemLazyEnablePeerAccess))
	})
	return uint64(ptr), explainImport(err)
}

func explainImport(err error) error {
	var failure *backend.Error
	if errors.As(err, &failure) && !errors.Is(err, errs.Fault) {
		failure.Detail += "; a handle opens only in another process on the same machine, while the exporter keeps what it names"
	}
	return err
}

func (d *device) CloseImport(addr uint64) error {
	return d.call("cuIpcCloseMemHandle", func() cu.Result { return cu.IpcCloseMemHandle(cu.DevicePtr(addr)) })
}

func (d *device) EnablePeer(other backend.Device) (bool, error) {
	peer := other.(*device)
	var can int32
	if err := d.check("cuDeviceCanAccessPeer", cu.DeviceCanAccessPeer(&can, d.id, peer.id)); err != nil || can == 0 {
		return false, err
	}
	err := d.call("cuCtxEnablePeerAccess", func() cu.Result {
		switch r := cu.CtxEnablePeerAccess(peer.ctx, 0); r {
		case cu.ErrorTooManyPeers, cu.ErrorPeerAccessUnsupported:
			can = 0
		case cu.ErrorPeerAccessAlreadyEnabled:
		default:
			return r
		}
		return cu.Success
	})
	if err == nil && can != 0 && peer.pooled { // a pool has access rights of its own
		access := &cu.MemAccessDesc{Location: d.location(), Flags: cu.MemAccessFlagsProtReadwrite}
		err = d.call("cuMemPoolSetAccess", func() cu.Result { return cu.MemPoolSetAccess(peer.pool, access, 1) })
	}
	return err == nil && can != 0, err
}
