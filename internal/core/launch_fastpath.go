package core

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// The driver's code pushes ours out of the processor's caches, so a launch costs in proportion to the code
// that it runs through. The functions here recognise the usual cases in few instructions. They refuse nothing:
// what they do not recognise takes the general path, which has the last word and the messages.

// A word is a parameter that is a number or an address: its offset, its size and its class, in 16, 8 and 8 bits.
// Any other is 0. As a struct it would take twice the instructions.
type word uint32

func (w word) is(c class, size int) bool { return uint16(w) == uint16(size)<<8|uint16(c) }

func (w word) size() int { return int(uint8(w >> 8)) }

const wordBytes = 8

func wordsOf(params []syntax.Param) []word {
	words := make([]word, len(params))
	for i := range params {
		if p := &params[i]; classOf(p) != opaque && p.Size <= wordBytes && int(uint16(p.Offset)) == p.Offset {
			words[i] = word(p.Offset)<<16 | word(p.Size)<<8 | word(classOf(p))
		}
	}
	return words
}

func (k *Kernel) prepareFastPath() {
	k.words = wordsOf(k.signature.Params)
	dev := k.module.r.dev
	if k.module.r.permanent {
		k.permanentOn = dev
	}
	most := min(k.attributes.MaxThreadsPerBlock, dev.props.MaxBlock[0])
	switch block := &k.signature.RequiredThreads; {
	case k.signature.RequiredCluster[0] != 0:
	case block[0] == 0:
		k.fastPathThreads = most
	case block[0] == volume(block) && block[0] <= most:
		k.requiredThreads = block[0]
	}
}

// nextWord describes the parameter that the next argument is for. An earlier error need not be looked at:
// what is written after one is never launched.
func (a Args) nextWord() word {
	if f := a.f; f != nil && f.generation.Load() == a.generation && uint(f.given) < uint(len(f.words)) {
		return f.words[f.given]
	}
	return 0
}

// putWord gives the argument for w. What it writes past w is padding, or is for later arguments to overwrite.
func (f *frame) putWord(w word, bits uint64) {
	at := unsafe.Add(unsafe.Pointer(unsafe.SliceData(f.launch.Params)), w>>16) // Params has room for a word past its end
	binary.LittleEndian.PutUint64((*[wordBytes]byte)(at)[:], bits)
	f.given++
}

// runFastPath enqueues a usual launch: of a kernel that stays loaded, on memory that the stream was the last to use.
// It reports false for any other, and has then done nothing.
func (f *frame) runFastPath() (done bool, err error) {
	k, s := f.kernel, f.stream
	if k == nil || s == nil || s.st == nil {
		return false, nil
	}
	st := s.st
	if k.permanentOn != st.dev || st.borrowed || st.capture != nil || f.given != len(k.words) || !k.isFastPath(st.dev, &f.launch.Shape) {
		return false, nil
	}
	outer := s.steps
	entered := !st.permanent && (outer == nil || outer.st != st)
	switch {
	case !entered:
	case outer == nil && st.request == nil: // all that enter would do
		if !s.hold() {
			return false, nil
		}
	default:
		if _, err := s.enter(); err != nil {
			return false, nil
		}
	}
	if done = holdAllAgain(f.uses, st, outer); done {
		err = f.enqueue(st)
		releaseAll(f.uses)
	}
	if entered {
		st.release()
	}
	return done, err
}

// holdAllAgain holds memory that st was the last to use, unless outer does. If there is other memory, it holds none.
func holdAllAgain(uses []argUse, st *stream, outer *call) bool {
	for i := range uses {
		u := &uses[i]
		if u.isFastPath(st.dev) {
			if r := u.Mem.alloc.r; r.latest.Load() == st && !r.eventPerUse {
				if u.held = outer == nil || !outer.holds(r); !u.held || r.hold() {
					continue
				}
			}
		}
		releaseAll(uses[:i])
		return false
	}
	return true
}

func releaseAll(uses []argUse) {
	for i := range uses {
		if u := &uses[i]; u.held {
			u.Mem.alloc.r.release()
		}
	}
}

// isFastPath reports whether u is dev's own memory, under no lease, and allows the access.
func (u *Use) isFastPath(dev *Device) bool {
	w := &u.Mem
	return w.alloc != nil && w.alloc.r.dev == dev && w.err == nil && w.lease == nil && (!w.readOnly || u.Access == Read)
}

// holdAgain holds memory that the call's stream was the last to use, if that is all there is to do.
func (c *call) holdAgain(r *resource) bool {
	switch {
	case r.latest.Load() != c.st || r.eventPerUse || c.st.borrowed:
		return false
	case c.outer != nil && slices.Contains(c.outer.held, r):
		return true
	case r.hold():
		c.held = append(c.held, r)
		return true
	}
	return false
}

// isFastPath reports whether s is a good launch of some blocks and no special needs. If so, a Y or Z of 0 becomes 1.
func (k *Kernel) isFastPath(d *Device, s *backend.Shape) bool {
	if s.Cluster[0]|s.Cluster[1]|s.Cluster[2] != 0 || s.Cooperative || s.SharedBytes < 0 || int64(s.SharedBytes) > k.sharedAllowed.Load() {
		return false
	}
	if uint(s.Grid[1]|s.Grid[2]|s.Block[1]|s.Block[2]) > 1 {
		return k.checkShape(d, s) == nil && s.Grid[0] > 0
	}
	if uint(s.Grid[0]-1) >= uint(d.props.MaxGrid[0]) || uint(s.Block[0]-1) >= uint(k.fastPathThreads) && !k.requires(s.Block[0]) {
		return false
	}
	s.Grid[1], s.Grid[2], s.Block[1], s.Block[2] = 1, 1, 1, 1
	return true
}

// requires reports whether the kernel is made for blocks of just that many threads, in one dimension.
func (k *Kernel) requires(threads int) bool { return threads == k.requiredThreads && threads > 0 }
