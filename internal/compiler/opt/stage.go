package opt

// This is the part of "widen" for elements whose size is not a power of two. A
// thread's part of such a stream is several words, so one instruction of the
// warp would touch memory with gaps, at half the speed or less. Instead the warp
// copies its part of the stream to shared memory in whole rows, the lanes work
// there, and the warp copies back what they wrote:
//
//	memory, by the lane that copies   0 1 2 ... 31 0 1 2 ... 31 0 1 2 ... 31
//	shared, by the lane that works    0 0 0 1 1 1 2 2 2 ...        31 31 31
//
// That puts all loads first and all stores last, so it is done only for a body
// that has them in that order, writes one stream, and cannot panic. It touches
// no other bytes, since the body must access all of each element.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

const warpSize = 32

// chooseStaged gives a buffer to each stream that needs and can have one, and reports whether any has.
func chooseStaged(body *ir.Block, streams []*stream, lanes int64, hoisted []*ir.Value) (staged bool) {
	threads := int64(body.Func.BlockDim[0])
	if lanes == 1 || threads == 0 || threads%warpSize != 0 || !loadsThenStores(body, hoisted) {
		return false
	}
	room := int64(stagedBytes)
	for _, s := range streams {
		if n := lanes * s.stride; n > vectorBytes && s.alignment(lanes) >= 4 && n*threads <= room && s.isDense(body) {
			s.buffer = &ir.Global{Name: "staged", Size: n * threads, Align: vectorBytes, Shared: true}
			room, staged = room-s.buffer.Size, true
		}
	}
	return staged
}

// loadsThenStores reports whether the only effects in body, but the hoisted checks, are stores from one base after the last load.
func loadsThenStores(body *ir.Block, hoisted []*ir.Value) bool {
	var written *ir.Value
	for _, v := range body.Values[:len(body.Values)-1] {
		switch {
		case v.Op == ir.OpStore && (written == nil || written == locationOf(v).base):
			written = locationOf(v).base
		case v.Op == ir.OpLoad && written != nil, hasEffect(v) && !slices.Contains(hoisted, v):
			return false
		}
	}
	return true
}

// isDense reports whether the body stays within one element of s, and writes all of it, or else only reads all of it.
func (s *stream) isDense(body *ir.Block) bool {
	for _, v := range body.Values {
		for i, a := range v.Args {
			isAccess := i == 0 && (v.Op == ir.OpLoad || v.Op == ir.OpStore || v.Op == ir.OpAddPtr && v.Args[1].IsConst())
			if base, _ := splitAddress(a); base == s.base && !isAccess {
				return false // any other use needs the real address
			}
		}
	}
	covered := make([]bool, s.stride)
	for _, place := range s.accesses {
		v := body.Values[place]
		l := locationOf(v)
		if l.offset < 0 || l.offset > s.stride-l.size {
			return false
		}
		for i := range l.size {
			covered[l.offset+i] = covered[l.offset+i] || s.written == (v.Op == ir.OpStore)
		}
	}
	return !slices.Contains(covered, false)
}

// slot returns the thread's own part of the buffer.
func (s *stream) slot(b *ir.Builder, lanes int64) *ir.Value {
	return b.Index(b.Func.GlobalAddr(s.buffer), b.Resize(b.Axis(ir.OpThreadIdx, 0), ir.I64, false), lanes*s.stride)
}

// copyRows has the warp copy its part of the stream to the buffer, or back. own is the thread's part in memory.
func (s *stream) copyRows(b *ir.Builder, own *ir.Value, lanes int64, back bool) {
	word, part := s.alignment(lanes), lanes*s.stride
	lane := withConst(b, ir.OpAnd, b.Resize(b.Axis(ir.OpThreadIdx, 0), ir.I64, false), warpSize-1)
	from, to := b.Index(own, lane, word-part), b.Index(s.slot(b, lanes), lane, word-part)
	if back {
		from, to = to, from
	}
	var offsets []int64
	var values []*ir.Value
	for row := range part / word {
		for i := int64(0); i < word; i += 4 { // "coalesce" joins these
			offsets = append(offsets, row*warpSize*word+i)
			values = append(values, b.Load(ir.I32, b.Offset(from, offsets[len(offsets)-1])))
		}
	}
	for i, x := range values {
		b.Store(b.Offset(to, offsets[i]), x)
	}
}
