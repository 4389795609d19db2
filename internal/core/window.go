package core

import (
	"cmp"
	"unsafe"

	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// A Window is a range of bytes in an allocation or in pageable Go memory, or an error in place of one.
// The zero Window is empty and belongs to no device.
type Window struct {
	alloc    *Alloc
	pageable *byte
	lease    *Lease
	off      int
	size     int
	readOnly bool
	err      error
}

// Pageable returns a window on Go memory.
func Pageable(b []byte) Window { return Window{pageable: unsafe.SliceData(b), size: len(b)} }

// Failed returns a window that carries err to its first use.
func Failed(err error) Window { return Window{err: err} }

// Err returns the error that the window carries.
func (w Window) Err() error { return w.err }

// Size returns the window's length in bytes.
func (w Window) Size() int { return w.size }

// Alloc returns the allocation, or nil for pageable memory.
func (w Window) Alloc() *Alloc { return w.alloc }

// HasAlloc reports whether the window is on an allocation, without the copy that Alloc makes.
func (w *Window) HasAlloc() bool { return w.alloc != nil }

// Device returns the device of the allocation, or nil.
func (w Window) Device() *Device {
	if w.alloc == nil {
		return nil
	}
	return w.alloc.r.dev
}

// Addr returns the address at which a kernel finds the first byte, or 0 for pageable memory.
func (w Window) Addr() uint64 {
	if w.alloc == nil || w.alloc.addr == 0 { // not through address, for which w would be copied
		return 0
	}
	return w.alloc.addr + uint64(w.off)
}

func (w *Window) address() uint64 {
	if w.alloc == nil || w.alloc.addr == 0 {
		return 0
	}
	return w.alloc.addr + uint64(w.off)
}

// Host returns the bytes of pageable, pinned or managed memory, and otherwise nil.
// Only pageable memory may be touched without waiting for the streams.
func (w Window) Host() []byte {
	switch {
	case w.size == 0:
		return nil
	case w.pageable != nil:
		return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(w.pageable), w.off)), w.size)
	case w.alloc != nil && w.alloc.host != nil:
		return w.alloc.host[w.off : w.off+w.size : w.off+w.size]
	}
	return nil
}

// OnHost reports whether the window is on pageable or pinned memory.
func (w Window) OnHost() bool { return w.pageable != nil || w.alloc != nil && w.alloc.kind == Pinned }

// IsPageable reports whether the window is on pageable Go memory.
func (w Window) IsPageable() bool { return w.pageable != nil }

// Sub returns size bytes from off on. The caller has checked the range; it may be anywhere if empty.
func (w Window) Sub(off, size int) Window {
	w.off += min(off, w.size)
	w.size = size
	return w
}

// ReadOnly returns the window with writing refused.
func (w Window) ReadOnly() Window {
	w.readOnly = true
	return w
}

// IsReadOnly reports whether writing is refused.
func (w Window) IsReadOnly() bool { return w.readOnly }

// Leased returns the window, usable until l ends.
func (w Window) Leased(l *Lease) Window {
	w.lease = l
	return w
}

// Check reports the error that any use of the window would give now.
func (w Window) Check() error {
	if w.err != nil || w.alloc == nil {
		return w.err
	}
	if err := w.lease.check(); err != nil {
		return err
	}
	if closed, _ := w.alloc.r.state(); closed {
		return w.alloc.errFreed()
	}
	return nil
}

// Rescale returns how many elements of type T make up a part of w that has the given size in bytes.
// It refuses a size that is no whole number of them, and a window that is not aligned for them.
func Rescale[T any](w Window, part string, bytes int) (int, error) {
	if err := cmp.Or(w.Check(), elem.Check[T]()); err != nil {
		return 0, err
	}
	size, align := elem.Size[T](), elem.Align[T]()
	if size == 0 || bytes%size != 0 {
		return 0, errs.New(errs.Range, "%s is %d bytes, which is no whole number of %s (%d bytes)", part, bytes, elem.Name[T](), size)
	}
	if past := w.Addr() % uint64(align); past != 0 && w.size > 0 {
		return 0, errs.New(errs.Range, "the memory starts %d bytes past a multiple of %d, the alignment of %s", past, align, elem.Name[T]())
	}
	return bytes / size, nil
}

// Overlaps reports whether the two windows have a byte in common.
func (w Window) Overlaps(x Window) bool { return w.overlaps(&x) }

// Meets is Overlaps without its copies.
func (w *Window) Meets(x *Window) bool { return w.overlaps(x) }

func (w *Window) overlaps(x *Window) bool {
	a, b := w.address(), x.address()
	if a != 0 && b != 0 && w.alloc.host == nil && x.alloc.host == nil && (a >= b+uint64(x.size) || b >= a+uint64(w.size)) {
		return false // device memory far apart, as is usual
	}
	if hw, hx := w.Host(), x.Host(); hw != nil && hx != nil {
		a, b = elem.Address(hw), elem.Address(hx)
	} else if a == 0 || b == 0 || !w.Device().sameFamily(x.Device()) {
		return false
	}
	return w.size > 0 && x.size > 0 && a < b+uint64(x.size) && b < a+uint64(w.size)
}

// Describe formats a value over w for its String method, as in "Matrix[float32] 3x4 on cuda:0".
func Describe(kind, elemType, shape string, w Window) string {
	text := kind
	if elemType != "" {
		text += "[" + elemType + "]"
	}
	if w.err != nil {
		return text + " (" + w.err.Error() + ")"
	}
	text += " " + shape
	switch {
	case w.OnHost():
		text += " on the host"
	case w.alloc != nil:
		text += " on " + w.Device().name
	}
	if w.readOnly {
		text += ", read-only"
	}
	if w.Check() != nil {
		text += ", freed"
	}
	return text
}
