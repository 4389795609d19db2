package lookback

import (
	"unsafe"

	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// State is the global memory through which the blocks of a launch talk.
//
// Its first word counts the tiles that have been handed out, and is zero between launches. The levels of the tree follow.
// Each of their words holds 32 bits of a total below the launch's tag. So a word is its own flag and needs no fence,
// and the memory needs no clearing between launches: see core.Scratch.NextTag.
type State struct {
	Words      *uint64
	Tiles, Tag uint32
	// Ordered puts all that earlier tiles did before Exchange ahead of all that this one does after it.
	Ordered bool
}

const (
	headerWords   = 16 // keep the totals off the cache line of the counter
	pollsPerYield = 16 // every Yield of a launch reads one address
)

// StateBytes returns the size of the state for that many tiles, whose totals have size bytes. One tile needs none.
func StateBytes(tiles, size int) int {
	if tiles <= 1 {
		return 0
	}
	return 8 * (headerWords + (tiles+tiles/lastLane)*((size+3)/4))
}

// NextTile returns the tile of a block, one of whose threads calls it before anything can panic. Since tiles go
// to blocks in the order in which those start, a block only ever waits for one that is running.
func (s State) NextTile() uint32 {
	if s.Tiles == 1 {
		return 0
	}
	tile := uint32(gpu.FetchAdd(s.Words, 1))
	if tile+1 == s.Tiles {
		gpu.FetchAnd(s.Words, 0)
	}
	return tile
}

func wordsOf[A any]() int {
	var v A
	return (int(unsafe.Sizeof(v)) + 3) / 4
}

func entry[A any](s State, level, index uint32) *uint64 {
	for entries := s.Tiles; level > 0; level-- {
		intrinsic.KeepRolled()
		index, entries = index+entries, entries>>levelBits
	}
	return intrinsic.Advance(s.Words, headerWords+int(index)*wordsOf[A]())
}

// padded has room for whole words.
type padded[A any] struct {
	_     [0]uint32
	value A
	_     [3]byte
}

func (p *padded[A]) word(i int) *uint32 { return intrinsic.Advance(intrinsic.Cast[uint32](p), i) }

func publish[A any](s State, level, index uint32, total A) {
	to, p := entry[A](s, level, index), padded[A]{value: total}
	if s.Ordered {
		intrinsic.Fence()
	}
	for i := range wordsOf[A]() {
		intrinsic.StoreRelaxed(intrinsic.Advance(to, i), uint64(s.Tag)<<32|uint64(*p.word(i)))
	}
}

func await[A any](t gpu.Thread, mayPanic bool, s State, level, index uint32) A {
	from := entry[A](s, level, index)
	var p padded[A]
	read := func(i int) (stale uint32) {
		w := intrinsic.LoadRelaxed(intrinsic.Advance(from, i))
		*p.word(i) = uint32(w)
		return uint32(w>>32) ^ s.Tag
	}
	for polls := uint32(1); ; polls++ {
		stale := read(0)
		for i := 1; i < wordsOf[A](); i++ {
			stale |= read(i)
		}
		if stale == 0 {
			break
		}
		if mayPanic && polls%pollsPerYield == 0 {
			t.Yield()
		}
	}
	if s.Ordered {
		intrinsic.Fence()
	}
	return p.value
}
