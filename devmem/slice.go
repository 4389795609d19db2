package devmem

import (
	"fmt"
	"path"
	"reflect"
	"unsafe"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// Mem is device memory with elements of type T: a [Slice], a [*Buffer], a [*Var] or a views.Vector.
type Mem[T any] interface {
	Span[T]
	driver.Arg
	core.SealedMem[T]
}

// A Slice is a window on device memory. It is a small value that owns nothing, but keeps the memory
// from being collected. The zero Slice is empty, suits every device, and is a null pointer to a kernel.
// It also serves as a views.View of one column.
type Slice[T any] core.OpaqueColumn[Slice[T], core.Span, T]

func (x Slice[T]) core() core.Span { return core.Open(x) }

func slice[T any](w core.Window, n int) Slice[T] {
	return core.Seal[Slice[T]](core.Span{Mem: w, Len: n})
}

func failed[T any](err error) Slice[T] { return slice[T](core.Failed(err), 0) }

var errNilMemory = errs.New(errs.Argument, "the memory is nil, or is not a value that package devmem made")

// SliceOf returns all of mem as a Slice.
func SliceOf[T any](mem Mem[T]) Slice[T] {
	switch m := mem.(type) { // not a method call, which would move mem to the heap
	case Slice[T]:
		return m
	case *Buffer[T]:
		return m.Slice()
	case *Var[T]:
		return m.Slice()
	}
	// This package cannot name views.Vector, which is the only Mem that views has.
	if t := reflect.TypeOf(mem); t != nil && t.Kind() == reflect.Struct && t.PkgPath() == viewsPath {
		column := (*core.Matrix)(dataOf(&mem))
		return slice[T](column.Mem, column.Rows)
	}
	return failed[T](errNilMemory)
}

var viewsPath = path.Join(path.Dir(reflect.TypeFor[Stats]().PkgPath()), "views")

// Len returns the number of elements.
func (x Slice[T]) Len() int { return x.core().Len }

// Rows returns the number of elements.
func (x Slice[T]) Rows() int { return x.Len() }

// Cols returns 1.
func (x Slice[T]) Cols() int { return 1 }

// SizeBytes returns the size in bytes.
func (x Slice[T]) SizeBytes() int { return x.core().Mem.Size() }

// Empty reports whether there are no elements.
func (x Slice[T]) Empty() bool { return x.Len() == 0 }

// OnDevice returns true.
func (x Slice[T]) OnDevice() bool { return true }

// Device returns the device that the memory belongs to, or nil for the zero Slice.
func (x Slice[T]) Device() *driver.Device { return (*driver.Device)(x.core().Mem.Device()) }

// Ptr returns the raw device address of the first element.
// It keeps nothing alive: list the slice in LaunchConfig.Uses, or in Stream.Do.
func (x Slice[T]) Ptr() uint64 { return x.core().Mem.Addr() }

// Range returns the elements from start up to end.
func (x Slice[T]) Range(start, end int) Slice[T] {
	return core.Seal[Slice[T]](x.core().Range("Slice.Range", elem.Size[T](), start, end))
}

// ReadOnly returns the slice with writing refused, through it and through all that is made from it.
func (x Slice[T]) ReadOnly() Slice[T] { return slice[T](x.core().Mem.ReadOnly(), x.Len()) }

// IsReadOnly reports whether writing is refused.
func (x Slice[T]) IsReadOnly() bool { return x.core().Mem.IsReadOnly() }

// Err returns the error that any use of the slice would give: from slicing, or because the memory was freed.
func (x Slice[T]) Err() error { return x.core().Mem.Check() }

// CopyFrom enqueues a copy from host, which has the same length. host may be changed as soon as it returns.
func (x Slice[T]) CopyFrom(s *driver.Stream, host []T) error {
	return result(s, "devmem.CopyFrom", copySpan[T](s, x.core(), pageable(host)))
}

// CopyTo copies to host, which has the same length, and so waits for the stream's earlier work.
func (x Slice[T]) CopyTo(s *driver.Stream, host []T) error {
	return result(s, "devmem.CopyTo", copySpan[T](s, pageable(host), x.core()))
}

// Download is CopyTo into a new slice.
func (x Slice[T]) Download(s *driver.Stream) ([]T, error) {
	host, err := x.download(s)
	return host, result(s, "devmem.Download", err)
}

func (x Slice[T]) download(s *driver.Stream) ([]T, error) {
	if err := core.Check((*core.Stream)(s), core.Use{Name: "src", Mem: x.core().Mem}); err != nil {
		return nil, err
	}
	host, err := hostmem.Make[T](x.Len())
	if err == nil {
		err = copySpan[T](s, pageable(host), x.core())
	}
	if err != nil {
		return nil, err
	}
	return host, nil
}

// At waits for the stream's earlier work and returns element i. It is a whole copy, meant for single results.
func (x Slice[T]) At(s *driver.Stream, i int) (T, error) {
	var value [1]T
	err := x.core().Mem.Err()
	if err == nil && (i < 0 || i >= x.Len()) {
		err = errs.New(ErrRange, "index %d is out of range for length %d", i, x.Len())
	}
	if err == nil {
		err = copySpan[T](s, pageable(value[:]), x.Range(i, i+1).core())
	}
	return value[0], result(s, "Slice.At", err)
}

// AddTo gives the slice's pointer as a kernel's next argument.
func (x Slice[T]) AddTo(args driver.Args, access driver.Access) {
	core.Args(args).Pointer(&core.Peek(&x).Mem, core.Access(access))
}

// AddArg is mem.AddTo(args, access), but leaves mem on the caller's stack and takes nil as an error.
func AddArg[T any](args driver.Args, mem Mem[T], access driver.Access) {
	// The fast paths avoid SliceOf, whose copies would be a third of what a launch costs in Go.
	var x *Slice[T]
	if b, ok := mem.(*Buffer[T]); ok && b.valid() {
		x = &b.all
	} else if _, ok := mem.(Slice[T]); ok {
		x = (*Slice[T])(dataOf(&mem))
	} else {
		addOther(args, mem, access)
		return
	}
	core.Args(args).Pointer(&core.Peek(x).Mem, core.Access(access))
}

//go:noinline
func addOther[T any](args driver.Args, mem Mem[T], access driver.Access) {
	SliceOf(mem).AddTo(args, access)
}

// dataOf returns the address of the struct that is in mem.
func dataOf[T any](mem *Mem[T]) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(mem))[1] }

// String gives the type, the length and the device.
func (x Slice[T]) String() string { return x.describe("Slice") }

func (x Slice[T]) describe(kind string) string {
	return core.Describe(kind, elem.Name[T](), fmt.Sprint(x.Len()), x.core().Mem)
}

// Reinterpret returns mem as elements of type U. It must be a whole number of them, and aligned as U is.
func Reinterpret[U, T any](mem Mem[T]) (Slice[U], error) {
	return reinterpret[U]("devmem.Reinterpret", SliceOf(mem).core().Mem)
}

// reinterpret returns w as elements of type T.
func reinterpret[T any](call string, w core.Window) (Slice[T], error) {
	n, err := core.Rescale[T](w, "the memory", w.Size())
	if err != nil {
		return errorResult[T](call, err)
	}
	return slice[T](w, n), nil
}

// errorResult returns err twice: by itself, and in a slice, for callers that ignore it.
func errorResult[T any](call string, err error) (Slice[T], error) {
	err = errs.In(call, err)
	return failed[T](err), err
}
