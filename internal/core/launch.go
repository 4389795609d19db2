package core

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core/overlap"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// Args builds the arguments of one launch without allocating. Its first error sticks, and Launch returns it.
// Nothing is held before Launch, so an Args may be dropped.
type Args struct {
	f          *frame
	generation uint64 // tells this use of the frame from later ones
}

type frame struct {
	generation atomic.Uint64
	kernel     *Kernel
	stream     *Stream
	names      *[]string
	source     *ErrorSource // not nil if the kernel reports errors
	err        error

	given    int    // arguments begun so far
	words    []word // the kernel's, for the fast path; nil within a struct and after UsesOnly
	field    int    // the offset within a struct that is given piece by piece, or -1
	usesOnly bool   // arguments are only looked at for their memory
	uses     []argUse
	layouts  map[int]overlap.Layout // by index in uses; not nil within CollectUses
	launch   backend.Launch
	call     call
}

type argUse struct {
	Use
	index int  // of the argument, or -1
	held  bool // by the fast path
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func newArgs() Args {
	f := frames.Get().(*frame)
	f.field = -1
	return Args{f, f.generation.Load()}
}

func failedArgs(s *Stream, err error) Args {
	a := newArgs()
	a.f.stream, a.f.err = s, err
	return a
}

// Args begins a launch on s.
func (k *Kernel) Args(s *Stream) Args {
	if !k.valid() {
		return failedArgs(s, errNilKernel)
	}
	return k.args(s, nil)
}

// args is Args for a valid kernel. names are those of its parameters, if they are known.
func (k *Kernel) args(s *Stream, names *[]string) Args {
	f := frames.Get().(*frame)
	f.kernel, f.stream, f.names = k, s, names
	f.field, f.words = -1, k.words
	if cap(f.launch.Params) < k.paramBytes+wordBytes {
		f.launch.Params = make([]byte, k.paramBytes+wordBytes)
	}
	f.launch.Params = f.launch.Params[:k.paramBytes]
	return Args{f, f.generation.Load()}
}

func (f *frame) recycle() {
	f.generation.Add(1)
	for i := len(f.uses) - 1; i >= 0; i-- { // clear would be several calls
		f.uses[i].Use = Use{}
	}
	f.kernel, f.stream, f.names, f.source, f.err, f.words = nil, nil, nil, nil, nil, nil
	f.given, f.usesOnly, f.uses = 0, false, f.uses[:0]
	frames.Put(f)
}

func (a Args) launched() bool { return a.f == nil || a.f.generation.Load() != a.generation }

// open returns the frame, or nil if there is nothing more to do for it.
func (a Args) open() *frame {
	if a.launched() || a.f.err != nil {
		return nil
	}
	return a.f
}

// argument names argument i for a message.
func (f *frame) argument(i int) string {
	if f.names != nil && i < len(*f.names) {
		return fmt.Sprintf("argument %d (%s)", i+1, (*f.names)[i])
	}
	return fmt.Sprintf("argument %d", i+1)
}

func (f *frame) refuse(format string, args ...any) {
	f.err = errs.In(f.argument(f.given-1), errs.New(errs.Argument, format, args...))
}

// Fail spends the next argument on an error.
func (a Args) Fail(err error) {
	f := a.open()
	switch {
	case f == nil:
	case f.usesOnly:
		f.err = err
	case f.field >= 0:
		f.err = errs.In(f.argument(f.given-1), err)
	default:
		f.err = errs.In(f.argument(f.given), err)
	}
}

// next begins the next argument. It returns nil if that is not to be written.
func (a Args) next() (*frame, *syntax.Param) {
	f := a.open()
	if f == nil || f.usesOnly {
		return nil, nil
	}
	if f.field < 0 {
		f.given++
	}
	if params := f.kernel.signature.Params; f.given <= len(params) {
		return f, &params[f.given-1]
	}
	return nil, nil // Launch reports the count
}

// addUse returns an empty use to fill in, which is much faster than appending a full one.
func (f *frame) addUse() *argUse {
	n := len(f.uses)
	if n < cap(f.uses) {
		f.uses = f.uses[:n+1] // recycle has cleared it
	} else {
		f.uses = append(f.uses, argUse{})
	}
	return &f.uses[n]
}

// note lists w as the memory of the last argument.
func (a Args) note(w *Window, access Access) {
	if f := a.open(); f != nil {
		index := f.given - 1
		if f.usesOnly {
			index = -1
		}
		u := f.addUse()
		u.Mem, u.Access, u.index = *w, access, index
	}
}

// RequireAlign refuses the memory that was given last unless it is empty or starts at a multiple of align, a power of two.
func (a Args) RequireAlign(align int) {
	f := a.open()
	if f == nil {
		return
	}
	if n := len(f.uses); n == 0 || align <= 0 || align&(align-1) != 0 {
		f.err = errs.New(errs.Argument, "RequireAlign(%d) must follow memory, and takes a power of two", align)
	} else if w := &f.uses[n-1].Mem; w.address()&uint64(align-1) != 0 && w.size > 0 {
		f.refuseMisaligned(w.address(), align)
	}
}

func (f *frame) refuseMisaligned(addr uint64, align int) {
	f.err = errs.In(f.argument(max(f.given-1, 0)), errs.New(errs.Range,
		"the memory starts %d bytes past a multiple of %d, the alignment of the kernel's type", addr%uint64(align), align))
}

// Use lists memory that the kernel reaches through a raw address.
func (a Args) Use(u Use) {
	if f := a.open(); f != nil {
		added := f.addUse()
		added.Use, added.index = u, -1
	}
}

// UseWindow is Use with fewer copies.
func (a Args) UseWindow(name string, w *Window, access Access) {
	if f := a.open(); f != nil {
		u := f.addUse()
		u.Name, u.Mem, u.Access, u.index = name, *w, access, -1
	}
}

// UsesOnly makes the arguments that follow count only for their memory.
func (a Args) UsesOnly() {
	if f := a.open(); f != nil {
		f.usesOnly, f.words = true, nil
	}
}

// BeginStruct begins an argument that is given piece by piece, until EndStruct.
func (a Args) BeginStruct() {
	if f := a.open(); f != nil && f.field >= 0 {
		f.refuse("BeginStruct within a struct; give the inner fields at their offsets in the outer one")
	} else if f != nil && !f.usesOnly {
		if _, p := a.next(); p != nil {
			clear(f.launch.Params[p.Offset:][:p.Size])
		}
		f.field, f.words = 0, nil
	}
}

// Field says where in the struct the next piece goes.
func (a Args) Field(offset int) {
	switch f := a.open(); {
	case f == nil || f.usesOnly:
	case f.field < 0:
		f.err = errs.New(errs.Argument, "Field outside BeginStruct and EndStruct")
	case offset < 0:
		f.refuse("offset %d is negative", offset)
	default:
		f.field = offset
	}
}

// EndStruct ends the argument that BeginStruct began.
func (a Args) EndStruct() {
	if f := a.open(); f != nil && f.field >= 0 {
		if f.field = -1; !f.usesOnly {
			f.words = f.kernel.words
		}
	}
}

// Stream returns the stream that the launch is for, or nil after Launch.
func (a Args) Stream() *Stream {
	if a.launched() {
		return nil
	}
	return a.f.stream
}

// Shape returns the place for the launch's geometry, all of which must be set before [Args.Enqueue]. It is nil after that.
func (a Args) Shape() *backend.Shape {
	if a.launched() {
		return nil
	}
	return &a.f.launch.Shape
}

// Launch checks everything, enqueues the kernel and spends the Args.
func (a Args) Launch(shape backend.Shape) error {
	if !a.launched() {
		a.f.launch.Shape = shape
	}
	return a.Enqueue()
}

var errLaunched = errs.New(errs.Argument, "these Args were launched before, or were not made by Kernel.Args")

// Enqueue is Launch for a geometry that is in place.
func (a Args) Enqueue() error {
	if a.launched() {
		return errLaunched
	}
	f := a.f
	err := f.err
	if err == nil {
		var done bool
		if done, err = f.runFastPath(); !done {
			err = f.run()
		}
	}
	if err != nil && f.kernel != nil {
		err = errs.In(kernelNoun(f.kernel.signature.Name), err)
	}
	f.recycle()
	return err
}

func (f *frame) run() error {
	k := f.kernel
	if k == nil {
		return errNilKernel
	}
	if params := k.signature.Params; f.given < len(params) {
		return errs.New(errs.Argument, "got %d arguments, want %d: %s, %s, is missing", f.given, len(params), f.argument(f.given), describe(&params[f.given]))
	} else if f.given > len(params) {
		return errs.New(errs.Argument, "got %d arguments, want %d", f.given, len(params))
	}
	c := &f.call
	if err := c.enter(f.stream); err != nil {
		return err
	}
	defer c.leave()
	dev := c.st.dev
	if home := k.module.r.dev; home != dev {
		return errs.New(errs.WrongDevice, "it is loaded on %s, but the stream is on %s", home.name, dev.name)
	}
	if !k.module.r.permanent {
		if ok, err := c.holdResource(&k.module.owner); !ok {
			return errModuleClosed
		} else if err != nil {
			return err
		}
	}
	for i := range f.uses {
		u := &f.uses[i]
		if err := c.use(&u.Use); err != nil && u.index >= 0 {
			return errs.In(f.argument(u.index), err)
		} else if err != nil {
			return err
		}
	}
	if err := k.checkShape(dev, &f.launch.Shape); err != nil || f.launch.Grid[0] == 0 {
		return err
	}
	return f.enqueue(c.st)
}

// enqueue gives a launch that is checked and held to the back end.
func (f *frame) enqueue(st *stream) error {
	l := &f.launch
	l.Function, l.Layout = f.kernel.handle, f.kernel.signature.Params
	if f.source != nil {
		if err := f.putErrorArgs(st); err != nil {
			return err
		}
	}
	return st.launched(st.dev.be.Launch(st.handle, l))
}

// putErrorArgs fills in the two hidden arguments of a kernel that reports errors.
func (f *frame) putErrorArgs(st *stream) error {
	c, l := &f.call, &f.launch
	if c.st == nil { // on the fast path, whose streams make the call hold nothing
		c.st = st
		defer func() { c.st = nil }()
	}
	slot, launch, err := c.errorArgs(f.source)
	if err != nil {
		return err
	}
	for i := range f.uses {
		c.notePanicCouldSpoil(&f.uses[i].Use)
	}
	hidden := l.Layout[len(l.Layout)-2:]
	le.PutUint64(l.Params[hidden[0].Offset:], slot)
	le.PutUint64(l.Params[hidden[1].Offset:], launch)
	return nil
}
