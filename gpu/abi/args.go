package abi

import (
	"unsafe"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/views"
)

const wordBytes = 8

// Value gives a pointer-free value.
func Value[T any](l *Launch, v T) {
	if size := unsafe.Sizeof(v); size <= wordBytes && l.cpu == nil {
		var bits uint64
		if *(*T)(unsafe.Pointer(&bits)) = v; l.args.Word(bits, int(size)) {
			return
		}
	}
	l.value(elem.BytesOf(&v))
}

func (l *Launch) value(bytes []byte) {
	if l.cpu != nil {
		l.cpu.addValue(bytes)
	} else if len(bytes) > 0 {
		l.args.Bytes(bytes)
	}
}

// Slice gives mem as a slice. name is for errors.
func Slice[T any](l *Launch, name string, mem devmem.Mem[T], access driver.Access) {
	if size := elem.Size[T](); l.cpu == nil && size > 0 { // the usual case, without the copies of unwrap.Mem
		devmem.AddArg(driver.Args(l.args), mem, access)
		l.args.Int(l.args.NameLastUse(name)/size, core.Signed)
		return
	}
	x := unwrap.Mem(mem)
	l.slice(name, &x, core.Access(access))
}

func (l *Launch) slice(name string, x *core.Span, access core.Access) {
	if l.cpu != nil {
		l.cpu.addMemory(elem.Bytes([]int{0, x.Len, x.Len}), core.Use{Name: name, Mem: x.Mem, Access: access})
		return
	}
	l.address(name, &x.Mem, access)
	l.args.Int(x.Len, core.Signed)
}

// Pointer gives mem as a pointer to n elements.
func Pointer[T any](l *Launch, name string, mem devmem.Mem[T], n int, access driver.Access) {
	w := first(unwrap.Mem(mem), n, elem.Size[T]())
	if l.cpu != nil {
		l.cpu.addMemory(make([]byte, wordBytes), core.Use{Name: name, Mem: w, Access: core.Access(access)})
		return
	}
	l.address(name, &w, core.Access(access))
}

// first returns the first n elements of x, or a window that carries an error.
func first(x core.Span, n, size int) core.Window {
	if x.Len < n && x.Mem.Err() == nil {
		return core.Failed(errs.New(errs.Range, "it has %d elements, but the kernel needs %d", x.Len, n))
	}
	return x.Mem.Sub(0, min(n, x.Len)*size)
}

func (l *Launch) address(name string, w *core.Window, access core.Access) {
	l.args.Pointer(w, access)
	l.args.NameLastUse(name)
}

// View gives a Matrix, Array, Planar, Wrapping or Tagged of package views as the type of that name in package gpu.
func View[V driver.Arg](l *Launch, name string, v V, access driver.Access) {
	if l.cpu != nil {
		_, isTagged := any(v).(views.Tagged)
		viewOnCPU(l, name, v, access).hasTags = isTagged
		return
	}
	v.AddTo(driver.Args(l.args), access)
	l.args.NameLastUse(name)
}

// PtrAndStride gives p as a gpu.PtrAndStride, which also knows where the memory ends.
func PtrAndStride[T any](l *Launch, name string, p views.PtrAndStride[T], access driver.Access) {
	const lenOffset = 2 * wordBytes
	size := max(elem.Size[T](), 1)
	if l.cpu != nil {
		arg := viewOnCPU(l, name, p, access)
		n := l.cpu.uses[arg.use].Mem.Size() / size
		copy(arg.bytes[lenOffset:], elem.BytesOf(&n))
		return
	}
	l.args.BeginStruct()
	p.AddTo(driver.Args(l.args), access)
	n := l.args.NameLastUse(name) / size
	l.args.Bytes(elem.BytesOf(&n))
	l.args.EndStruct()
}

func viewOnCPU[V driver.Arg](l *Launch, name string, v V, access driver.Access) *argument {
	const largest = unsafe.Sizeof(gpu.Array[byte]{})
	bytes, w := core.DescriptorOf(int(largest), func(args core.Args) { v.AddTo(driver.Args(args), access) })
	return l.cpu.addMemory(bytes, core.Use{Name: name, Mem: w, Access: core.Access(access)})
}
