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

// ahead returns how many lines before its turn a line is asked for, to keep the memory busy.
func (l *lines) ahead() int { return min(intmath.CeilDiv(64*cacheLine, l.bytes), 16) }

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
	t, ahead := newTile(src.n, src.bytes), src.ahead()
	for k := range src.n {
		if k+ahead < src.n {
			prefetch(src.at(k + ahead))
		}
		copy(t.at(k), src.at(k))
	}
	return t
}

// writing is a way to write a result.
type writing bool

const (
	cached writing = false
	// streamed passes the cache by, which saves reading what is about to be overwritten. It ends with a fence.
	streamed writing = true
)

func writingFor(bytes int) writing { return bytes >= streamBytes }

// store copies the tile's lines from skip on to those of dst from first on.
func (t *tile) store(dst lines, first, skip int, w writing) {
	ahead := dst.ahead()
	for k := first; k < first+t.n-skip; k++ {
		if k+ahead < dst.n {
			w.prepare(dst.at(k + ahead))
		}
		w.write(dst.at(k), t.at(k-first+skip))
	}
}

// whole returns the part of b that is to be streamed: whole cache lines.
func (w writing) whole(b []byte) (start, end int) {
	if w == cached {
		return 0, 0
	}
	start = min(len(b), int(-elem.Address(b)%cacheLine))
	return start, start + (len(b)-start)&^(cacheLine-1)
}

// prepare asks for the cache lines that writing dst will have to read.
func (w writing) prepare(dst []byte) {
	start, end := w.whole(dst)
	if start > 0 {
		prefetch(dst[:start])
	}
	if end < len(dst) {
		prefetch(dst[end:])
	}
}

func (w writing) write(dst, src []byte) {
	start, end := w.whole(dst)
	copy(dst[:start], src)
	stream(dst[start:end], src[start:end])
	copy(dst[end:], src[end:])
}
