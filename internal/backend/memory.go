package backend

import (
	"sync"

	"github.com/purecuda/purecuda/internal/base/errs"
)

// Memory is the part of a Device that allocates and copies. No size is ever zero.
type Memory interface {
	// Alloc takes memory from the pool, valid from this point of s on.
	Alloc(s Stream, size int) (uint64, error)
	// Free returns memory to the pool when s reaches this point.
	Free(s Stream, addr uint64) error
	// Trim gives the pool's unused memory back to the system.
	Trim() error
	// Usage returns the bytes that the pool has reserved, and those free on the whole device.
	Usage() (pool, free int, err error)

	// AllocUnpooled allocates outside the pool. FreeUnpooled frees its memory and managed memory, and may block.
	AllocUnpooled(size int) (uint64, error)
	FreeUnpooled(addr uint64) error

	AllocManaged(size int) (Mapping, error)
	// Prefetch moves managed memory to this device, or to the host.
	Prefetch(s Stream, addr uint64, size int, toHost bool) error
	Advise(addr uint64, size int, advice Advice) error

	AllocHost(size int, flags PinFlags) (Mapping, error)
	FreeHost(m Mapping) error
	Register(b []byte, flags PinFlags) (Mapping, error)
	Unregister(m Mapping) error
	// VolatileLock returns what the host must hold to share the pinned memory that starts at addr
	// with the volatile accesses of running kernels. It is nil if atomic accesses are enough.
	VolatileLock(addr uint64) *sync.Mutex

	// CheckRange reports whether another library's pointer leads to size bytes on this device.
	CheckRange(addr uint64, size int) error
	ExportMemory(addr uint64) (IPCHandle, error)
	ImportMemory(h IPCHandle) (uint64, error)
	CloseImport(addr uint64) error
	// Internal marks the allocation at addr as the library's own, which orders its accesses by other means than events.
	Internal(addr uint64)

	// EnablePeer lets this device reach the memory of another of its family, and reports whether it can.
	EnablePeer(other Device) (bool, error)

	Zero(s Stream, addr uint64, size int) error
	// Copy enqueues t. Pageable memory must stay untouched until the caller has waited for s.
	Copy(s Stream, t Transfer) error
}

// A Mapping is memory that the host can address.
type Mapping struct {
	Host []byte
	Addr uint64 // where kernels find it
}

// PinFlags modify pinned memory.
type PinFlags uint8

// The flags, with CUDA's values.
const (
	Portable PinFlags = 1 << iota
	Mapped
	WriteCombined
)

// Advice tells how managed memory will be used.
type Advice int

// The kinds of advice.
const (
	NoAdvice Advice = iota
	ReadMostly
	PreferDevice
	PreferHost
	AccessedByDevice
)

// A Transfer copies Height runs of Width bytes.
type Transfer struct {
	Dst, Src      Side
	Width, Height int
}

// A Side is one end of a Transfer: device memory has only Addr, pageable memory only Host, pinned memory both.
type Side struct {
	Addr  uint64
	Host  []byte
	Pitch int // from one run to the next
}

// Skip returns the side that starts n bytes later.
func (s Side) Skip(n int) Side {
	if s.Addr != 0 {
		s.Addr += uint64(n)
	}
	if s.Host != nil {
		s.Host = s.Host[n:]
	}
	return s
}

// CheckWithin refuses size bytes at addr that pass the end of their allocation, which has length bytes from start on.
func CheckWithin(addr uint64, size int, start, length uint64) error {
	if left := start + length - addr; uint64(size) > left {
		return errs.New(errs.Range, "%d bytes at %#x pass the end of their allocation, which has %d from there on", size, addr, left)
	}
	return nil
}
