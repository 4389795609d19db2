package scan

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// A slab is the runs of one warp, in shared memory. This file moves it from and to global memory.

type vector = intrinsic.Vector

// spareVectors is the room for shifting a slab: one vector before it, and two after.
const spareVectors = 3

func slabAt[T any](buffer *vector, w, run uint32) *T {
	vectors := warp.Size / vectorBytes * run * sizeOf[T]()
	return intrinsic.Cast[T](intrinsic.Advance(buffer, int(1+w*(vectors+spareVectors))))
}

// load has a warp copy n elements, from element start of the tile on, to slab. It fills up the last vector with zeros.
func (m *matrix[T]) load(t gpu.Thread, slab *T, start, n uint32) {
	if vectors, last := intrinsic.Cast[vector](slab), int(n*sizeOf[T]()/vectorBytes); t.Lane() == 0 {
		for _, i := range [...]int{-1, 0, last, last + 1} { // all that a shift reads, and the elements may not fill
			intrinsic.Store(intrinsic.Advance(vectors, i), vector{})
		}
	}
	t.SyncWarp()
	m.move(t, slab, start, n, true)
}

// store is the reverse of load.
func (m *matrix[T]) store(t gpu.Thread, slab *T, start, n uint32) { m.move(t, slab, start, n, false) }

func (m *matrix[T]) move(t gpu.Thread, slab *T, start, n uint32, load bool) {
	first, contiguous, bytes := intrinsic.Advance(m.first, int(start)), true, n*sizeOf[T]()
	if m.gap > 0 {
		first, contiguous = m.at(start), (m.row+start)%m.period+n <= m.period
	}
	switch word := unsafe.Alignof(*slab); {
	case contiguous:
		moveContiguous(t, intrinsic.Cast[byte](first), intrinsic.Cast[vector](slab), bytes, load)
	case m.aligned:
		moveStrided[vector](t, m, slab, start, bytes, load)
	case word == 1:
		moveStrided[uint8](t, m, slab, start, bytes, load)
	case word == 2:
		moveStrided[uint16](t, m, slab, start, bytes, load)
	case word == 4:
		moveStrided[uint32](t, m, slab, start, bytes, load)
	default:
		moveStrided[uint64](t, m, slab, start, bytes, load)
	}
}

// moveContiguous is move where there is no gap. However first is aligned, global memory is accessed in whole vectors,
// but for the bytes at each end. The slab is shifted after a load, and before a store:
//
//	global  |. . . a b c d e|f g h i j k l m|n o . . . . . .|
//	image   |0 0 0 a b c d e|f g h i j k l m|n o 0 0 0 0 0 0|
//	slab    |a b c d e f g h|i j k l m n o 0|
func moveContiguous(t gpu.Thread, first *byte, image *vector, bytes uint32, load bool) {
	lane, skip := uint32(t.Lane()), uint32(uintptr(unsafe.Pointer(first))%vectorBytes)
	origin, end := intrinsic.Advance(first, -int(skip)), skip+bytes
	if !load && skip > 0 {
		image = intrinsic.Advance(image, -1)
		shiftDown(t, image, end, vectorBytes-skip)
	}

	whole, tail := min(skip, 1), end&^(vectorBytes-1) // the first whole vector, and the byte after the last
	edge, isEdge := lane, skip > 0 && lane >= skip
	if lane >= vectorBytes {
		edge, isEdge = tail+lane-vectorBytes, tail > 0 || skip == 0
	}
	global, shared, value := intrinsic.Advance(origin, int(edge)), intrinsic.Advance(intrinsic.Cast[byte](image), int(edge)), byte(0)
	if isEdge = isEdge && edge < end; isEdge && load {
		value = *global
	} else if isEdge {
		*global = *shared
	}
	from := intrinsic.Advance(intrinsic.Cast[vector](origin), int(whole+lane))
	movePieces(t, intrinsic.Advance(image, int(whole)), tail-min(tail, whole*vectorBytes), load, tuning.ScanLoads, func() (at *vector) {
		at, from = from, intrinsic.Advance(from, warp.Size)
		return at
	})
	if isEdge && load {
		*shared = value
	}

	if load && skip > 0 {
		t.SyncWarp()
		shiftDown(t, image, bytes, skip)
	}
}

// shiftDown has a warp replace that many bytes, in whole vectors, by those that are 1 to 15 further on.
func shiftDown(t gpu.Thread, vectors *vector, bytes, by uint32) {
	const step = warp.Size * vectorBytes
	selector, last := 0x3210+by%4*0x1111, (bytes-1)&^(vectorBytes-1)
	first := intrinsic.Cast[byte](vectors)
	for done := uint32(0); done < bytes; done += tuning.ScanShifts * step {
		intrinsic.KeepRolled()
		offset := done + uint32(t.Lane())*vectorBytes
		var shifted [tuning.ScanShifts]vector
		for i := range uint32(len(shifted)) {
			words := intrinsic.Load(intrinsic.Cast[[6]uint32](intrinsic.Advance(first, int(min(offset+i*step, last)+by&8))))
			word := func(j int) uint32 {
				if by&4 != 0 {
					return words[j+1]
				}
				return words[j]
			}
			for j := range shifted[i] {
				shifted[i][j] = intrinsic.Permute(word(j), word(j+1), selector)
			}
		}
		t.SyncWarp()
		for i := range uint32(len(shifted)) {
			if at := offset + i*step; at < bytes {
				intrinsic.Store(intrinsic.Cast[vector](intrinsic.Advance(first, int(at))), shifted[i])
			}
		}
	}
	t.SyncWarp()
}

// moveStrided is move in pieces of type P, none of which spans two columns. It counts in bytes.
func moveStrided[P, T any](t gpu.Thread, m *matrix[T], slab *T, start, bytes uint32, load bool) {
	size, step := sizeOf[T](), warp.Size*sizeOf[P]()
	height, gap := m.period*size, m.gap*int(size)
	offset := start*size + uint32(t.Lane())*sizeOf[P]()
	row := m.row*size + offset
	from := intrinsic.Advance(intrinsic.Cast[byte](m.first), int(offset)+int(row/height)*gap)
	row %= height
	rowStep, addressStep := step%height, int(step)+int(step/height)*gap
	movePieces(t, slab, bytes, load, tuning.ScanStridedLoads, func() *P {
		at := from
		from = intrinsic.Advance(from, addressStep)
		if row += rowStep; row >= height {
			row, from = row-height, intrinsic.Advance(from, gap)
		}
		return intrinsic.Cast[P](at)
	})
}

// movePieces moves every 32nd piece of a slab, with that many loads in flight. next returns their places in global memory.
func movePieces[P, T any](t gpu.Thread, slab *T, bytes uint32, load bool, loads int32, next func() *P) {
	staged := intrinsic.Advance(intrinsic.Cast[P](slab), t.Lane())
	left := int32(bytes/sizeOf[P]()) - int32(t.Lane())
	for ; !load && left > 0; left, staged = left-tuning.ScanStores*warp.Size, intrinsic.Advance(staged, tuning.ScanStores*warp.Size) {
		intrinsic.KeepRolled()
		for i := range int32(tuning.ScanStores) {
			if at := next(); i*warp.Size < left {
				intrinsic.Store(at, intrinsic.Load(intrinsic.Advance(staged, int(i)*warp.Size)))
			}
		}
	}
	for ; load && left+int32(t.Lane()) > 0; left, staged = left-loads*warp.Size, intrinsic.Advance(staged, int(loads)*warp.Size) {
		intrinsic.KeepRolled()
		var pieces [tuning.ScanLoads]P
		for i := range loads {
			if at := next(); i*warp.Size < left {
				pieces[i] = intrinsic.Load(at)
			}
		}
		t.SyncWarp() // or the driver saves registers, by waiting for one load before it starts the next
		for i := range loads {
			if i*warp.Size < left {
				intrinsic.Store(intrinsic.Advance(staged, int(i)*warp.Size), pieces[i])
			}
		}
	}
}
