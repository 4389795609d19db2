package devmem

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// A Var owns one value in device memory, such as a counter or the result of a reduction.
type Var[T any] struct {
	memMarker[T]
	buffer *Buffer[T]
}

// NewVar returns a copy of value on the stream's device.
func NewVar[T any](s *driver.Stream, value T) (*Var[T], error) {
	b, err := allocate[T]("devmem.NewVar", s, 1, core.Request{From: elem.BytesOf(&value)})
	if err != nil {
		return nil, err
	}
	return &Var[T]{buffer: b}, nil
}

// Get waits for the stream's earlier work and returns the value.
func (v *Var[T]) Get(s *driver.Stream) (T, error) {
	var value [1]T
	err := copySpan[T](s, pageable(value[:]), v.Slice().core())
	return value[0], result(s, "Var.Get", err)
}

// Set enqueues a change of the value.
func (v *Var[T]) Set(s *driver.Stream, value T) error {
	return result(s, "Var.Set", copySpan[T](s, v.Slice().core(), pageable([]T{value})))
}

// Free is [Buffer.Free].
func (v *Var[T]) Free() error { return errs.In("Var.Free", free(v.Slice().core().Mem)) }

// Slice returns the variable as a slice of one element.
func (v *Var[T]) Slice() Slice[T] {
	if v == nil {
		return failed[T](errNilMemory)
	}
	return v.buffer.Slice()
}

// Len returns 1.
func (v *Var[T]) Len() int { return v.Slice().Len() }

// SizeBytes is [Slice.SizeBytes].
func (v *Var[T]) SizeBytes() int { return v.Slice().SizeBytes() }

// Empty returns false.
func (v *Var[T]) Empty() bool { return v.Slice().Empty() }

// OnDevice returns true.
func (v *Var[T]) OnDevice() bool { return true }

// Device is [Slice.Device].
func (v *Var[T]) Device() *driver.Device { return v.Slice().Device() }

// Ptr is [Slice.Ptr].
func (v *Var[T]) Ptr() uint64 { return v.Slice().Ptr() }

// Err is [Slice.Err].
func (v *Var[T]) Err() error { return v.Slice().Err() }

// AddTo is [Slice.AddTo].
func (v *Var[T]) AddTo(args driver.Args, access driver.Access) { v.Slice().AddTo(args, access) }

// String is [Slice.String].
func (v *Var[T]) String() string { return v.Slice().describe("Var") }
