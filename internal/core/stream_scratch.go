package core

import (
	"math/bits"
	"sync"
)

// Scratch is device memory that belongs to a stream, through which one kernel hands its results to the next.
// That of a recording stream goes to the graph.
type Scratch struct {
	mu  sync.Mutex
	mem *Alloc

	zeros, zerosBefore int // the leading bytes that this lock's work leaves zero, and that the last one's did
}

const minScratchBytes = 16 << 10

// LockScratch returns at least size bytes, which are the caller's for the work that it enqueues until Unlock.
func LockScratch(s *Stream, size int) (*Scratch, Window, error) {
	st, err := s.enter()
	if err != nil {
		return nil, Window{}, err
	}
	defer st.leave()
	sc := &st.scratch
	sc.mu.Lock()
	if sc.mem == nil || sc.mem.size < size {
		mem, err := Allocate(s, Request{Size: max(1<<bits.Len(uint(size-1)), minScratchBytes), internal: true})
		if err != nil {
			sc.mu.Unlock()
			return nil, Window{}, err
		}
		if st.permanent {
			mem.keepUntilExit()
		}
		sc.replace(mem)
	}
	sc.zerosBefore, sc.zeros = sc.zeros, 0
	return sc, sc.mem.Window(), nil
}

// Unlock ends the use that LockScratch began.
func (sc *Scratch) Unlock() { sc.mu.Unlock() }

// ZeroCounters sees to it that the first size bytes are zero for the caller's work. If restored, that work leaves
// them so, and the next call need enqueue nothing. The caller has locked sc on s.
func (sc *Scratch) ZeroCounters(s *Stream, size int, restored bool) error {
	// Another library's graph may use a borrowed stream's memory at any time.
	if size > sc.zerosBefore || s.st.borrowed {
		if err := Zero(s, sc.mem.Window().Sub(0, size)); err != nil {
			return err
		}
	}
	if restored {
		sc.zeros = size
	}
	return nil
}

func (sc *Scratch) replace(mem *Alloc) {
	if sc.mem != nil {
		_, _ = sc.mem.r.close() // a fault will show in the next call
	}
	sc.mem, sc.zeros = mem, 0
}

// free is for a stream that no call holds any more, and so needs no lock.
func (sc *Scratch) free() { sc.replace(nil) }
