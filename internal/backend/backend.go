// Package backend is the seam between purecuda's bookkeeping and whatever does the work: CUDA, or the host.
//
// A back end checks nothing and tracks no lifetimes; package core does both, once, for all of them.
// Every method is safe for concurrent use.
package backend

import (
	"time"

	"github.com/purecuda/purecuda/internal/sys/dl"
)

type (
	// Stream is a handle to a queue of work. Zero is the legacy null stream; for the other handles it means none.
	Stream uintptr
	// Event is a handle to a point in a stream.
	Event uintptr
	// Module is a handle to loaded code.
	Module uintptr
	// Function is a handle to a kernel.
	Function uintptr
	// Graph is a handle to recorded work that is ready to launch.
	Graph uintptr
)

// A Device is one GPU, real or emulated, or the CPU.
type Device interface {
	// Properties and Traits work before Start.
	Properties() Properties
	Traits() Traits
	// Start readies the device for every other call.
	Start() error
	// Context returns the raw context.
	Context() uintptr
	// Enter runs f with the device's context current on a locked thread.
	Enter(f func() error) error
	// EnterBatch is Enter for the calls that add appends to b, which it empties first, and costs much less.
	// Its error is about the context: if it is nil, b has the outcome of those calls.
	EnterBatch(b *dl.Batch, add func()) error

	Streams
	Memory
	Modules
	Graphs
}

// Properties describes a device. It converts to driver.Properties, which documents the fields.
type Properties struct {
	Name               string
	UUID               string
	Major, Minor       int
	DriverVersion      int
	TotalMemory        int
	Multiprocessors    int
	L2Bytes            int
	WarpSize           int
	MaxThreadsPerBlock int
	MaxThreadsPerSM    int
	MaxBlock, MaxGrid  [3]int
	MaxSharedPerBlock  int
	MaxSharedPerSM     int
	Cooperative        bool
	Clusters           bool
}

// Traits are the facts about a back end that core adapts to.
type Traits struct {
	// Family is equal for devices that share an address space and can wait for each other's events.
	Family *Family
	// Pooled says that Alloc and Free work; otherwise only AllocUnpooled does.
	Pooled bool
	// StallsStreams says that FreeUnpooled, FreeHost, Unregister, Load and Function wait for every running kernel,
	// and hold up all streams meanwhile.
	StallsStreams bool
	// Oversubscribes says that managed memory may exceed the device's own.
	Oversubscribes bool
	// StageBytes is the size of each allocation of pinned memory that copies with pageable memory pass through.
	StageBytes int
	// RunsGo says that the device is the CPU: it implements GoRunner, and reads pageable memory as fast as any.
	RunsGo bool
}

// A Family identifies a group of devices by its address.
type Family struct{ Name string }

// A Waiter says on whose behalf the host waits.
//
// A program may rely on the order that its own waits create. It may not rely on the library's
// housekeeping, so the emulator must tell the two apart to find every missing Wait.
type Waiter int

// The waiters.
const (
	Program              Waiter = iota
	Library                     // a caller is held up meanwhile
	Background                  // nobody is held up, so the wait should spare the processor
	BackgroundThenNotify        // as Background, but the program is then told that the work has ended
	Bookkeeping                 // only asks whether the work may be forgotten, without changing what a later wait finds
	Probe                       // only asks whether the work has ended, and does not make the emulator run it
)

// InBackground reports whether no call of the program is waiting.
func (w Waiter) InBackground() bool { return w == Background || w == BackgroundThenNotify }

// An EventKind says what an event can do beyond ordering.
type EventKind int

// The kinds of event.
const (
	Ordering EventKind = iota
	Timed
	Interprocess
)

// IPCHandle names memory or an event to another process.
type IPCHandle [64]byte

// Streams is the part of a Device that orders work.
type Streams interface {
	// NewStream makes a stream that does not synchronise with the legacy null stream.
	// A higher priority runs sooner; it is clamped to the device's range.
	NewStream(priority int) (Stream, error)
	// CheckStream reports whether another library's handle is a stream of this device.
	CheckStream(s Stream) error
	DestroyStream(s Stream) error
	SyncStream(s Stream, w Waiter) error
	// StreamDone reports whether all the work of s has ended.
	StreamDone(s Stream, w Waiter) (bool, error)
	// HostFunc runs f, on another goroutine, when s reaches this point. It never runs after a fault.
	HostFunc(s Stream, f func()) error

	NewEvent(kind EventKind) (Event, error)
	DestroyEvent(e Event) error
	Record(e Event, s Stream) error
	// Wait makes s wait for the work that e stands for at this moment. e may be from any device of the family.
	Wait(s Stream, e Event) error
	SyncEvent(e Event, w Waiter) error
	EventDone(e Event, w Waiter) (bool, error)
	Elapsed(start, end Event) (time.Duration, error)
	ExportEvent(e Event) (IPCHandle, error)
	ImportEvent(h IPCHandle) (Event, error)
}

// Graphs is the part of a Device that records and replays work.
type Graphs interface {
	BeginCapture(s Stream) error
	// EndCapture ends the capture and returns it ready to launch. It updates reuse in place if that
	// is not zero and has the same shape, and then returns it. On an error reuse is unchanged.
	EndCapture(s Stream, reuse Graph) (Graph, error)
	AbortCapture(s Stream)
	// CaptureID identifies the capture that s is part of, whoever began it. It is 0 for none.
	CaptureID(s Stream) (uint64, error)
	// AfterGraph calls f, on a goroutine of its own, once the graph that s is capturing
	// and all that was made from it have been destroyed, and their launches have ended.
	AfterGraph(s Stream, f func()) error
	LaunchGraph(g Graph, s Stream) error
	// DestroyGraph lets launches in flight finish.
	DestroyGraph(g Graph) error
}

// An AccessWatcher is a device that wants to know what memory another library's work uses.
type AccessWatcher interface {
	// NoteForeignWork says that such work has just been enqueued on s.
	NoteForeignWork(s Stream, uses []ForeignUse) error
	// RunWatched is GoRunner's Run for code that computes with the memory in uses. It is checked as a kernel is.
	// what names it in a report.
	RunWatched(s Stream, what string, uses []ForeignUse, f func()) error
}

// A ForeignUse is memory that another library's work uses.
type ForeignUse struct {
	Addr   uint64
	Size   int
	Writes bool
	Runs   func(yield func(offset, size int) bool) // the parts of it that count
}

// A GoRunner is a device whose memory Go code can use directly.
type GoRunner interface {
	// Bytes returns the memory at addr.
	Bytes(addr uint64, size int) ([]byte, error)
	// Run runs f when s reaches this point. Unlike a host function it can be part of a graph.
	Run(s Stream, f func()) error
}
