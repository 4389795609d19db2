package devmem

import (
	"context"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A Pinned owns page-locked host memory, which a device copies in the background at the full rate of the bus.
type Pinned[T any] struct {
	spanMarker[T]
	all Host[T]
}

// A PinFlag changes how memory is pinned.
type PinFlag uint8

const (
	// Portable lets the streams of every GPU use the memory, not only those of one.
	Portable = PinFlag(backend.Portable)
	// Mapped lets kernels use the memory directly, through [Pinned.Mapped].
	Mapped = PinFlag(backend.Mapped)
	// WriteCombined may speed up uploads, but makes reading on the CPU very slow. It is for [AllocPinned] only.
	WriteCombined = PinFlag(backend.WriteCombined)
)

// AllocPinned returns n zeroed elements of pinned memory. Pinning is slow, so keep and reuse it.
func AllocPinned[T any](dev *driver.Device, n int, flags ...PinFlag) (*Pinned[T], error) {
	return pin[T]("devmem.AllocPinned", n, flags, (*core.Device)(dev).AllocPinned)
}

// Pin pins a Go slice in place. It stays pinned, and is not collected, until Free. Two pins may not overlap.
func Pin[T any](dev *driver.Device, host []T, flags ...PinFlag) (*Pinned[T], error) {
	return pin[T]("devmem.Pin", len(host), flags, func(_ int, flags backend.PinFlags) (*core.Alloc, error) {
		return (*core.Device)(dev).Pin(elem.Bytes(host), flags)
	})
}

func pin[T any](call string, n int, flags []PinFlag, get func(size int, flags backend.PinFlags) (*core.Alloc, error)) (*Pinned[T], error) {
	size, err := elem.SizeOf[T](n)
	if err != nil {
		return nil, errs.In(call, err)
	}
	var all backend.PinFlags
	for _, flag := range flags {
		all |= backend.PinFlags(flag)
	}
	a, err := get(size, all)
	if err != nil {
		return nil, errs.In(call, err)
	}
	return &Pinned[T]{all: core.Seal[Host[T]](core.Span{Mem: a.Window(), Len: n})}, nil
}

// Host waits for the copies and kernels that use the memory, and returns it as a Go slice.
//
// Call it again after enqueuing more. The slice is valid until Free; so that it cannot dangle,
// memory that has been seen this way is never freed by the garbage collector.
func (p *Pinned[T]) Host(ctx context.Context) ([]T, error) {
	return hostSlice[T](ctx, "Pinned.Host", p.Span().core())
}

// hostSlice waits for the work that uses x, which the host can address, and returns x as a Go slice.
func hostSlice[T any](ctx context.Context, call string, x core.Span) ([]T, error) {
	b, err := core.Await(ctx, x.Mem)
	if err != nil {
		return nil, errs.In(call, err)
	}
	return elem.FromBytes[T](b, x.Len), nil
}

// Span returns all of the memory.
func (p *Pinned[T]) Span() Host[T] {
	if p == nil || p.all.Device() == nil {
		return core.Seal[Host[T]](core.Span{Mem: core.Failed(errNilMemory)})
	}
	return p.all
}

// Range returns the elements from start up to end.
func (p *Pinned[T]) Range(start, end int) Span[T] { return p.Span().part("Pinned.Range", start, end) }

// Mapped returns the memory for kernels to use, over the bus. It must have been pinned with the [Mapped] flag.
func (p *Pinned[T]) Mapped() Slice[T] {
	x := p.Span().core()
	if a := x.Mem.Alloc(); a != nil && !a.Mapped() {
		return failed[T](errs.New(driver.ErrArgument, "Pinned.Mapped: the memory was pinned without the Mapped flag"))
	}
	return core.Seal[Slice[T]](x)
}

// Free unpins the memory once the work that uses it has ended. It does not block.
func (p *Pinned[T]) Free() error { return errs.In("Pinned.Free", free(p.Span().core().Mem)) }

// Len is [Host.Len].
func (p *Pinned[T]) Len() int { return p.Span().Len() }

// SizeBytes is [Host.SizeBytes].
func (p *Pinned[T]) SizeBytes() int { return p.Span().SizeBytes() }

// Empty is [Host.Empty].
func (p *Pinned[T]) Empty() bool { return p.Span().Empty() }

// OnDevice returns false.
func (p *Pinned[T]) OnDevice() bool { return false }

// Device is [Host.Device].
func (p *Pinned[T]) Device() *driver.Device { return p.Span().Device() }

// Ptr is [Host.Ptr].
func (p *Pinned[T]) Ptr() uint64 { return p.Span().Ptr() }

// Err is [Host.Err].
func (p *Pinned[T]) Err() error { return p.Span().Err() }

// String is [Host.String].
func (p *Pinned[T]) String() string { return p.Span().describe("Pinned") }
