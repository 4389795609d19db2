package core

import (
	"sync/atomic"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
)

// Counters converts to driver.Counters, which documents the fields.
type Counters struct {
	Launches, BytesToDevice, BytesToHost, Allocations int64
	CompileTime                                       time.Duration
}

// deviceCounters is what a device has done. Streams count in different tallies, or their launches would contend.
type deviceCounters struct {
	tallies     [1 << tallyBits]paddedTally
	allocations atomic.Int64
	compiling   atomic.Int64 // nanoseconds
}

const tallyBits = 5

// A tally counts the work that was given to some streams, or that is in a graph.
type tally struct{ launches, toDevice, toHost atomic.Int64 }

type paddedTally struct {
	tally
	_ [128 - 3*8]byte // to a pair of cache lines
}

func (t *tally) add(other *tally) {
	t.launches.Add(other.launches.Load())
	t.toDevice.Add(other.toDevice.Load())
	t.toHost.Add(other.toHost.Load())
}

// tally returns where the stream's work is counted. That of a graph counts for the device at each of its launches.
func (st *stream) tally() *tally {
	if st.capture != nil {
		return &st.capture.tally
	}
	const goldenRatio = 0x9e3779b97f4a7c15 // Fibonacci hashing, since handles are addresses or small numbers
	return &st.dev.counters.tallies[uint64(st.handle)*goldenRatio>>(64-tallyBits)].tally
}

// launched counts a launch, unless it failed with err, which it returns.
func (st *stream) launched(err error) error {
	if err == nil {
		st.tally().launches.Add(1)
	}
	return err
}

// copy enqueues a copy of the program's data, and counts it.
func (st *stream) copy(t backend.Transfer) error {
	err := st.dev.be.Copy(st.handle, t)
	switch bytes := int64(t.Width) * int64(t.Height); {
	case err != nil:
	case t.Src.Host != nil && t.Dst.Host == nil:
		st.tally().toDevice.Add(bytes)
	case t.Src.Host == nil && t.Dst.Host != nil:
		st.tally().toHost.Add(bytes)
	}
	return err
}

// CountTransfer counts bytes that Go code has moved to (up) or from the device of s, which the caller holds.
func CountTransfer(s *Stream, bytes int, up bool) {
	if t := s.st.tally(); up {
		t.toDevice.Add(int64(bytes))
	} else {
		t.toHost.Add(int64(bytes))
	}
}

// compiledSince counts the time from start until now.
func (d *Device) compiledSince(start time.Time) { d.counters.compiling.Add(int64(time.Since(start))) }

// Counters returns what the device has done so far.
func (d *Device) Counters() Counters {
	if !d.valid() {
		return Counters{}
	}
	c := &d.counters
	var sum tally
	for i := range c.tallies {
		sum.add(&c.tallies[i].tally)
	}
	return Counters{sum.launches.Load(), sum.toDevice.Load(), sum.toHost.Load(), c.allocations.Load(), time.Duration(c.compiling.Load())}
}
