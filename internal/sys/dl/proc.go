package dl

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Proc is a function in a library, looked up on first use.
//
// The Call methods take integers and pointers and allocate nothing. Use the
// smallest that has enough arguments and pass zero for the rest. Write a pointer
// as uintptr(unsafe.Pointer(p)) in the argument list itself: the compiler then
// keeps *p alive and off the stack, which may move. They are not variadic because
// that would put the argument slice on the heap too.
//
// The error is [ErrNotLoaded], [ErrMissingSymbol] or nil. Only as many low bits
// of the result are meaningful as the C type has.
type Proc struct {
	Lib  *Library
	Name string

	addr atomic.Uintptr // 0 until looked up
}

// missing is the address recorded for a symbol that the library lacks.
const missing = 1

func (p *Proc) resolve() (uintptr, error) {
	addr := p.addr.Load()
	if addr == 0 {
		img := p.Lib.loaded.Load()
		if img == nil {
			return 0, ErrNotLoaded
		}
		addr = max(lookup(img.handle, p.Name), missing)
		p.addr.Store(addr)
	}
	if addr == missing {
		return 0, ErrMissingSymbol
	}
	return addr, nil
}

// frame holds the arguments of one call. purego makes its argument slice escape,
// so frames are pooled.
type frame [24]uintptr

var frames = sync.Pool{New: func() any { return new(frame) }}

func (p *Proc) call(args ...uintptr) (uintptr, error) {
	addr, err := p.resolve()
	if err != nil {
		return 0, err
	}
	return callAt(addr, args), nil
}

func callAt(addr uintptr, args []uintptr) uintptr {
	f := frames.Get().(*frame)
	r := syscallN(addr, f[:copy(f[:], args)])
	frames.Put(f)
	return r
}

// A call12 is the address of a function, and then its arguments.
type call12 [13]uintptr

var calls = sync.Pool{New: func() any { return new(call12) }}

func (p *Proc) call6(a1, a2, a3, a4, a5, a6 uintptr) (uintptr, error) {
	addr, err := p.resolve()
	if err != nil {
		return 0, err
	}
	c := calls.Get().(*call12)
	c[0], c[1], c[2], c[3], c[4], c[5], c[6] = addr, a1, a2, a3, a4, a5, a6
	r := c.runWide()
	calls.Put(c)
	return r, nil
}

// Call3 calls a function of up to 3 arguments.
//
//go:uintptrescapes
func (p *Proc) Call3(a1, a2, a3 uintptr) (uintptr, error) {
	return p.call6(a1, a2, a3, 0, 0, 0)
}

// Call6 calls a function of up to 6 arguments.
//
//go:uintptrescapes
func (p *Proc) Call6(a1, a2, a3, a4, a5, a6 uintptr) (uintptr, error) {
	return p.call6(a1, a2, a3, a4, a5, a6)
}

// Call12 calls a function of up to 12 arguments whose result has 32 bits. It is the fastest, for the sake of launches.
//
//go:uintptrescapes
func (p *Proc) Call12(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12 uintptr) (uintptr, error) {
	var c call12 // a literal would be built and then copied
	c[1], c[2], c[3], c[4], c[5], c[6], c[7], c[8], c[9], c[10], c[11], c[12] = a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12
	c[0] = p.addr.Load()
	if c[0] <= missing {
		var err error
		if c[0], err = p.resolve(); err != nil {
			return 0, err
		}
	}
	return c.run(), nil
}

// Call18 calls a function of up to 18 arguments.
//
//go:uintptrescapes
func (p *Proc) Call18(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18 uintptr) (uintptr, error) {
	return p.call(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18)
}

// A call24 is the address of a function, and then its arguments.
type call24 [25]uintptr

// Call24 calls a function of up to 24 arguments whose result has 32 bits.
//
//go:uintptrescapes
func (p *Proc) Call24(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24 uintptr) (uintptr, error) {
	addr, err := p.resolve()
	if err != nil {
		return 0, err
	}
	return (&call24{addr, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23, a24}).run(), nil
}

// CallAt calls the function at addr, which a library has handed out. It takes one argument, or none.
//
//go:uintptrescapes
func CallAt(addr, arg uintptr) uintptr { return callAt(addr, []uintptr{arg}) }

// CallStruct calls a function that takes one struct by value, of more than 16 bytes.
// args are its other arguments, at most six, of which the first at come before the struct.
//
//go:uintptrescapes
func (p *Proc) CallStruct(value []byte, at int, args ...uintptr) (uintptr, error) {
	words := make([]uintptr, (len(value)+7)/8)
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), len(value)), value)
	addr, err := p.resolve()
	if err != nil {
		return 0, err
	}

	if runtime.GOOS == "linux" && runtime.GOARCH == "amd64" {
		// System V puts the struct on the stack, which begins after the six integer registers.
		var registers [6]uintptr
		copy(registers[:], args)
		return syscallN(addr, append(registers[:], words...)), nil
	}
	// AArch64 and Windows pass the address of a copy.
	var pin runtime.Pinner
	pin.Pin(&words[0])
	defer pin.Unpin()
	all := append(append(args[:at:at], uintptr(unsafe.Pointer(&words[0]))), args[at:]...)
	return syscallN(addr, all), nil
}

// Bind returns p as a Go function of type F, for signatures with floating-point arguments.
// Calls through it use reflection and allocate.
func Bind[F any](p *Proc) (F, error) {
	var fn F
	addr, err := p.resolve()
	if err == nil {
		register(&fn, addr)
	}
	return fn, err
}
