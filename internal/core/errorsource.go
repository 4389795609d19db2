package core

import (
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/base/errs"
)

// clock orders launches, waits and the returning of errors to the program. A launch advances it, and takes the new value
// as its tick. A wait reads it when it begins, as its ticket. loggedError says which errors that wait returns.
var clock atomic.Uint64

func now() uint64  { return clock.Load() }
func tick() uint64 { return clock.Add(1) }

// An ErrorSource is a kernel that reports errors, or a family of them.
type ErrorSource struct {
	index    uint64
	panics   bool
	describe func(*ErrorPayload) error
}

// A launch's ID is the low bits of its tick, above its source's index.
const sourceBits = 20

var sources = struct {
	sync.Mutex
	all []*ErrorSource
}{all: []*ErrorSource{nil}} // no ID is 0

func newSource(panics bool, describe func(*ErrorPayload) error) *ErrorSource {
	sources.Lock()
	defer sources.Unlock()
	src := &ErrorSource{uint64(len(sources.all)), panics, describe}
	sources.all = append(sources.all, src)
	return src
}

// NewPanicSource returns a source whose errors leave all that the launch wrote undefined. They come from
// the stream's Sync, and from any download on it. Make one for each kernel and keep it.
func NewPanicSource(describe func(*ErrorPayload) error) *ErrorSource {
	return newSource(true, describe)
}

// NewInputSource returns a source whose errors spoil only one matrix: see [WatchWrite].
// describe gets the words of the payload that follow [ErrorArgs.Dst].
func NewInputSource(describe func(words []uint64) error) *ErrorSource {
	return newSource(false, func(p *ErrorPayload) error { return describe(p[len(ErrorArgs{}.Dst):]) })
}

func (src *ErrorSource) newLaunch() (uint64, error) {
	if src.index >= 1<<sourceBits {
		return 0, errs.New(errs.Unsupported, "a process can have only %d kernels that report errors", 1<<sourceBits-1)
	}
	return tick()<<sourceBits | src.index, nil
}

// decodeLaunch returns the source and the tick of a launch. The source is nil if a stray write has garbled the ID.
func decodeLaunch(id uint64) (src *ErrorSource, launched uint64) {
	sources.Lock()
	defer sources.Unlock()
	if i := id & (1<<sourceBits - 1); i < uint64(len(sources.all)) {
		src = sources.all[i]
	}
	return src, launchTick(id)
}

func launchTick(id uint64) uint64 {
	latest := now() // the ID lacks the tick's high bits, so take the latest tick that has its low ones
	return latest - min(latest, (latest<<sourceBits-id>>sourceBits<<sourceBits)>>sourceBits)
}

// ReportTo gives the kernel's two hidden arguments, which come last: see errorSlot.
func (a Args) ReportTo(src *ErrorSource) {
	a.Int(0, Unsigned)
	a.Int(0, Unsigned)
	if f := a.open(); f != nil {
		f.source = src
	}
}

// errorArgs returns the hidden arguments for a launch that the call is about to enqueue.
func (c *call) errorArgs(src *ErrorSource) (slot, launch uint64, err error) {
	if slot, err = c.errorSlot(src.panics); err != nil {
		return 0, 0, err
	}
	launch, err = src.newLaunch()
	return slot, launch, err
}

// errorSlot returns the slot for work that the call is about to enqueue.
func (c *call) errorSlot(panics bool) (uint64, error) {
	rec := c.st.capture
	if rec != nil && !rec.foreign {
		return rec.errorSlot(c.st.dev, panics)
	}
	m, err := c.useErrorQueue(panics)
	if err != nil {
		return 0, err
	}
	if rec != nil { // each launch of the graph has the same ID, and must find it new
		return m.slot, m.resetSlot(c.st, m.slot)
	}
	return m.slot, nil
}

// RunGoKernel is [RunGo] for a kernel in Go. An error that f returns is reported as a panic is.
func RunGoKernel(s *Stream, f func(mem [][]byte) error, uses ...Use) error {
	c, err := beginWith(s, uses)
	if err != nil {
		return err
	}
	defer c.end()
	slot, err := c.errorSlot(true)
	if err != nil {
		return err
	}
	for i := range uses {
		c.notePanicCouldSpoil(&uses[i])
	}
	d, launched := c.st.dev, tick()
	return c.runGo(uses, func(mem [][]byte) {
		if err := f(mem); err != nil {
			d.logAt(slot).add(&loggedError{err: err, launched: launched, panics: true})
		}
	})
}
