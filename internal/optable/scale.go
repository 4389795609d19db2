package optable

import (
	"math"
	"slices"
)

// A scaling tells an operation's scale function what was done to a case.
type scaling struct {
	old          Case
	factor       float64 // of the bytes
	down, across float64 // of the rows and of the columns
}

// Scaled returns a valid case with about factor times the bytes. It keeps the kind of shape:
// a short side stays as it is, a square stays square, and odd and aligned sizes stay so.
func (c Case) Scaled(factor float64) Case {
	if factor == 1 {
		return c
	}
	op := c.Op.Operation()
	if op.Dst == Array {
		c.Dims = scaledDims(c.Dims, c.Axes, factor)
		return c
	}
	s := scaling{old: c, factor: factor}
	s.down, s.across = sideFactors(c.Rows, c.Cols, factor)
	c.Rows, c.Cols = resize(c.Rows, s.down), resize(c.Cols, s.across)
	if op.scale != nil {
		op.scale(&c, s)
	}
	c.Src.Gap, c.Dst.Gap = scaledGap(c.Src.Gap, factor), scaledGap(c.Dst.Gap, factor)
	return c
}

// shortSide is the longest side that scaling leaves alone: up to here, its length decides which kernel runs.
const shortSide = 1024

// sideFactors shares a factor between the two sides of a matrix.
func sideFactors(rows, cols int, factor float64) (down, across float64) {
	narrow, long := float64(min(rows, cols)), float64(max(rows, cols))
	ofNarrow := 1.0
	if narrow > shortSide || narrow == long {
		ofNarrow = math.Sqrt(factor)
	} else if long*factor < narrow {
		ofNarrow = math.Sqrt(factor * long / narrow)
	}
	if rows < cols {
		return ofNarrow, factor / ofNarrow
	}
	return factor / ofNarrow, ofNarrow
}

// scaledDims scales the slowest axes first, as a smaller batch would. It leaves a short one that axes make the fastest.
func scaledDims(dims, axes []int, factor float64) []int {
	dims = slices.Clone(dims)
	for k, dim := range dims {
		if len(axes) > 1 && axes[len(axes)-1] == k && dim <= shortSide {
			continue
		}
		dims[k] = resize(dim, factor)
		if factor *= float64(dim) / float64(dims[k]); dims[k] > 1 {
			break
		}
	}
	return dims
}

func scaledGap(gap int, factor float64) int {
	if gap <= shortSide {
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
