//go:build !purego

package cpu

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

const (
	vectorBytes = 16
	// maxThin is the most lines for which shuffling each vector into every other beats moving single elements.
	maxThin = 7
)

// A vectors is where each step of shuffle finds its vectors: apart bytes from each other, and step on from the last.
type vectors struct {
	first       unsafe.Pointer
	apart, step int
}

// shuffle makes n vectors of dst from n of src, at each step. Vector k takes bytes from vector i as mask n*k+i says.
//
//go:noescape
func shuffle(dst, src vectors, masks *[maxThin * maxThin][vectorBytes]byte, n, steps int)

// transposeThin does as much as it can of a transpose between a few lines and their interleaving, such as the
// planes and the pixels of an image. It returns what is left to do.
func transposeThin(dst, src lines, size int) (_, _ lines) {
	few, many := &dst, &src
	if src.n < dst.n {
		few, many = &src, &dst
	}
	n, steps := few.n, few.bytes/vectorBytes
	if !cpu.X86.HasSSSE3 || size > 2 || n > maxThin/size || many.pitch != n*size || steps < 4*vectorBytes {
		return dst, src
	}
	steps-- // leaves some lines, so that their memory has a start
	apart := vectors{checkedPointer(few.data, (n-1)*few.pitch+few.bytes), few.pitch, vectorBytes}
	together := vectors{checkedPointer(many.data, many.n*many.pitch), vectorBytes, n * vectorBytes}
	var masks [maxThin * maxThin][vectorBytes]byte
	setMasks(&masks, n, size, few == &dst)
	if few == &dst {
		shuffle(apart, together, &masks, n, steps)
	} else {
		shuffle(together, apart, &masks, n, steps)
	}
	done := steps * vectorBytes / size
	few.data, many.data, many.n = few.data[done*size:], many.data[done*many.pitch:], many.n-done
	return dst, src
}

func setMasks(masks *[maxThin * maxThin][vectorBytes]byte, n, size int, separate bool) {
	const nothing = 0x80
	for at := range n * n * vectorBytes {
		masks[at/vectorBytes][at%vectorBytes] = nothing
	}
	for to := range n * vectorBytes {
		line, x := to/vectorBytes, to%vectorBytes
		from := (x/size*n+line)*size + x%size
		if !separate {
			from, to = to, from
		}
		masks[to/vectorBytes*n+from/vectorBytes][to%vectorBytes] = byte(from % vectorBytes)
	}
}
