// Package oracle says what a kernel must compute, by running it as compiled Go.
//
// Its source is copied into a module with the kernels, so it imports only the standard library.
package oracle

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"unsafe"
)

// A Case is the input of one launch.
type Case struct {
	Counts  []int    `json:",omitempty"` // of a for kernel
	Turns   int      `json:",omitempty"` // if above 1, the grid is that many times smaller than usual
	Reduce  string   `json:",omitempty"` // +, min or max
	Buffers []Buffer `json:",omitempty"`
	Args    []Arg    // for the parameters after the indices
	// Fit, if not 0, counts from 1 to a slice in Args. The case then stands for two:
	// one where that slice is just long enough, and one where it is an element shorter.
	Fit int `json:",omitempty"`
}

// An Arg is a value, or else a slice or a pointer.
type Arg struct {
	Words    []uint64 `json:",omitempty"` // a value's bytes, and perhaps more
	Shared   bool     `json:",omitempty"` // it is the block's shared memory
	Buffer   int      `json:",omitempty"`
	Offset   int      `json:",omitempty"` // in bytes
	Len      int      `json:",omitempty"`
	ElemSize int      `json:",omitempty"`
}

// InBuffer reports whether a is part of one of its case's buffers.
func (a Arg) InBuffer() bool { return a.Words == nil && !a.Shared }

// End returns where the memory of a ends in its buffer.
func (a Arg) End() int { return a.Offset + a.Len*a.ElemSize }

// A Buffer is an allocation. It ends with the last argument in it, so that the emulator sees a read past that.
type Buffer struct {
	Seed  uint64
	Width int  // of the numbers that it is filled with, in bytes
	Float bool `json:",omitempty"`
	Small bool `json:",omitempty"` // the numbers can serve as indices
	// Near, if not empty, has the numbers that the integers are near.
	Near []uint64 `json:",omitempty"`
}

// An Outcome is what a case comes to.
type Outcome struct {
	Case   Case
	Panics []Panic  // at most one for each index; a launch may report any
	Memory [][]byte // the buffers afterwards, if nothing panics
	Result uint64   // of a reduction, without sign extension
}

// A Panic is where and how a call panics.
type Panic struct {
	Index   [3]int
	File    string // without its folder
	Line    int
	Message string
}

// Memory returns the buffers as they are before the launch.
func (c *Case) Memory() [][]byte {
	sizes := make([]int, len(c.Buffers))
	for _, a := range c.Args {
		if a.InBuffer() {
			sizes[a.Buffer] = max(sizes[a.Buffer], a.End())
		}
	}
	memory := make([][]byte, len(sizes))
	for i, b := range c.Buffers {
		memory[i] = b.fill(sizes[i])
	}
	return memory
}

func (b Buffer) fill(size int) []byte {
	data := Bytes(make([]uint64, size/8+2)) // aligned, and with room to write a whole word at the end
	random := rand.New(rand.NewPCG(b.Seed, 0))
	for at := 0; at < size; at += b.Width {
		var word uint64
		switch {
		case b.Float:
			word = FloatBits(random, b.Width)
		case len(b.Near) > 0:
			word = b.Near[random.IntN(len(b.Near))] + random.Uint64N(5) - 2
		case b.Small:
			word = random.Uint64N(8)
		default:
			word = IntBits(random, b.Width)
		}
		binary.LittleEndian.PutUint64(data[at:], word)
	}
	return data[:size]
}

// Bytes returns the memory of words.
func Bytes(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

// IntBits returns an integer of width bytes, often one at which something wraps. Higher bits are arbitrary.
func IntBits(random *rand.Rand, width int) uint64 {
	near := random.Uint64N(5) - 2
	switch random.IntN(8) {
	case 0:
		return near
	case 1:
		return 1<<(8*width-1) + near
	case 2:
		return 1<<random.IntN(8*width) + near
	case 3:
		return [2]uint64{1, math.MaxUint64}[random.IntN(2)]<<[...]int{7, 8, 15, 16, 31, 32}[random.IntN(6)] + near
	case 4:
		return random.Uint64N(70)
	}
	return random.Uint64()
}

var edgeFloats = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, -0.5, 1.5, 2.5, math.Inf(1), math.Inf(-1), math.NaN(), 255.5, 1 << 24, 1 << 31, 1 << 53, 1 << 63,
	math.MaxFloat32, math.SmallestNonzeroFloat32, 0x1p-126, math.SmallestNonzeroFloat64, 0x1p-1022,
}

// FloatBits returns the bits of a float of width bytes.
func FloatBits(random *rand.Rand, width int) uint64 {
	f := (random.Float64() - 0.5) * 200
	switch random.IntN(16) {
	case 0:
		return random.Uint64()
	case 1, 2:
		f = edgeFloats[random.IntN(len(edgeFloats))]
	}
	if width == 4 {
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}

// Normalize makes all NaNs in a buffer's data equal, since their payloads are the device's own.
func (b Buffer) Normalize(data []byte) {
	for ; b.Float && len(data) >= b.Width; data = data[b.Width:] {
		if b.Width == 4 && math.IsNaN(float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))) ||
			b.Width == 8 && math.IsNaN(math.Float64frombits(binary.LittleEndian.Uint64(data))) {
			copy(data[:b.Width], "\xff\xff\xff\xff\xff\xff\xff\xff")
		}
	}
}
