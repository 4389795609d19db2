package topk

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// A register holds a key.
type register interface{ uint32 | uint64 }

const (
	vectorBytes = 16
	runLength   = 16 // the adjacent elements that a thread of a block takes
)

func sizeOf[W keys.Word]() int { return int(unsafe.Sizeof(W(0))) }

// A problem is what every kernel is told about the call.
type problem struct {
	rows, cols, k                        int
	srcStride, valuesStride, indexStride int // in elements
	indexWords                           int // an index is 1 or 2 uint32
	order                                keys.Order
}

// locateBlock returns the block's column, and its number among the blocks of that.
func locateBlock(t gpu.Thread, perColumn uint32) (col, number int) {
	intrinsic.Assume(perColumn > 0)
	block := uint32(t.BlockIndex().X)
	return int(block / perColumn), int(block % perColumn)
}

func isFloat[W keys.Word](o keys.Order) bool { return sizeOf[W]() > 1 && o.IsFloat() }

func keyOf[W keys.Word](bits W, o keys.Order) W {
	if isFloat[W](o) {
		return keys.Float(bits, o)
	}
	return keys.Integer(bits, o)
}

// toKeys is keyOf for each of src, with one look at the order.
func toKeys[K register, W keys.Word](dst []K, src []W, o keys.Order) {
	if isFloat[W](o) {
		o.Flip = 0 // as it is in any ascending order, but now the compiler knows
		for i, bits := range src {
			dst[i] = K(keys.Float(bits, o))
		}
		return
	}
	for i, bits := range src {
		dst[i] = K(keys.Integer(bits, o))
	}
}

// A column is read in aligned vectors. Its positions count from the start of the first vector, so the
// position of row 0 is from. Positions outside the column read as an element whose key is 0.
type column[W keys.Word] struct {
	start    *W
	from, to int
	order    keys.Order
}

func columnAt[W keys.Word](first *W, rows int, o keys.Order) column[W] {
	from := int(uintptr(unsafe.Pointer(first)) % vectorBytes / unsafe.Sizeof(*first))
	return column[W]{intrinsic.Advance(first, -from), from, from + rows, o}
}

// mostPositions returns the largest column.to among the columns of a matrix at that address.
func mostPositions(address uint64, size, rows, cols, stride int) int {
	if cols == 1 || stride*size%vectorBytes == 0 {
		return rows + int(address%vectorBytes)/size
	}
	return rows + vectorBytes/size - 1
}

func (c column[W]) at(position int) W {
	return intrinsic.LoadReadOnly(intrinsic.Advance(c.start, position))
}

// padding returns an element whose key is 0: a NaN, or the least integer.
func (c column[W]) padding() W {
	if isFloat[W](c.order) {
		return ^W(0)
	}
	return W(c.order.Flip)
}

// clip returns the part of n positions that is in the column, counting from first. Both are whole vectors.
func (c column[W]) clip(first, n int) (from, to uint32) {
	if first == 0 {
		from = uint32(c.from)
	}
	if first < c.to {
		to = uint32(min(c.to-first, n))
	}
	return from, to
}

// A run is the keys that one thread holds. Bit i of present, and of other masks, stands for keys[i].
type run[K register] struct {
	keys    [runLength]K
	present uint32
}

// loadRun reads the elements from the position first on, which is a multiple of runLength.
func loadRun[W keys.Word](c column[W], first int) (elements [runLength]W, present uint32) {
	from, to := c.clip(first, runLength)
	present = (1<<to - 1) &^ (1<<from - 1)
	start := intrinsic.Advance(c.start, first)
	if present == 1<<runLength-1 {
		return intrinsic.LoadReadOnly(intrinsic.Cast[[runLength]W](start)), present
	}
	if present != 0 {
		for i := range elements {
			if elements[i] = c.padding(); present&(1<<i) != 0 {
				elements[i] = intrinsic.LoadReadOnly(intrinsic.Advance(start, i))
			}
		}
	}
	return elements, present
}

func newRun[K register, W keys.Word](elements [runLength]W, present uint32, o keys.Order) (r run[K]) {
	if r.present = present; present != 0 {
		toKeys(r.keys[:], elements[:], o)
	}
	return r
}

// compare returns the masks of the keys that are above bound, and of those that equal it.
func (r *run[K]) compare(bound K) (above, equal uint32) {
	if r.present != 0 {
		for i, key := range r.keys {
			if key > bound {
				above |= 1 << i
			}
			if key == bound {
				equal |= 1 << i
			}
		}
	}
	return above, equal & r.present
}

// A result is one column of values, with its column of indices.
type result[W keys.Word] struct {
	values     *W
	index      *uint32
	indexWords int
}

func resultAt[W keys.Word](values *W, index *uint32, p *problem, col int) result[W] {
	return result[W]{
		intrinsic.Advance(values, col*p.valuesStride), intrinsic.Advance(index, col*p.indexStride*p.indexWords), p.indexWords,
	}
}

// resultIn returns a result in memory of our own.
func resultIn[W keys.Word](values []W, rows []int) result[W] {
	return result[W]{&values[0], intrinsic.Cast[uint32](&rows[0]), 2}
}

func (r result[W]) set(i int, value W, row int) {
	*intrinsic.Advance(r.values, i) = value
	if r.indexWords == 1 {
		*intrinsic.Advance(r.index, i) = uint32(row)
	} else {
		*intrinsic.Advance(intrinsic.Cast[int](r.index), i) = row
	}
}

func (r result[W]) at(i int) (value W, row int) {
	if value = *intrinsic.Advance(r.values, i); r.indexWords == 1 {
		return value, int(*intrinsic.Advance(r.index, i))
	}
	return value, *intrinsic.Advance(intrinsic.Cast[int](r.index), i)
}
