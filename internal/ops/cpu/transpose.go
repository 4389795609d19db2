package cpu

import (
	"math/bits"
	"unsafe"
)

// transposePlane transposes a.n lines of src into b.n lines of dst. A side whose lines are scattered goes through a
// tile, so that memory sees only whole lines, one after the other.
func transposePlane(dst, src []byte, size int, a, b axis, w storeMode) {
	from := lines{data: src, n: a.n, bytes: b.n * size, pitch: a.src}
	if from.scattered() {
		t := load(from)
		defer t.free()
		from = t.lines
	} else if from.n > cacheWays {
		prefetch(src[:(from.n-1)*from.pitch+from.bytes])
	}
	transposeOut(lines{data: dst, n: b.n, bytes: a.n * size, pitch: b.dst}, from, size, w)
}

// joinedBytes is the most that lines without gaps have in a tile, which the first-level cache must hold.
const joinedBytes = 16 << 10

// transposeOut transposes src, which is not scattered, into dst.
func transposeOut(dst, src lines, size int, w storeMode) {
	if !dst.scattered() {
		transposeCached(dst, src, size)
		return
	}
	// A few lines at a time stay in the first-level cache, and drain to memory while the next are made.
	few := min(dst.n, max(cacheWays, cacheLine/size))
	joined := dst.order == nil && dst.pitch == dst.bytes && dst.bytes <= joinedBytes/few
	if joined { // then they are written as one, so that their ends cut no cache lines
		few = min(dst.n, joinedBytes/dst.bytes)
	}
	t := newTile(few, dst.bytes)
	defer t.free()
	if joined {
		t.pitch = t.bytes
	}
	for done := 0; done < dst.n; done += few {
		first := min(done, dst.n-few)
		part := src
		part.data = src.data[first*size:]
		transposeCached(t.lines, part, size)
		if joined {
			w.write(dst.data[done*dst.pitch:(first+few)*dst.pitch], t.data[(done-first)*t.pitch:few*t.pitch])
		} else {
			t.store(dst, done, done-first, w)
		}
	}
	if w == nonTemporal {
		fence()
	}
}

// A stripKernel transposes in registers. At each step it takes reads more lines of src, and adds an element from
// each of them to the same writes lines of dst.
type stripKernel struct {
	reads, writes int
	run           func(dst unsafe.Pointer, dstPitch int, src unsafe.Pointer, srcPitch, steps int)
}

// transposeCached transposes where neither side is scattered.
func transposeCached(dst, src lines, size int) {
	var k stripKernel
	if size < len(stripKernels) {
		k = stripKernels[size]
	}
	if k.run == nil || src.n < k.reads || dst.n < k.writes {
		dst, src = transposeThin(dst, src, size)
		transposeSingly(dst, src, size)
		return
	}
	to, from := checkedPointer(dst.data, (dst.n-1)*dst.pitch+src.n*size), checkedPointer(src.data, (src.n-1)*src.pitch+dst.n*size)
	for j := 0; j < dst.n; j += k.writes {
		j := min(j, dst.n-k.writes) // the last strip overlaps the one before, as does the last step
		k.run(unsafe.Add(to, j*dst.pitch), dst.pitch, unsafe.Add(from, j*size), src.pitch, src.n/k.reads)
		if i := src.n - k.reads; src.n%k.reads != 0 {
			k.run(unsafe.Add(to, j*dst.pitch+i*size), dst.pitch, unsafe.Add(from, i*src.pitch+j*size), src.pitch, 1)
		}
	}
}

// transposeSingly transposes an element at a time. One of an odd size goes as the next larger unit, whose excess the
// following element overwrites. Only the last in each line must be moved exactly.
func transposeSingly(dst, src lines, size int) {
	a, b := axis{src.n, size, src.pitch}, axis{dst.n, dst.pitch, size}
	unit := 1 << bits.Len(uint(size-1))
	if unit == size || unit > 32 || a.n < shortLoop || b.n < 2 {
		copyPlane(dst.data, src.data, size, a, b)
		return
	}
	copyRuns(dst.data, src.data, unit, axis{a.n - 1, a.dst, a.src}, axis{b.n - 1, b.dst, b.src})
	copyRuns(dst.data[(a.n-1)*a.dst:], src.data[(a.n-1)*a.src:], size, b, onePoint)
	copyRuns(dst.data[(b.n-1)*b.dst:], src.data[(b.n-1)*b.src:], size, a, onePoint)
}
