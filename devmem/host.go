package devmem

import (
	"fmt"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// A Host is a window on host memory, as a [Span]: on a plain Go slice, or on a part of a [Pinned].
type Host[T any] core.OpaqueSpan[Host[T], T]

func (h Host[T]) core() core.Span { return core.Open(h) }

// HostOf returns a plain Go slice as a span. It shares the slice's memory.
func HostOf[T any](host []T) Host[T] { return core.Seal[Host[T]](pageable(host)) }

func pageable[T any](host []T) core.Span {
	if err := elem.Check[T](); err != nil {
		return core.Span{Mem: core.Failed(err)}
	}
	return core.Span{Mem: core.Pageable(elem.Bytes(host)), Len: len(host)}
}

// HostFilled returns a new Go slice of n copies of value.
func HostFilled[T any](n int, value T) ([]T, error) {
	host, err := hostmem.Make[T](n)
	if err != nil {
		return nil, errs.In("devmem.HostFilled", err)
	}
	fillHost(host, value)
	return host, nil
}

func fillHost[T any](host []T, value T) {
	if len(host) > 0 {
		copy(elem.Bytes(host), elem.BytesOf(&value))
		hostmem.Repeat(elem.Bytes(host), elem.Size[T]())
	}
}

// Len returns the number of elements.
func (h Host[T]) Len() int { return h.core().Len }

// SizeBytes returns the size in bytes.
func (h Host[T]) SizeBytes() int { return h.core().Mem.Size() }

// Empty reports whether there are no elements.
func (h Host[T]) Empty() bool { return h.Len() == 0 }

// OnDevice returns false.
func (h Host[T]) OnDevice() bool { return false }

// Device returns the device that the memory is pinned for, or nil for a plain slice.
func (h Host[T]) Device() *driver.Device { return (*driver.Device)(h.core().Mem.Device()) }

// Ptr returns the host address of the first element, or 0 if there is none.
func (h Host[T]) Ptr() uint64 { return elem.Address(h.core().Mem.Host()) }

// Range returns the elements from start up to end.
func (h Host[T]) Range(start, end int) Host[T] { return h.part("Host.Range", start, end) }

func (h Host[T]) part(call string, start, end int) Host[T] {
	return core.Seal[Host[T]](h.core().Range(call, elem.Size[T](), start, end))
}

// Err returns the error that any use would give.
func (h Host[T]) Err() error { return h.core().Mem.Check() }

// String gives the type and the length.
func (h Host[T]) String() string { return h.describe("Host") }

func (h Host[T]) describe(kind string) string {
	return core.Describe(kind, elem.Name[T](), fmt.Sprint(h.Len()), h.core().Mem)
}
