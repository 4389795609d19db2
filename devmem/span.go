package devmem

import (
	"cmp"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A Span is a run of elements on either side: a [Mem], a [Host] or a [*Pinned].
type Span[T any] interface {
	// Len returns the number of elements.
	Len() int
	// SizeBytes returns the size in bytes.
	SizeBytes() int
	// Empty reports whether there are no elements.
	Empty() bool
	// OnDevice reports whether this is device memory.
	OnDevice() bool
	// Device returns the device that the memory is on or is pinned for, and nil for a plain slice.
	Device() *driver.Device
	// Ptr returns the raw address of the first element, on its own side. It keeps nothing alive.
	Ptr() uint64
	// Err returns the error that any use would give.
	Err() error

	core.SealedSpan[T]
}

// The types that embed these have the methods that seal Span and Mem.
type (
	spanMarker[T any] = core.SpanMarker[T]
	memMarker[T any]  = core.MemMarker[T]
)

func openSpan[T any](x Span[T]) core.Span {
	switch x := x.(type) { // not a method call, which would move x to the heap
	case Host[T]:
		return x.core()
	case *Pinned[T]:
		return x.Span().core()
	}
	mem, _ := x.(Mem[T])
	return SliceOf(mem).core()
}

// Copy copies src to dst, which has the same length, from any side to any side.
//
// It is done with plain slices when it returns. Between device and pinned memory it is only enqueued.
// The stream is on the device of the memory, or if there are two, on either. Two GPUs copy directly
// where they have peer access; otherwise the data passes through the host, and Copy waits for it.
func Copy[T any](s *driver.Stream, dst, src Span[T]) error {
	return result(s, "devmem.Copy", copySpan[T](s, openSpan(dst), openSpan(src)))
}

func copySpan[T any](s *driver.Stream, dst, src core.Span) error {
	if err := cmp.Or(errs.In("dst", dst.Mem.Err()), errs.In("src", src.Mem.Err())); err != nil {
		return err
	}
	if dst.Len != src.Len {
		return errs.New(ErrRange, "dst has %d elements, src has %d", dst.Len, src.Len)
	}
	return core.Copy((*core.Stream)(s), dst.Column(elem.Size[T]()), src.Column(elem.Size[T]()))
}
