package cases

import (
	"math"
	"math/bits"
	"slices"
)

// Scaled returns a valid case with about factor times the bytes. It keeps the kind of shape:
// a short side stays as it is, a square stays square, and odd and aligned sizes stay so.
func (c Case) Scaled(factor float64) Case {
	if factor == 1 {
		return c
	}
	if c.Op == Permute {
		c.Dims = scaledDims(c.Dims, factor)
		return c
	}
	down, across := sideFactors(c.Rows, c.Cols, factor)
	if c.Op == Broadcast {
		down, across = sideFactors(c.A, c.B, factor)
	}
	rows, cols := resize(c.Rows, down), resize(c.Cols, across)
	switch c.Op {
	case BitReverse, BitReverseInPlace:
		rows = 1 << int(math.Round(math.Log2(float64(rows))))
		cols = resize(c.Cols, factor*float64(c.Rows)/float64(rows))
	case Broadcast:
		c.A, c.B = resize(c.A, down), resize(c.B, across)
		rows, cols = min(c.Rows, c.A), min(c.Cols, c.B)
	case Gather, Select:
		rows, c.A = min(rows, math.MaxUint32), resize(c.A, down)
	case Lift:
		c.B = min(resize(c.B, down), rows)
		c.A = min(c.A, floorPowerOfTwo(ceilDiv(c.B, 2)))
	case Pad:
		if c.A = max(resize(c.A, down), rows); c.B > 0 {
			c.B = max(resize(c.B, across), cols)
		}
	case RotatePad:
		if rows < c.A {
			c.A, c.B = rows, max(rows, resize(c.B, float64(rows)/float64(c.A)))
		}
		rows -= rows % c.A
	}
	c.Rows, c.Cols = rows, cols
	c.Src.Gap, c.Dst.Gap = scaledGap(c.Src.Gap, factor), scaledGap(c.Dst.Gap, factor)
	return c
}

// short is the longest side that scaling leaves alone: up to here, its length decides which kernel runs.
const short = 1024

// sideFactors shares a factor between the two sides of a matrix.
func sideFactors(rows, cols int, factor float64) (down, across float64) {
	narrow, long := float64(min(rows, cols)), float64(max(rows, cols))
	ofNarrow := 1.0
	if narrow > short || narrow == long {
		ofNarrow = math.Sqrt(factor)
	} else if long*factor < narrow {
		ofNarrow = math.Sqrt(factor * long / narrow)
	}
	if rows < cols {
		return ofNarrow, factor / ofNarrow
	}
	return factor / ofNarrow, ofNarrow
}

// scaledDims scales the slowest axes first, as a smaller batch would.
func scaledDims(dims []int, factor float64) []int {
	dims = slices.Clone(dims)
	for k, dim := range dims {
		dims[k] = resize(dim, factor)
		if factor *= float64(dim) / float64(dims[k]); dims[k] > 1 {
			break
		}
	}
	return dims
}

func scaledGap(gap int, factor float64) int {
	if gap <= short {
		return gap
	}
	return resize(gap, factor)
}

// resize returns about n*factor, and at least 1. As far as it can, it keeps n's lowest set bit up to 64, and so its alignment.
func resize(n int, factor float64) int {
	if math.Abs(factor-1) < 1e-9 {
		return n
	}
	target := int(min(max(math.Round(float64(n)*factor), 1), MaxBytes))
	unit := min(burst, floorPowerOfTwo(max(1, target/8)))
	if lowest := n & -n; lowest < unit {
		return target&^(2*lowest-1) | lowest
	}
	return (target + unit/2) / unit * unit
}

func floorPowerOfTwo(n int) int { return 1 << (bits.Len(uint(n)) - 1) }
