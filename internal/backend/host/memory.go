package host

import (
	"errors"
	"fmt"
	"sync"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/callsite"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/ptx/interp"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// add gives r an address, if the device has room for it.
func (d *Device) add(r *region) error {
	if !r.onHost {
		if r.size > d.Memory-d.used {
			return failure(backend.OutOfMemory, "out of memory")
		}
		d.used += r.size
	}
	if r.pooled {
		d.pooled += r.size
	}
	if r.dev = d; d.strict {
		r.from = callsite.Here()
	}
	var skew uint64
	if r.data != nil { // kernels see the alignment that the memory has
		r.once.Do(func() {})
		skew = elem.Address(r.data) % 256
	}
	d.memory.place(r, skew)
	return nil
}

func (mc *machine) remove(r *region) {
	if !r.onHost {
		r.dev.used -= r.size
	}
	if r.pooled {
		r.dev.pooled -= r.size
	}
	r.freed, r.freeing, r.history = true, nil, nil
	mc.memory.remove(r)
}

// locate returns the region that holds addr, if this device reaches it.
func (d *Device) locate(addr uint64) (*region, error) {
	r := d.memory.find(addr)
	switch {
	case r == nil:
		return nil, errors.New(d.memory.explain(addr))
	case r.dev != d && !r.portable && !d.peers[r.dev]:
		return nil, fmt.Errorf("it is in %s, which belong to %s", r.describe(), r.dev.name)
	}
	return r, nil
}

// span returns the region that holds size bytes from addr on, and their offset in it.
func (d *Device) span(addr uint64, size int) (*region, int, error) {
	r, err := d.locate(addr)
	if err != nil {
		return nil, 0, failure(backend.InvalidValue, "address %#x: %v", addr, err)
	}
	return r, int(addr - r.base), backend.CheckWithin(addr, size, r.base, uint64(r.size))
}

func (d *Device) allocate(r *region) (uint64, error) {
	err := d.call(func() error { return d.add(r) })
	return r.base, err
}

func (d *Device) allocateMapped(r *region) (backend.Mapping, error) {
	if _, err := d.allocate(r); err != nil {
		return backend.Mapping{}, err
	}
	return backend.Mapping{Host: r.bytes(), Addr: r.base}, nil
}

func (d *Device) Alloc(_ backend.Stream, size int) (uint64, error) {
	return d.allocate(&region{size: size, noun: "device memory", pooled: true})
}

func (d *Device) AllocUnpooled(size int) (uint64, error) {
	return d.allocate(&region{size: size, noun: "device memory"})
}

func (d *Device) AllocManaged(size int) (backend.Mapping, error) {
	return d.allocateMapped(&region{size: size, noun: "managed memory", portable: true})
}

func (d *Device) AllocHost(size int, flags backend.PinFlags) (backend.Mapping, error) {
	return d.Register(hostmem.Aligned(size), flags)
}

func (d *Device) Register(b []byte, flags backend.PinFlags) (backend.Mapping, error) {
	return d.allocateMapped(&region{size: len(b), data: b, noun: "pinned memory", onHost: true, portable: flags&backend.Portable != 0})
}

func (d *Device) Free(handle backend.Stream, addr uint64) error {
	return d.release(d.with(handle, func(s *stream) error {
		r, _, err := d.span(addr, 0)
		if err == nil {
			r.freeing = &task{free: r}
			s.enqueue(r.freeing)
		}
		return err
	}))
}

func (d *Device) FreeUnpooled(addr uint64) error {
	return d.release(func() error {
		r, _, err := d.span(addr, 0)
		if err == nil {
			d.remove(r)
		}
		return err
	})
}

func (d *Device) FreeHost(m backend.Mapping) error   { return d.FreeUnpooled(m.Addr) }
func (d *Device) Unregister(m backend.Mapping) error { return d.FreeUnpooled(m.Addr) }

// Trim has nothing to do, since freed memory goes straight back to Go's allocator.
func (d *Device) Trim() error { return nil }

func (d *Device) Usage() (pool, free int, err error) {
	err = d.call(func() error {
		pool, free = d.pooled, d.Memory-d.used
		return nil
	})
	return pool, free, err
}

// Allocations returns how many allocations of any kind the devices of d's machine have.
func (d *Device) Allocations() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.memory.live.Len()
}

// Prefetch and Advise have nothing to do either: the host and the device share all memory.
func (d *Device) Prefetch(_ backend.Stream, addr uint64, size int, _ bool) error {
	return d.Advise(addr, size, backend.NoAdvice)
}

func (d *Device) Advise(addr uint64, size int, _ backend.Advice) error {
	return d.call(func() error {
		_, _, err := d.span(addr, size)
		return err
	})
}

func (d *Device) CheckRange(addr uint64, size int) error {
	return d.call(func() error {
		r := d.memory.find(addr)
		switch {
		case r == nil || r.onHost:
			return errs.New(errs.Argument, "%#x is not the address of device memory", addr)
		case r.dev != d:
			return errs.New(errs.WrongDevice, "%#x is on %s, not on %s", addr, r.dev.name, d.name)
		}
		return backend.CheckWithin(addr, size, r.base, uint64(r.size))
	})
}

func (d *Device) ExportMemory(uint64) (backend.IPCHandle, error) {
	return backend.IPCHandle{}, errIPC()
}
func (d *Device) ImportMemory(backend.IPCHandle) (uint64, error) { return 0, errIPC() }
func (d *Device) CloseImport(uint64) error                       { return errIPC() }

func (d *Device) Internal(addr uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.memory.find(addr).internal = true
}

func (d *Device) EnablePeer(other backend.Device) (can bool, err error) {
	err = d.call(func() error {
		can = !d.NoPeers
		d.peers[other.(*Device)] = can
		return nil
	})
	return can, err
}

// Bytes implements backend.GoRunner.
func (d *Device) Bytes(addr uint64, size int) ([]byte, error) {
	d.mu.Lock()
	r, off, err := d.span(addr, size)
	d.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return r.bytes()[off : off+size : off+size], nil
}

func (d *Device) VolatileLock(addr uint64) *sync.Mutex { return interp.VolatileLock(addr) }
