//go:build !amd64 || purego

package cpu

import (
	"encoding/binary"
	"unsafe"
)

// Elements of one or two bytes are transposed in squares, a line of which fills a 64-bit register.
var stripKernels = [...]stripKernel{1: {8, 8, strip1}, 2: {4, 4, strip2}}

func transposeThin(dst, src lines, _ int) (_, _ lines) { return dst, src }

func prefetch([]byte)                 {}
func copyNonTemporal(dst, src []byte) { copy(dst, src) }
func fence()                          {}

func word(p unsafe.Pointer, offset int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, offset))[:])
}

func setWord(p unsafe.Pointer, offset int, word uint64) {
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Add(p, offset))[:], word)
}

// Masks of every other field.
const (
	even32 = 0x00000000ffffffff
	even16 = 0x0000ffff0000ffff
	even8  = 0x00ff00ff00ff00ff
)

// exchange swaps the odd fields of x with the even fields of y.
func exchange(x, y uint64, bits uint, even uint64) (uint64, uint64) {
	differ := (x>>bits ^ y) & even
	return x ^ differ<<bits, y ^ differ
}

func strip1(dst unsafe.Pointer, dstPitch int, src unsafe.Pointer, srcPitch, steps int) {
	for i := range steps {
		to, from := unsafe.Add(dst, 8*i), unsafe.Add(src, 8*i*srcPitch)
		w0, w4 := exchange(word(from, 0), word(from, 4*srcPitch), 32, even32)
		w1, w5 := exchange(word(from, srcPitch), word(from, 5*srcPitch), 32, even32)
		w2, w6 := exchange(word(from, 2*srcPitch), word(from, 6*srcPitch), 32, even32)
		w3, w7 := exchange(word(from, 3*srcPitch), word(from, 7*srcPitch), 32, even32)
		w0, w2 = exchange(w0, w2, 16, even16)
		w1, w3 = exchange(w1, w3, 16, even16)
		w4, w6 = exchange(w4, w6, 16, even16)
		w5, w7 = exchange(w5, w7, 16, even16)
		w0, w1 = exchange(w0, w1, 8, even8)
		w2, w3 = exchange(w2, w3, 8, even8)
		w4, w5 = exchange(w4, w5, 8, even8)
		w6, w7 = exchange(w6, w7, 8, even8)
		setWords(to, dstPitch, w0, w1, w2, w3)
		setWords(unsafe.Add(to, 4*dstPitch), dstPitch, w4, w5, w6, w7)
	}
}

func strip2(dst unsafe.Pointer, dstPitch int, src unsafe.Pointer, srcPitch, steps int) {
	for i := range steps {
		from := unsafe.Add(src, 4*i*srcPitch)
		w0, w2 := exchange(word(from, 0), word(from, 2*srcPitch), 32, even32)
		w1, w3 := exchange(word(from, srcPitch), word(from, 3*srcPitch), 32, even32)
		w0, w1 = exchange(w0, w1, 16, even16)
		w2, w3 = exchange(w2, w3, 16, even16)
		setWords(unsafe.Add(dst, 8*i), dstPitch, w0, w1, w2, w3)
	}
}

func setWords(p unsafe.Pointer, pitch int, w0, w1, w2, w3 uint64) {
	setWord(p, 0, w0)
	setWord(p, pitch, w1)
	setWord(p, 2*pitch, w2)
	setWord(p, 3*pitch, w3)
}
