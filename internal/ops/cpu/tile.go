package cpu

import (
	"sync"

	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

const (
	cacheLine = 64
	// cacheWays is how many lines stay in the first-level cache together even if they are a power of two apart.
	cacheWays = 8
)

// lines is runs of memory at multiples of a pitch.
type lines struct {
	data            []byte
	n, bytes, pitch int
	order           []uint32 // the multiple for each line, unless that is its number
}

func (l *lines) at(k int) []byte {
	if l.order != nil {
		k = int(l.order[k])
	}
	return l.data[k*l.pitch:][:l.bytes]
}

// scattered reports whether the lines would evict each other and defeat the processor's prefetcher.
func (l *lines) scattered() bool { return l.order != nil || l.n > cacheWays && l.pitch > 4*cacheLine }

// prefetchDistance returns how many lines ahead to prefetch, to keep the memory busy.
func (l *lines) prefetchDistance() int { return min(intmath.CeilDiv(64*cacheLine, l.bytes), 16) }

// A tile is a buffer of lines, spaced so that they spread over all the sets of a cache.
type tile struct{ lines }

var tiles = sync.Pool{New: func() any { return new(tile) }}

// newTile returns n lines of that many bytes, with any contents.
func newTile(n, bytes int) *tile {
	t := tiles.Get().(*tile)
	if t.n, t.bytes, t.pitch = n, bytes, bytes; bytes > cacheLine {
		t.pitch = (intmath.CeilDiv(bytes, cacheLine) | 1) * cacheLine
	}
	if len(t.data) < n*t.pitch {
		t.data = hostmem.Aligned(n * t.pitch)
	}
	return t
}

func (t *tile) free() { tiles.Put(t) }

// load returns a copy of src in a tile.
func load(src lines) *tile {
	t, ahead := newTile(src.n, src.bytes), src.prefetchDistance()
	for k := range src.n {
		if k+ahead < src.n {
			prefetch(src.at(k + ahead))
		}
		copy(t.at(k), src.at(k))
	}
	return t
}

// A storeMode is a way to write a result.
type storeMode bool

const (
	cached storeMode = false
	// nonTemporal bypasses the cache, which saves reading what is about to be overwritten. It ends with a fence.
	nonTemporal storeMode = true
)

func storeModeFor(bytes int) storeMode { return bytes >= nonTemporalBytes }

// store copies the tile's lines from skip on to those of dst from first on.
func (t *tile) store(dst lines, first, skip int, w storeMode) {
	ahead := dst.prefetchDistance()
	for k := first; k < first+t.n-skip; k++ {
		if k+ahead < dst.n {
			w.prepare(dst.at(k + ahead))
		}
		w.write(dst.at(k), t.at(k-first+skip))
	}
}

// whole returns the part of b that takes non-temporal stores: whole cache lines.
func (w storeMode) whole(b []byte) (start, end int) {
	if w == cached {
		return 0, 0
	}
	start = min(len(b), int(-elem.Address(b)%cacheLine))
	return start, start + (len(b)-start)&^(cacheLine-1)
}

// prepare asks for the cache lines that writing dst will have to read.
func (w storeMode) prepare(dst []byte) {
	start, end := w.whole(dst)
	if start > 0 {
		prefetch(dst[:start])
	}
	if end < len(dst) {
		prefetch(dst[end:])
	}
}

func (w storeMode) write(dst, src []byte) {
	start, end := w.whole(dst)
	copy(dst[:start], src)
	copyNonTemporal(dst[start:end], src[start:end])
	copy(dst[end:], src[end:])
}
