package devmem

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/core/ipc"
)

// Global returns a module's __device__ or __constant__ variable, as elements of type T. It is valid until the module is closed.
func Global[T any](m *driver.Module, name string) (Slice[T], error) {
	const call = "devmem.Global"
	w, err := (*core.Module)(m).Global(name)
	if err != nil {
		return errorResult[T](call, err)
	}
	return reinterpret[T](call+": variable "+name, w)
}

// Borrow wraps n elements of device memory that another library owns, once the driver has confirmed that they are on dev.
//
// Free, or the garbage collector, gives it back: when the work that uses the memory has ended, release is
// called on a goroutine of its own. The owner must keep the memory until then. release may be nil.
func Borrow[T any](dev *driver.Device, ptr uint64, n int, release func()) (*Buffer[T], error) {
	const call = "devmem.Borrow"
	size, err := elem.SizeOf[T](n)
	if err != nil {
		return nil, errs.In(call, err)
	}
	if align := elem.Align[T](); ptr%uint64(align) != 0 {
		return nil, errs.New(ErrRange, "%s: %#x is not a multiple of %d, the alignment of %s", call, ptr, align, elem.Name[T]())
	}
	a, err := (*core.Device)(dev).Borrow(ptr, size, release)
	return newBuffer[T](call, a, n, err)
}

// AllocShared is [Alloc] for memory that [Export] can hand to other processes. It bypasses the pool, so it is slower.
func AllocShared[T any](s *driver.Stream, n int) (*Buffer[T], error) {
	return allocate[T]("devmem.AllocShared", s, n, core.Request{Kind: core.IPC, Zero: true})
}

// Export returns a line of text by which other processes on this machine import b, which is from [AllocShared].
// It needs a real GPU. Keep b until they have freed their imports: nothing can check that.
func Export[T any](b *Buffer[T]) (string, error) {
	const call = "devmem.Export"
	if err := b.Err(); err != nil {
		return "", errs.In(call, err)
	}
	h, err := b.Slice().core().Mem.Alloc().Export()
	if err != nil {
		return "", errs.In(call, err)
	}
	return ipc.Ticket{Kind: ipc.Memory, Len: b.Len(), Elem: elem.Size[T](), Handle: h}.String(), nil
}

// Import maps the buffer that another process exported. Free unmaps it.
// To order the two processes' work, see [driver.Stream.RecordShared].
func Import[T any](dev *driver.Device, handle string) (*Buffer[T], error) {
	const call = "devmem.Import"
	ticket, err := ipc.Parse(handle, ipc.Memory)
	if err != nil {
		return nil, errs.In(call, err)
	}
	size, err := elem.SizeOf[T](ticket.Len)
	if err != nil {
		return nil, errs.In(call, err)
	}
	if ticket.Elem != elem.Size[T]() {
		return nil, errs.New(ErrElemType, "%s: the buffer has elements of %d bytes, but %s has %d", call, ticket.Elem, elem.Name[T](), elem.Size[T]())
	}
	a, err := (*core.Device)(dev).Import(ticket.Handle, size)
	return newBuffer[T](call, a, ticket.Len, err)
}
