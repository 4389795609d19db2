package cpuops

import (
	"encoding/binary"
	"unsafe"
)

const wordBytes = 8

// transposeWords transposes elements of one or two bytes in squares, a line of which fills a register.
// The last square in each direction overlaps the one before.
func transposeWords(dst, src []byte, size int, a, b axis) {
	to, from := reach(dst, (b.n-1)*b.dst+a.n*size), reach(src, (a.n-1)*a.src+b.n*size)
	side, square := 8, transpose8x8
	if size == 2 {
		side, square = 4, transpose4x4
	}
	for j := 0; j < b.n; j += side {
		j := min(j, b.n-side)
		for i := 0; i < a.n; i += side {
			i := min(i, a.n-side)
			square(unsafe.Add(to, j*b.dst+i*size), b.dst, unsafe.Add(from, i*a.src+j*size), a.src)
		}
	}
}

func load(p unsafe.Pointer, offset int) uint64 {
	return binary.LittleEndian.Uint64((*[wordBytes]byte)(unsafe.Add(p, offset))[:])
}

func store(p unsafe.Pointer, offset int, word uint64) {
	binary.LittleEndian.PutUint64((*[wordBytes]byte)(unsafe.Add(p, offset))[:], word)
}

// exchange swaps the odd fields of x with the even fields of y. Fields are that many bits wide; mask has the even ones.
func exchange(x, y uint64, bits uint, mask uint64) (uint64, uint64) {
	differ := (x>>bits ^ y) & mask
	return x ^ differ<<bits, y ^ differ
}

func transpose4x4(dst unsafe.Pointer, dstPitch int, src unsafe.Pointer, srcPitch int) {
	w0, w2 := exchange(load(src, 0), load(src, 2*srcPitch), 32, even32)
	w1, w3 := exchange(load(src, srcPitch), load(src, 3*srcPitch), 32, even32)
	w0, w1 = exchange(w0, w1, 16, even16)
	w2, w3 = exchange(w2, w3, 16, even16)
	store(dst, 0, w0)
	store(dst, dstPitch, w1)
	store(dst, 2*dstPitch, w2)
	store(dst, 3*dstPitch, w3)
}

const (
	even32 = 0x00000000ffffffff
	even16 = 0x0000ffff0000ffff
	even8  = 0x00ff00ff00ff00ff
)

func transpose8x8(dst unsafe.Pointer, dstPitch int, src unsafe.Pointer, srcPitch int) {
	w0, w4 := exchange(load(src, 0), load(src, 4*srcPitch), 32, even32)
	w1, w5 := exchange(load(src, srcPitch), load(src, 5*srcPitch), 32, even32)
	w2, w6 := exchange(load(src, 2*srcPitch), load(src, 6*srcPitch), 32, even32)
	w3, w7 := exchange(load(src, 3*srcPitch), load(src, 7*srcPitch), 32, even32)
	w0, w2 = exchange(w0, w2, 16, even16)
	w1, w3 = exchange(w1, w3, 16, even16)
	w4, w6 = exchange(w4, w6, 16, even16)
	w5, w7 = exchange(w5, w7, 16, even16)
	w0, w1 = exchange(w0, w1, 8, even8)
	w2, w3 = exchange(w2, w3, 8, even8)
	w4, w5 = exchange(w4, w5, 8, even8)
	w6, w7 = exchange(w6, w7, 8, even8)
	store(dst, 0, w0)
	store(dst, dstPitch, w1)
	store(dst, 2*dstPitch, w2)
	store(dst, 3*dstPitch, w3)
	store(dst, 4*dstPitch, w4)
	store(dst, 5*dstPitch, w5)
	store(dst, 6*dstPitch, w6)
	store(dst, 7*dstPitch, w7)
}
