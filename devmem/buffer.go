package devmem

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A Buffer owns device memory. It has the methods of a [Slice] of all of it.
type Buffer[T any] struct {
	memMarker[T]
	all Slice[T]
}

// Alloc returns n zeroed elements on the stream's device.
func Alloc[T any](s *driver.Stream, n int) (*Buffer[T], error) {
	return allocate[T]("devmem.Alloc", s, n, core.Request{Zero: true})
}

// AllocUninit is Alloc without the zeroing. The contents are whatever was there; the emulator makes them 0xDB bytes.
func AllocUninit[T any](s *driver.Stream, n int) (*Buffer[T], error) {
	return allocate[T]("devmem.AllocUninit", s, n, core.Request{})
}

// Upload returns a copy of host on the stream's device.
func Upload[T any](s *driver.Stream, host []T) (*Buffer[T], error) {
	return allocate[T]("devmem.Upload", s, len(host), core.Request{From: elem.Bytes(host)})
}

func allocate[T any](call string, s *driver.Stream, n int, req core.Request) (_ *Buffer[T], err error) {
	var a *core.Alloc
	if req.Size, err = elem.SizeOf[T](n); err == nil {
		a, err = core.Allocate((*core.Stream)(s), req)
	}
	if err != nil {
		return nil, result(s, call, err)
	}
	return &Buffer[T]{all: slice[T](a.Window(), n)}, nil
}

// newBuffer returns a buffer of the n elements in a, or the error of getting a.
func newBuffer[T any](call string, a *core.Alloc, n int, err error) (*Buffer[T], error) {
	if err != nil {
		return nil, errs.In(call, err)
	}
	return &Buffer[T]{all: slice[T](a.Window(), n)}, nil
}

// Free gives the memory back once the work that uses it has ended. It does not block.
// From then on any use of the memory is an error, and so is a second Free.
func (b *Buffer[T]) Free() error { return errs.In("Buffer.Free", free(b.Slice().core().Mem)) }

func free(w core.Window) error {
	if w.Alloc() == nil {
		return errNilMemory
	}
	return w.Alloc().Free()
}

// Slice returns all of the buffer.
func (b *Buffer[T]) Slice() Slice[T] {
	if !b.valid() {
		return failed[T](errNilMemory)
	}
	return b.all
}

func (b *Buffer[T]) valid() bool { return b != nil && core.Peek(&b.all).Mem.HasAlloc() }

// Len is [Slice.Len].
func (b *Buffer[T]) Len() int { return b.Slice().Len() }

// SizeBytes is [Slice.SizeBytes].
func (b *Buffer[T]) SizeBytes() int { return b.Slice().SizeBytes() }

// Empty is [Slice.Empty].
func (b *Buffer[T]) Empty() bool { return b.Slice().Empty() }

// OnDevice returns true.
func (b *Buffer[T]) OnDevice() bool { return true }

// Device is [Slice.Device].
func (b *Buffer[T]) Device() *driver.Device { return b.Slice().Device() }

// Ptr is [Slice.Ptr].
func (b *Buffer[T]) Ptr() uint64 { return b.Slice().Ptr() }

// Range is [Slice.Range].
func (b *Buffer[T]) Range(start, end int) Slice[T] { return b.Slice().Range(start, end) }

// ReadOnly is [Slice.ReadOnly].
func (b *Buffer[T]) ReadOnly() Slice[T] { return b.Slice().ReadOnly() }

// IsReadOnly returns false.
func (b *Buffer[T]) IsReadOnly() bool { return false }

// Err is [Slice.Err].
func (b *Buffer[T]) Err() error { return b.Slice().Err() }

// CopyFrom is [Slice.CopyFrom].
func (b *Buffer[T]) CopyFrom(s *driver.Stream, host []T) error { return b.Slice().CopyFrom(s, host) }

// CopyTo is [Slice.CopyTo].
func (b *Buffer[T]) CopyTo(s *driver.Stream, host []T) error { return b.Slice().CopyTo(s, host) }

// Download is [Slice.Download].
func (b *Buffer[T]) Download(s *driver.Stream) ([]T, error) { return b.Slice().Download(s) }

// AddTo is [Slice.AddTo].
func (b *Buffer[T]) AddTo(args driver.Args, access driver.Access) { b.Slice().AddTo(args, access) }

// String is [Slice.String].
func (b *Buffer[T]) String() string { return b.Slice().describe("Buffer") }
