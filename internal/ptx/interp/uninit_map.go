package interp

import (
	"math/bits"
	"sync/atomic"
)

// UninitMap says which bytes of an allocation are uninitialised. A nil one says that none is.
// It is safe for concurrent use, except that a change of the whole allocation must run alone.
type UninitMap struct {
	size uint64
	// A page has a bit for each byte that differs from the rest, so one that nothing touches takes no memory.
	rest    uint64 // all ones if the rest is uninitialised
	pages   pageTable[[pageBytes / wordBits]atomic.Uint64]
	differs atomic.Bool // there is a page
}

const wordBits = 64

// NewUninitMap returns the map of a new allocation.
func NewUninitMap(size int) *UninitMap {
	return &UninitMap{size: uint64(size), rest: u64.ones, pages: newPageTable[[pageBytes / wordBits]atomic.Uint64](size)}
}

// none reports whether all bytes are known to be initialised.
func (u *UninitMap) none() bool { return u == nil || u.rest == 0 && !u.differs.Load() }

// bits returns a bit for each of n bytes, which do not cross a multiple of wordBits.
func (u *UninitMap) bits(offset, n uint64) uint64 {
	word := u.rest
	if page := u.pages.find(offset); page != nil {
		word ^= page[offset%pageBytes/wordBits].Load()
	}
	return word >> (offset % wordBits) & lowBits(uint8(n))
}

// setBits is the inverse of bits.
func (u *UninitMap) setBits(offset, n, uninit uint64) {
	flip := (u.bits(offset, n) ^ uninit) << (offset % wordBits)
	if flip == 0 {
		return
	}
	if !u.differs.Load() {
		u.differs.Store(true)
	}
	word, want := &u.pages.get(offset)[offset%pageBytes/wordBits], (uninit<<(offset%wordBits))^u.rest
	if set := flip & want; set != 0 {
		word.Or(set)
	}
	if unset := flip &^ want; unset != 0 {
		word.And(^unset)
	}
}

// withinWord returns how many of n bytes lie before the next multiple of wordBits.
func withinWord(offset, n uint64) uint64 { return min(n, wordBits-offset%wordBits) }

// any reports whether one of n bytes is uninitialised.
func (u *UninitMap) any(offset, n uint64) bool {
	_, found := u.First(offset, n)
	return found
}

// First returns the offset of the first uninitialised byte among n, if there is one.
func (u *UninitMap) First(offset, n uint64) (uint64, bool) {
	for step := uint64(0); n > 0 && !u.none(); offset, n = offset+step, n-step {
		step = withinWord(offset, n)
		if uninit := u.bits(offset, step); uninit != 0 {
			return offset + uint64(bits.TrailingZeros64(uninit)), true
		}
	}
	return 0, false
}

// Initialise notes that n bytes have been written.
func (u *UninitMap) Initialise(offset, n uint64) {
	switch {
	case u.none():
	case n == u.size:
		u.rest = 0
		u.differs.Store(false)
		clear(u.pages)
	default:
		u.initialisePart(offset, n)
	}
}

func (u *UninitMap) initialisePart(offset, n uint64) {
	for step := uint64(0); n > 0; offset, n = offset+step, n-step {
		step = withinWord(offset, n)
		u.setBits(offset, step, 0)
	}
}

// Copy notes that n bytes have been copied from the allocation of another map, or from elsewhere in this one.
func (u *UninitMap) Copy(offset uint64, from *UninitMap, fromOffset, n uint64) {
	if u == nil || !from.any(fromOffset, n) {
		u.Initialise(offset, n)
		return
	}
	for step := uint64(0); n > 0; offset, fromOffset, n = offset+step, fromOffset+step, n-step {
		step = withinWord(offset, withinWord(fromOffset, n))
		u.setBits(offset, step, from.bits(fromOffset, step))
	}
}
