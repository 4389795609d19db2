package core

import (
	"math"
	"math/bits"
	"sync"
)

// Scratch is device memory that belongs to a stream, through which one kernel hands its results to the next.
// That of a recording stream goes to the graph.
type Scratch struct {
	mu  sync.Mutex
	mem *Alloc

	zeros, zerosBefore   int    // the leading bytes that this lock's work leaves zero, and that the last one's did
	tagged, taggedBefore int    // the same for those that hold only zeros and tags
	tag                  uint32 // the latest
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
	if err := sc.grow(s, size); err != nil {
		sc.mu.Unlock()
		return nil, Window{}, err
	}
	sc.zerosBefore, sc.zeros = sc.zeros, 0
	sc.taggedBefore, sc.tagged = sc.tagged, 0
	return sc, sc.mem.Window(), nil
}

// grow sees to it that there are at least size bytes. The caller has entered s, and has the lock.
func (sc *Scratch) grow(s *Stream, size int) error {
	if sc.mem != nil && sc.mem.size >= size {
		return nil
	}
	mem, err := Allocate(s, Request{Size: max(1<<bits.Len(uint(size-1)), minScratchBytes), internal: true})
	if err != nil {
		return err
	}
	if s.st.permanent {
		mem.keepUntilExit()
	}
	sc.replace(mem)
	return nil
}

// NextTag is for a kernel that marks what it writes with a tag, so that it need not start with cleared memory.
// It returns a tag that is not zero, and sees to it that the first size bytes hold only zeros and what
// the callers with smaller tags left there. The caller has locked sc on s.
func (sc *Scratch) NextTag(s *Stream, size int) (uint32, error) {
	// A graph repeats its tags, so it clears the memory each time.
	if size > sc.taggedBefore || sc.tag == math.MaxUint32 || s.recording() != nil {
		if err := Zero(s, sc.mem.Window().Sub(0, size)); err != nil {
			return 0, err
		}
		sc.taggedBefore, sc.tag = size, 0
	}
	sc.tagged = sc.taggedBefore
	sc.tag++
	return sc.tag, nil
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
	sc.mem, sc.zeros, sc.tagged = mem, 0, 0
}

// freeScratch is for a stream that no call holds any more, and so needs no lock.
func (st *stream) freeScratch() {
	st.scratch.replace(nil)
	st.workspace.replace(nil)
}
