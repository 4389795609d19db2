package core

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// A class is what is known of a value or a parameter besides its size.
type class uint8

const (
	opaque class = iota
	integer
	float
	descriptor
)

func classOf(p *syntax.Param) class {
	switch {
	case p.Array || p.Type == "" || p.Type[0] == 'b':
		return opaque
	case p.Type[0] == 'f':
		return float
	}
	return integer
}

// kindClasses has the class of each reflect.Kind.
var kindClasses = func() (classes [256]class) {
	for k := reflect.Bool; k <= reflect.Uintptr; k++ {
		classes[k] = integer
	}
	classes[reflect.Float32], classes[reflect.Float64] = float, float
	return classes
}()

func classOfKind(k reflect.Kind) class { return kindClasses[uint8(k)] }

func describe(p *syntax.Param) string {
	switch {
	case p.Array:
		return fmt.Sprintf("a struct of %d bytes aligned to %d", p.Size, p.Align)
	case classOf(p) == float:
		return fmt.Sprintf("a float%d", 8*p.Size)
	case classOf(p) == integer && p.Size == 8:
		return "a pointer or a 64-bit integer"
	case classOf(p) == integer:
		return fmt.Sprintf("a %d-bit integer", 8*p.Size)
	}
	return fmt.Sprintf("%d bytes", p.Size)
}

// put writes value as the next argument or field, and reports whether it did. what describes it in an error.
func (a Args) put(value []byte, c class, what func() string) bool {
	f, p := a.next()
	if f == nil {
		return false
	}
	room := f.launch.Params[p.Offset : p.Offset+p.Size]
	switch want := classOf(p); {
	case f.field >= 0 && len(value) <= p.Size-f.field:
		copy(room[f.field:], value)
		f.field += len(value)
	case f.field >= 0:
		f.refuse("%s of %d bytes at offset %d does not fit in %s", what(), len(value), f.field, describe(p))
	case len(value) != p.Size, c != opaque && want != opaque && c != want:
		f.refuse("got %s of %d bytes, but the kernel takes %s", what(), len(value), describe(p))
	default:
		copy(room, value)
	}
	return f.err == nil
}

// A Sign says which values an integer parameter is taken to hold. PTX itself does not tell.
type Sign uint8

// The signs.
const (
	Either Sign = iota
	Signed
	Unsigned
)

// Int gives an int to an integer parameter of any width that holds its value.
func (a Args) Int(v int, sign Sign) {
	if w := a.nextWord(); (w.is(integer, 4) || w.is(integer, 8)) && v>>31 == 0 {
		a.f.putWord(w, uint64(v))
	} else {
		a.putInt(v, sign)
	}
}

func (a Args) putInt(v int, sign Sign) {
	f, p := a.next()
	if f == nil {
		return
	}
	if f.field >= 0 {
		f.refuse("a field of a struct needs a type of fixed width, not int")
		return
	}
	if classOf(p) == float || p.Array || p.Size > 8 {
		f.refuse("got the int %d, but the kernel takes %s", v, describe(p))
		return
	}
	bits, n := 8*p.Size, int64(v)
	fitsSigned, fitsUnsigned := n>>(bits-1) == n>>63, n >= 0 && n>>bits == 0
	if fits := [...]bool{fitsSigned || fitsUnsigned, fitsSigned, fitsUnsigned}[sign]; !fits {
		f.refuse("%d does not fit the kernel's %s%d-bit integer", v, [...]string{"", "signed ", "unsigned "}[sign], bits)
		return
	}
	copy(f.launch.Params[p.Offset:p.Offset+p.Size], elem.BytesOf(&n))
}

// AddValue gives a pointer-free value as its bytes.
func AddValue[T any](a Args, v T) {
	if size := int(unsafe.Sizeof(v)); size <= wordBytes {
		var bits uint64
		*(*T)(unsafe.Pointer(&bits)) = v
		if a.number(bits, size, reflect.TypeFor[T]().Kind()) {
			return
		}
	}
	a.putValue(reflect.TypeFor[T](), elem.BytesOf(&v))
}

// number gives the bits of a value of that size and kind, if the next parameter is such a number, and reports whether it did.
func (a Args) number(bits uint64, size int, kind reflect.Kind) bool {
	w := a.nextWord()
	if w == 0 || !w.is(classOfKind(kind), size) {
		return false
	}
	a.f.putWord(w, bits)
	return true
}

func (a Args) putValue(t reflect.Type, value []byte) {
	if err := elem.CheckType(t); err != nil {
		a.Fail(err)
		return
	}
	a.put(value, classOfKind(t.Kind()), func() string { return "a " + t.String() })
}

// Struct is AddValue for the bytes of the library's own structs, which need neither its check nor its copy.
func (a Args) Struct(value []byte) { a.put(value, opaque, func() string { return "a struct" }) }

// Dynamic gives a value whose type nothing has checked against the kernel's source, so its alignment counts too.
func (a Args) Dynamic(arg any) {
	v := reflect.ValueOf(arg)
	switch v.Kind() {
	case reflect.Invalid:
		a.Fail(errs.New(errs.Argument, "it is nil"))
		return
	case reflect.Int:
		a.Int(int(v.Int()), Either)
		return
	case reflect.Slice:
		a.Fail(errs.New(errs.Argument, "got a Go %v, which a device cannot read; pass the buffer that devmem.Upload makes of it", v.Type()))
		return
	}
	t := v.Type()
	if err := elem.CheckType(t); err != nil {
		a.Fail(errs.New(errs.Argument, "%w", err))
		return
	}
	if !a.put(elem.Copy(v), classOfKind(t.Kind()), func() string { return "a " + t.String() }) {
		return
	}
	// A struct may be more aligned than Go can say; a number has just one alignment.
	if p := &a.f.kernel.signature.Params[a.f.given-1]; p.Type != "" && (t.Align() > p.Align || !p.Array && t.Align() < p.Size) {
		a.f.refuse("got a %v aligned to %d, but the kernel takes %s", t, t.Align(), describe(p))
	}
}

// Pointer gives the address of w.
func (a Args) Pointer(w *Window, access Access) {
	next, f := a.nextWord(), a.f
	if !next.is(integer, wordBytes) || len(f.uses) == cap(f.uses) {
		a.putPointer(w, access)
		return
	}
	f.uses = f.uses[:len(f.uses)+1]
	u := &f.uses[len(f.uses)-1]
	u.Mem, u.Access, u.index = *w, access, f.given
	f.putWord(next, w.address())
}

func (a Args) putPointer(w *Window, access Access) {
	addr := w.address()
	a.put(elem.BytesOf(&addr), integer, func() string { return "a device pointer" })
	a.note(w, access)
}

// AddDescriptor gives d, a pointer-free struct that describes w to a kernel. what is its name, such as "a Matrix".
func AddDescriptor[D any](a Args, what string, d D, w Window, access Access) {
	a.put(elem.BytesOf(&d), descriptor, func() string { return what + " descriptor" })
	a.note(&w, access)
}
