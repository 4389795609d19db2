package cpuops

import "sync"

const (
	cacheLine = 64
	// cacheWays is how many lines stay in the first-level cache together even if they are a power of two apart.
	cacheWays = 8
	// shortLoop is the length below which an inner loop costs more to start than to run.
	shortLoop = 16
)

// movePlane copies the runs at the points of two axes, at most about a block in all. a is the faster axis in dst.
func movePlane(dst, src []byte, size int, a, b axis) {
	switch {
	case a.src == 0 && a.dst == size && a.n >= shortLoop:
		for j := range b.n {
			repeat(dst[j*b.dst:][:a.n*size], src[j*b.src:][:size])
		}
	case a.dst == size && b.src == size && size < cacheLine:
		transposeStaged(dst, src, size, a, b)
	default:
		copyPlane(dst, src, size, a, b)
	}
}

// repeat fills dst with copies of pattern.
func repeat(dst, pattern []byte) {
	const longest = 8 << 10 // what is read again should stay in the first-level cache
	period := copy(dst, pattern)
	for done := period; done < len(dst); {
		done += copy(dst[done:], dst[:period])
		if period < longest {
			period = done
		}
	}
}

// transposeStaged transposes a.n lines of src into b.n lines of dst. Many lines that lie far apart would evict each
// other and defeat the prefetcher, so such a side goes through a buffer, and memory sees only whole lines in order.
func transposeStaged(dst, src []byte, size int, a, b axis) {
	if scattered(a.n, a.src) {
		in := newTile(size, b.n, a.n)
		defer in.free()
		copyPlane(in.data, src, b.n*size, axis{a.n, in.pitch, a.src}, once)
		src, a.src = in.data, in.pitch
	}
	if !scattered(b.n, b.dst) {
		transposeCached(dst, src, size, a, b)
		return
	}
	out := newTile(size, a.n, b.n)
	defer out.free()
	transposeCached(out.data, src, size, a, axis{b.n, out.pitch, size})
	copyPlane(dst, out.data, a.n*size, axis{b.n, b.dst, out.pitch}, once)
}

func scattered(lines, pitch int) bool { return lines > cacheWays && pitch > 4*cacheLine }

// once is the axis of one point.
var once = axis{n: 1}

// A tile is a buffer of lines, spaced so that they spread over all the sets of a cache.
type tile struct {
	data  []byte
	pitch int
}

var tiles = sync.Pool{New: func() any { return new(tile) }}

// newTile returns that many lines of n elements each, with any contents.
func newTile(size, n, lines int) *tile {
	t := tiles.Get().(*tile)
	if t.pitch = n * size; t.pitch > cacheLine {
		t.pitch = (ceilDiv(t.pitch, cacheLine) | 1) * cacheLine
	}
	if len(t.data) < lines*t.pitch {
		t.data = make([]byte, lines*t.pitch)
	}
	return t
}

func (t *tile) free() { tiles.Put(t) }

// transposeCached transposes a.n lines of src into b.n lines of dst, where neither is scattered.
func transposeCached(dst, src []byte, size int, a, b axis) {
	if size > 2 || min(a.n, b.n) < wordBytes/size {
		copyPlane(dst, src, size, a, b)
		return
	}
	transposeWords(dst, src, size, a, b)
}
