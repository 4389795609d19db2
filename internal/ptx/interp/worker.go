package interp

import (
	"math"
	"runtime"
	"slices"
	"time"
)

const (
	// stallLimit is the number of turns that a worker's blocks spend waiting on
	// global memory before it starts one more beside them.
	stallLimit = 256
	// The blocks and threads that a large GPU holds at once. A launch that is not
	// cooperative never has more in flight.
	maxResidentBlocks, maxResidentThreads = 132 * 32, 132 * 2048
	// maxTurnsAfterFault ends the wait of blocks that poll for one that has faulted.
	maxTurnsAfterFault = 1 << 16
	// blocksPerReport is how often a worker merges its footprint into the launch's. Its own
	// has a gap for each block of another worker; the merged one is a few ranges.
	blocksPerReport = 256
)

// worker runs blocks on one goroutine. It starts them in order and, as a rule,
// one at a time, so memory follows the number of workers and not the grid.
type worker struct {
	*launch
	resident []*block
	spare    *block
	memory   regionCache
	started  int // blocks
	executed int64

	stalls          int // turns in a row in which no block made progress
	turnsAfterFault int
}

func (l *launch) work() {
	k := &worker{launch: l}
	for len(k.resident) > 0 || k.startBlock() {
		k.round()
	}
	if k.spare != nil {
		k.spare.recycle()
	}
	if k.stalls == 0 {
		l.busy.Add(-1)
	}
	l.instructions.Add(k.executed)
	k.memory.report(l)
}

// startBlock starts the next block, if there is one.
func (k *worker) startBlock() bool {
	index := k.next.Add(1) - 1
	if index >= k.blocks || index > k.firstFault.Load() {
		return false
	}
	k.progressed()
	if k.started++; k.started%blocksPerReport == 0 && k.workers > 1 {
		k.memory.report(k.launch)
	}
	b := k.spare
	if k.spare = nil; b == nil {
		b = newBlock(k)
	}
	b.start(index)
	k.resident = append(k.resident, b)
	return true
}

// round gives each resident block a turn.
func (k *worker) round() {
	for i := 0; i < len(k.resident); {
		if !k.turn(i) {
			i++
		}
	}
	if len(k.resident) == 0 {
		return
	}
	room := len(k.resident)*k.workers < min(maxResidentBlocks, maxResidentThreads/k.threads)
	if (k.Cooperative || k.stalls >= stallLimit && room) && k.startBlock() {
		return
	}
	if k.stalls > 0 {
		k.wait()
	}
}

// turn runs a resident block for a while and reports whether it has left.
func (k *worker) turn(i int) (left bool) {
	b := k.resident[i]
	if b.index < k.firstFault.Load() && !k.waitsOnFaulted() {
		if fault := b.turn(); fault != nil {
			k.report(b.index, fault)
		} else if b.running != 0 {
			k.noteProgress(b)
			return false
		} else {
			k.progressed()
		}
	}
	k.output.add(b.index, b.printed)
	k.resident = slices.Delete(k.resident, i, i+1)
	if b.running == 0 {
		k.spare = b
	}
	return true
}

// noteProgress notes whether a block that is still running made progress in its turn.
func (k *worker) noteProgress(b *block) {
	if b.polled && k.firstFault.Load() != math.MaxInt64 {
		k.turnsAfterFault++
	}
	if !b.polled || b.wrote {
		k.progressed()
		return
	}
	if k.stalls++; k.stalls == 1 {
		k.busy.Add(-1)
	}
	if k.busy.Load() > 0 {
		b.discountTurn() // waiting for another worker does not count against the step limit
	}
}

func (k *worker) progressed() {
	if k.stalls > 0 {
		k.stalls = 0
		k.busy.Add(1)
	}
}

// waitsOnFaulted reports whether the worker's blocks wait for one that has faulted.
func (k *worker) waitsOnFaulted() bool {
	return k.turnsAfterFault > maxTurnsAfterFault ||
		k.turnsAfterFault > stallLimit && k.stalls > stallLimit+2*len(k.resident) && k.busy.Load() == 0
}

// wait passes the time while every resident block polls.
func (k *worker) wait() {
	switch {
	case k.busy.Load() == 0 && k.stalls >= stallLimit:
		// If the wait is endless, let one block reach the step limit without all
		// the others having to.
		for n := len(k.resident); n > 1 && k.stalls > 0 && !k.turn(0); {
			n--
		}
	case k.stalls >= stallLimit:
		time.Sleep(50 * time.Microsecond)
	}
	runtime.Gosched()
}
