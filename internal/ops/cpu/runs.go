package cpu

import "unsafe"

// The inner loops are here. Each checks once that its last run is in bounds and then uses pointers, since a check
// of every run would cost more than copying it.

// A unit is what one or two instructions move, at any alignment.
type unit interface {
	[1]byte | [2]byte | [4]byte | [8]byte | [16]byte | unit32
}

// unit32 is a struct because Go moves an array of its size through the stack, or by a call.
type unit32 = struct{ Low, High [16]byte }

// checkedPointer returns the address of b, which must hold that many bytes.
func checkedPointer(b []byte, bytes int) unsafe.Pointer {
	_ = b[bytes-1]
	return unsafe.Pointer(&b[0])
}

func put[U unit](dst unsafe.Pointer, to int, src unsafe.Pointer, from int) {
	*(*U)(unsafe.Add(dst, to)) = *(*U)(unsafe.Add(src, from))
}

// copyPlane copies the runs at the points of two axes with simple loops, along a first unless that is short.
func copyPlane(dst, src []byte, size int, a, b axis) {
	if a.n < shortLoop && b.n > a.n && size < cacheLine {
		copyStrips(dst, src, size, b, a)
		return
	}
	copyRuns(dst, src, size, a, b)
}

// copyStrips goes along a in strips that stay in the first-level cache for all of b.
func copyStrips(dst, src []byte, size int, a, b axis) {
	const stripBytes = 8 << 10
	strip := max(cacheWays, stripBytes/max(a.dst, a.src))
	for i := 0; i < a.n; i += strip {
		copyRuns(dst[i*a.dst:], src[i*a.src:], size, axis{min(strip, a.n-i), a.dst, a.src}, b)
	}
}

func copyRuns(dst, src []byte, size int, a, b axis) {
	to := checkedPointer(dst, (a.n-1)*a.dst+(b.n-1)*b.dst+size)
	from := checkedPointer(src, (a.n-1)*a.src+(b.n-1)*b.src+size)
	switch {
	case size < 2:
		copyUnits[[1]byte](to, from, size, a, b)
	case size < 4:
		copyUnits[[2]byte](to, from, size, a, b)
	case size < 8:
		copyUnits[[4]byte](to, from, size, a, b)
	case size < 16:
		copyUnits[[8]byte](to, from, size, a, b)
	case size < 32:
		copyUnits[[16]byte](to, from, size, a, b)
	case size <= 64:
		copyUnits[unit32](to, from, size, a, b)
	default:
		for j := range b.n {
			for i := range a.n {
				copy(dst[i*a.dst+j*b.dst:][:size], src[i*a.src+j*b.src:])
			}
		}
	}
}

// copyUnits copies runs of one to two units. A longer run than one goes as two units that may overlap.
func copyUnits[U unit](dst, src unsafe.Pointer, size int, a, b axis) {
	tail := size - int(unsafe.Sizeof(*new(U)))
	for j := range b.n {
		to, from := unsafe.Add(dst, j*b.dst), unsafe.Add(src, j*b.src)
		if tail == 0 {
			copyLine[U](to, from, a)
		} else {
			copyLineOfPairs[U](to, from, tail, a)
		}
	}
}

func copyLine[U unit](dst, src unsafe.Pointer, a axis) {
	n := a.n
	for ; n > 4; n -= 4 { // leaves a run, so that the pointers stay inside their memory
		put[U](dst, 0, src, 0)
		put[U](dst, a.dst, src, a.src)
		put[U](dst, 2*a.dst, src, 2*a.src)
		put[U](dst, 3*a.dst, src, 3*a.src)
		dst, src = unsafe.Add(dst, 4*a.dst), unsafe.Add(src, 4*a.src)
	}
	for i := range n {
		put[U](dst, i*a.dst, src, i*a.src)
	}
}

func copyLineOfPairs[U unit](dst, src unsafe.Pointer, tail int, a axis) {
	for n, to, from := a.n, 0, 0; n > 0; n, to, from = n-1, to+a.dst, from+a.src {
		put[U](dst, to, src, from)
		put[U](dst, to+tail, src, from+tail)
	}
}

// gather copies run rows[k] of src to run k of dst, at each point of b. Every row is less than height.
func gather(dst, src []byte, size int, rows []uint32, height int, b axis) {
	to := checkedPointer(dst, (b.n-1)*b.dst+len(rows)*size)
	from := checkedPointer(src, (b.n-1)*b.src+height*size)
	switch {
	case size < 2:
		gatherUnits[[1]byte](to, from, size, rows, b)
	case size < 4:
		gatherUnits[[2]byte](to, from, size, rows, b)
	case size < 8:
		gatherUnits[[4]byte](to, from, size, rows, b)
	case size < 16:
		gatherUnits[[8]byte](to, from, size, rows, b)
	case size < 32:
		gatherUnits[[16]byte](to, from, size, rows, b)
	case size <= 64:
		gatherUnits[unit32](to, from, size, rows, b)
	default:
		for k, row := range rows {
			copyRuns(dst[k*size:], src[int(row)*size:], size, b, onePoint)
		}
	}
}

func gatherUnits[U unit](dst, src unsafe.Pointer, size int, rows []uint32, b axis) {
	tail := size - int(unsafe.Sizeof(*new(U)))
	for j := range b.n {
		to, from := unsafe.Add(dst, j*b.dst), unsafe.Add(src, j*b.src)
		for k, row := range rows {
			put[U](to, k*size, from, int(row)*size)
			if tail != 0 {
				put[U](to, k*size+tail, from, int(row)*size+tail)
			}
		}
	}
}
