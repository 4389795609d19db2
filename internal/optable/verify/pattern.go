package verify

import (
	"encoding/binary"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
)

// A Pattern is an endless run of bytes that look random and depend only on their offset.
type Pattern uint64

// Source is for an operation's input, and Poison for the memory that its result goes into.
const (
	Source Pattern = 0x243f6a8885a308d3
	Poison Pattern = 0xa4093822299f31d0
)

const wordBytes = 8

// word returns the n-th eight bytes.
func (p Pattern) word(n int) uint64 {
	const odd = 0x9e3779b97f4a7c15
	x := (uint64(p) + uint64(n)) * odd
	x = (x ^ x>>32) * odd
	return x ^ x>>32
}

// Read fills b with the bytes from offset on.
func (p Pattern) Read(b []byte, offset int) {
	for n, skip := offset/wordBytes, offset%wordBytes; len(b) > 0; n, skip = n+1, 0 {
		var word [wordBytes]byte
		binary.LittleEndian.PutUint64(word[:], p.word(n))
		b = b[copy(b, word[skip:]):]
	}
}

// Fill writes the pattern to mem, which is a whole number of 8-byte words.
func (p Pattern) Fill(s *driver.Stream, mem devmem.Slice[byte]) error {
	if onHost(s) {
		return inPieces(mem.Len(), 1, func(start int, piece []byte) error {
			p.Read(piece, start)
			return mem.Range(start, start+len(piece)).CopyFrom(s, piece)
		})
	}
	words, err := devmem.Reinterpret[uint64](mem)
	if err != nil {
		return err
	}
	return kernelFill(s, grid(s, words.Len()), words, words.Len(), uint64(p))
}
