package driver

import "time"

// Counters says what a device has been given to do since the program started. Work counts when it is enqueued,
// and that of a graph at each of its launches. What other libraries do through [Stream.Do] does not count.
type Counters struct {
	Launches      int64         // of kernels, those of operations included; a call of package cublas is one
	BytesToDevice int64         // copied from the host
	BytesToHost   int64         // copied from the device
	Allocations   int64         // of device memory, an operation's scratch memory included
	CompileTime   time.Duration // spent compiling and loading kernels, summed over goroutines
}

// Counters returns the device's counters. It makes no driver call, and suits [expvar.Func].
func (d *Device) Counters() Counters { return Counters(d.core().Counters()) }
