package core

import (
	"encoding/binary"
	"slices"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// The driver's code pushes ours out of the processor's caches, so a launch costs in proportion to the code
// that it runs through. The functions here recognise the usual cases in few instructions. They refuse nothing:
// what they do not recognise takes the general path, which has the last word and the messages.

// A word is a parameter that is a number or an address. For any other, size is 0.
type word struct {
	offset uint16
	size   uint8
	class  class
}

const wordBytes = 8

func wordsOf(params []syntax.Param) []word {
	words := make([]word, len(params))
	for i := range params {
		if p := &params[i]; classOf(p) != opaque && p.Size <= wordBytes && int(uint16(p.Offset)) == p.Offset {
			words[i] = word{uint16(p.Offset), uint8(p.Size), classOf(p)}
		}
	}
	return words
}

// nextWord describes the parameter that the next argument is for.
func (a Args) nextWord() word {
	if f := a.open(); f != nil && f.field < 0 && !f.usesOnly && f.given < len(f.kernel.words) {
		return f.kernel.words[f.given]
	}
	return word{}
}

// putWord gives the argument for w. What it writes past w is padding, or is for later arguments to overwrite.
func (f *frame) putWord(w word, bits uint64) {
	binary.LittleEndian.PutUint64(f.launch.Params[w.offset:][:wordBytes], bits)
	f.given++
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

// isFastPath reports whether s is a good launch of one dimension and no special needs. If so, its Y and Z become 1.
func (k *Kernel) isFastPath(d *Device, s *backend.Shape) bool {
	if uint(s.Grid[1]|s.Grid[2]|s.Block[1]|s.Block[2]) > 1 || s.Cluster[0]|s.Cluster[1]|s.Cluster[2] != 0 || s.Cooperative ||
		uint(s.Grid[0]) > uint(d.props.MaxGrid[0]) || uint(s.Block[0]-1) >= uint(k.fastPathThreads) ||
		s.SharedBytes < 0 || int64(s.SharedBytes) > k.sharedAllowed.Load() {
		return false
	}
	s.Grid[1], s.Grid[2], s.Block[1], s.Block[2] = 1, 1, 1, 1
	return true
}
