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
	return 8 * (headerWords + (tiles+tiles/lastLane)*entryWords(size))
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

// entryWords returns the words of a total of that size. If there are several they go in pairs, which take one access.
func entryWords(size int) int {
	if size <= 4 {
		return 1
	}
	return (size + 7) / 8 * 2
}

func wordsOf[A any]() int {
	var v A
	return entryWords(int(unsafe.Sizeof(v)))
}

func entry[A any](s State, level, index uint32) *uint64 {
	for entries := s.Tiles; level > 0; level-- {
		intrinsic.KeepRolled()
		index, entries = index+entries, entries>>levelBits
	}
	return intrinsic.Advance(s.Words, headerWords+int(index)*wordsOf[A]())
}

// padded has room for whole pairs of words.
type padded[A any] struct {
	_     [0]uint32
	value A
	_     [7]byte
}

func (p *padded[A]) word(i int) *uint32 { return intrinsic.Advance(intrinsic.Cast[uint32](p), i) }

func publish[A any](s State, level, index uint32, total A) {
	to, p := entry[A](s, level, index), padded[A]{value: total}
	tagged := func(i int) uint64 { return uint64(s.Tag)<<32 | uint64(*p.word(i)) }
	if s.Ordered {
		intrinsic.Fence()
	}
	if wordsOf[A]() == 1 {
		intrinsic.StoreRelaxed(to, tagged(0))
		return
	}
	for i := 0; i < wordsOf[A](); i += 2 {
		intrinsic.StoreRelaxed(intrinsic.Cast[[2]uint64](intrinsic.Advance(to, i)), [2]uint64{tagged(i), tagged(i + 1)})
	}
}

func await[A any](t gpu.Thread, mayPanic bool, s State, level, index uint32) A {
	from := entry[A](s, level, index)
	var p padded[A]
	for polls := uint32(1); ; polls++ {
		stale := uint32(0)
		take := func(i int, word uint64) { *p.word(i), stale = uint32(word), stale|(uint32(word>>32)^s.Tag) }
		takePair := func(i int) {
			pair := intrinsic.LoadRelaxed(intrinsic.Cast[[2]uint64](intrinsic.Advance(from, i)))
			take(i, pair[0])
			take(i+1, pair[1])
		}
		if wordsOf[A]() == 1 {
			take(0, intrinsic.LoadRelaxed(from))
		} else {
			takePair(0)
		}
		for i := 2; i < wordsOf[A](); i += 2 {
			takePair(i)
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

// awaitLast waits for the last word of an entry. Hundreds of warps wait for the same entries of the upper levels,
// and would crowd out their writers if they polled every word of each.
func awaitLast[A any](t gpu.Thread, mayPanic bool, s State, level, index uint32) {
	last := intrinsic.Advance(entry[A](s, level, index), wordsOf[A]()-1)
	for polls := uint32(1); uint32(intrinsic.LoadRelaxed(last)>>32) != s.Tag; polls++ {
		if mayPanic && polls%pollsPerYield == 0 {
			t.Yield()
		}
	}
}
