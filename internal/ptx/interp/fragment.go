package interp

import "sync"

// A tensor-core instruction works on matrices that are spread over the registers of
// a warp. A fragment says which element each part of each register holds.
//
// All layouts are made of tiles of 8 lines, where a line is a row of A, C or D and
// a column of B. Four lanes share a line, and each holds a run of its elements:
//
//	line 0:  lane 0   lane 1   lane 2   lane 3
//	line 1:  lane 4   lane 5   lane 6   lane 7
//	...
//	line 7:  lane 28  lane 29  lane 30  lane 31

// fragment is the layout of a matrix of lines × length elements.
type fragment struct {
	fragmentKey
	registers int
	// index is line × length + place in the line, for each register, each element of
	// that from the lowest bits up, and each lane.
	index []uint16
}

type fragmentKey struct {
	arrangement   arrangement
	bits          int // of an element
	lines, length int
}

type arrangement uint8

const (
	// The factors have runs of one register, and the sums runs of two elements.
	// Tiles go down and then along in bands of 16 lines, or of 8.
	factorIn16 arrangement = iota
	factorIn8
	sumIn16
	sumTransposed // lines are the columns of the sum

	// mma.m8n8k4 on f16 computes four products, here one below the other. Lanes
	// 4q to 4q+3 hold lines 0 to 3 of product q, and lanes 16 higher the rest.
	quadsByLine  // a lane has a whole line
	quadsAcross  // a lane has one element of four lines
	quadsOfPairs // an f32 sum
)

func (k fragmentKey) registerBits() int { return max(k.bits, 32) }

func (k fragmentKey) perRegister() int { return k.registerBits() / k.bits }

func (k fragmentKey) registerType() *dtype {
	if k.bits == 64 {
		return b64
	}
	return b32
}

// position returns the line of a lane's ith element, and its place in that line.
func (k fragmentKey) position(lane, i int) (line, place int) {
	half := lane/4%4*8 + lane/16*4
	switch k.arrangement {
	case quadsByLine:
		return half + lane%4, i
	case quadsAcross:
		return half + i, lane % 4
	case quadsOfPairs:
		return half + lane&1 + i&2, i&5 + lane&2
	case sumTransposed:
		place, line = fragmentKey{sumIn16, k.bits, k.length, k.lines}.position(lane, i)
		return line, place
	}
	run, down := k.perRegister(), min(k.lines/8, 2)
	if k.arrangement == sumIn16 {
		run = 2
	}
	if k.arrangement == factorIn8 {
		down = 1
	}
	tile, along := i/run, k.length/(4*run)
	return (tile/(down*along)*down+tile%down)*8 + lane/4, (tile/down%along*4+lane%4)*run + i%run
}

// fragments holds a *fragment for each key, of which there are few.
var fragments sync.Map

func fragmentOf(a arrangement, bits, lines, length int) *fragment {
	key := fragmentKey{a, bits, lines, length}
	if f, ok := fragments.Load(key); ok {
		return f.(*fragment)
	}
	f := &fragment{fragmentKey: key, registers: lines * length / warpSize / key.perRegister(), index: make([]uint16, lines*length)}
	for i := range f.index {
		line, place := key.position(i%warpSize, i/warpSize)
		f.index[i] = uint16(line*length + place)
	}
	fragments.Store(key, f)
	return f
}

// registerFile gives the ith of some registers.
type registerFile func(i int) *vec

// argsFrom is the instruction's arguments from the given one on.
func (w *warp) argsFrom(in *instr, first int) registerFile {
	return func(i int) *vec { return w.arg(in, first+i) }
}

// unpack gathers the matrix from its registers, line by line.
func (f *fragment) unpack(matrix []uint64, from registerFile) {
	index, ones := f.index, lowBits(uint8(f.bits))
	for r := range f.registers {
		v := from(r)
		for shift := 0; shift < f.registerBits(); shift += f.bits {
			for lane, at := range index[:warpSize] {
				matrix[at] = v[lane] >> (shift & 63) & ones
			}
			index = index[warpSize:]
		}
	}
}

// pack is the inverse of unpack.
func (f *fragment) pack(to registerFile, matrix []uint64) {
	index, ones := f.index, lowBits(uint8(f.bits))
	for r := range f.registers {
		v := to(r)
		*v = vec{}
		for shift := 0; shift < f.registerBits(); shift += f.bits {
			for lane, at := range index[:warpSize] {
				v[lane] |= matrix[at] & ones << (shift & 63)
			}
			index = index[warpSize:]
		}
	}
}
