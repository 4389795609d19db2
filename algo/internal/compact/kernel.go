package compact

import (
	"math/bits"
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/lookback"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

type vector = intrinsic.Vector

// maxPerWarp is the most elements that a warp takes: a lane holds the flags of 32 in one register.
const maxPerWarp = warp.Size * 32

// params is what the host has planned.
type params struct {
	Len         int
	Stride      int    // words from one element to the next
	Words       uint32 // that this launch moves of each; fewer than Stride only if PerWarp is 1
	Reciprocal  uint32 // 2^31 / Words, rounded up
	Tiles, Tag  uint32
	PerWarp     uint32 // elements
	ListVectors uint32 // the shared memory for a warp's list
	WarpVectors uint32 // all of a warp's shared memory
	InPlace     bool
}

type shared struct {
	totals lookback.Totals[uint64]
	tile   uint32
}

type sum[A uint32 | uint64] struct{}

func (sum[A]) Combine(a, b A) A { return a + b }
func (sum[A]) MayPanic() bool   { return false }

// compactTiles moves the kept elements of src to the front of dst in words of type W, with a block for each tile.
//
//purecuda:kernel shared=sh,buffer unchecked oneentry types=uint8,uint16,uint32,uint64,vector
func compactTiles[W any](t gpu.Thread, sh *shared, buffer []vector, dst, src *W, keep *uint8, count *int64, words *uint64, p params) {
	lane, w, warps := uint32(t.Lane()), uint32(t.ThreadIndex().X)/warp.Size, uint32(t.BlockDim().X)/warp.Size
	state := lookback.State{Words: words, Tiles: p.Tiles, Tag: p.Tag, Ordered: p.InPlace}
	if t.ThreadIndex().X == 0 {
		sh.tile = state.NextTile()
	}
	t.Sync()
	k := lookback.Tile{Index: sh.tile}
	start := (int(k.Index)*int(warps) + int(w)) * int(p.PerWarp)
	flags := loadFlags(t, intrinsic.Advance(keep, start), uint32(min(max(p.Len-start, 0), int(p.PerWarp))))

	memory := intrinsic.Advance(unsafe.SliceData(buffer), int(w*p.WarpVectors))
	list, staged := intrinsic.Cast[uint16](memory), intrinsic.Cast[W](intrinsic.Advance(memory, int(p.ListVectors)))
	kept := makeList(t, list, flags)
	t.SyncWarp()

	src = intrinsic.Advance(src, start*p.Stride)
	fromSrc := func(i uint32) *W {
		element, _ := bits.Mul32(2*i, p.Reciprocal) // i / Words, which is exact while i * Words < 2^31
		return intrinsic.Advance(src, int(i+(uint32(*listEntry(list, element))-element)*p.Words))
	}
	inStage := func(i uint32) *W { return intrinsic.Advance(staged, int(i)) }
	if p.InPlace { // later tiles will write over this one
		copyWords(int32(lane), kept*p.Words, tuning.CompactLoads, staged, fromSrc)
	}
	lookback.Exchange(t, sum[uint64]{}, &sh.totals, state, k, uint64(kept), false)
	before := uint64(0)
	sh.totals.Before(t, k, true, func(earlier uint64) { before += earlier })
	if k.Index+1 == p.Tiles && w+1 == warps && lane == 0 {
		*count = int64(before) + int64(kept)
	}

	dst = intrinsic.Advance(dst, int(before)*p.Stride)
	first := int32(lane - uint32(before)*p.Words%warp.Size) // so that the warp writes whole cache lines
	if p.InPlace {
		copyWords(first, kept*p.Words, 2, dst, inStage)
	} else {
		copyWords(first, kept*p.Words, tuning.CompactLoads, dst, fromSrc)
	}
}

// loadFlags has a warp read n flags, and gives each lane 32 of them as bits.
func loadFlags(t gpu.Thread, keep *uint8, n uint32) (flags uint32) {
	lane := uint32(t.Lane())
	if n%32 == 0 && uintptr(unsafe.Pointer(keep))%unsafe.Sizeof(vector{}) == 0 {
		if lane*32 < n {
			for i, four := range intrinsic.Load(intrinsic.Cast[[8]uint32](intrinsic.Advance(keep, int(lane*32)))) {
				const low, gather = 0x7f7f7f7f, 1<<21 | 1<<14 | 1<<7 | 1 // moves the top bit of each byte to the top four bits
				flags |= ((four&low + low | four) &^ low) * gather >> 28 << (4 * i)
			}
		}
		return flags
	}
	for first := uint32(0); first*32 < n; first += tuning.CompactLoads {
		intrinsic.KeepRolled()
		var bytes [tuning.CompactLoads]uint8
		for i := range uint32(len(bytes)) {
			if at := (first+i)*32 + lane; at < n {
				bytes[i] = *intrinsic.Advance(keep, int(at))
			}
		}
		for i := range uint32(len(bytes)) {
			if votes := t.Ballot(bytes[i] != 0); lane == first+i {
				flags = votes
			}
		}
	}
	return flags
}

// makeList has a warp list the places of its flags that are set, and returns their number.
func makeList(t gpu.Thread, list *uint16, flags uint32) uint32 {
	lane, own := uint32(t.Lane()), uint32(bits.OnesCount32(flags))
	end := lookback.ScanWarp(t, sum[uint32]{}, own, lane)
	for at := end; flags != 0; {
		intrinsic.KeepRolled()
		last := uint32(bits.Len32(flags)) - 1
		at, flags = at-1, flags^1<<(last%32)
		*listEntry(list, at) = uint16(lane*32 + last)
	}
	return warp.Shuffle(t, end, warp.Size-1)
}

// listIndex skips a bank after every 32, so that lanes which keep all of their elements do not write to the same one.
func listIndex(i uint32) uint32 { return i + i/64*2 }

func listEntry(list *uint16, i uint32) *uint16 { return intrinsic.Advance(list, int(listIndex(i))) }

// copyWords copies every 32nd of n words from first on, with that many loads in flight. first may be negative.
func copyWords[W any](first int32, n, loads uint32, dst *W, src func(i uint32) *W) {
	for ; n > 0 && first < int32(n); first += int32(loads) * warp.Size {
		intrinsic.KeepRolled()
		var words [tuning.CompactLoads]W
		for i := range loads {
			words[i] = intrinsic.Load(src(min(uint32(first)+i*warp.Size, n-1)))
		}
		to := intrinsic.Advance(dst, int(first))
		for i := range loads {
			if uint32(first)+i*warp.Size < n {
				intrinsic.Store(intrinsic.Advance(to, int(i)*warp.Size), words[i])
			}
		}
	}
}
