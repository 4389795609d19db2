package optable

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// Rand draws the numbers of random cases.
type Rand struct {
	*rand.Rand
	MaxBytes int // the usual size of the largest operand, for Case and Factors
}

// Bool is true half of the time.
func (r Rand) Bool() bool { return r.IntN(2) == 0 }

// between returns a number from lo to hi whose logarithm is uniform.
func (r Rand) between(lo, hi int) int {
	return min(hi, int(float64(lo)*math.Pow(float64(hi+1)/float64(lo), r.Float64())))
}

// UpTo returns 1 to n, with every order of magnitude equally likely.
func (r Rand) UpTo(n int) int { return r.between(1, max(n, 1)) }

// Factors returns n numbers whose product is a count of elements of that size, mostly a large one.
func (r Rand) Factors(n, size int) []int {
	left, factors := r.MaxBytes/size/r.UpTo(r.UpTo(r.MaxBytes/64)), make([]int, n)
	for k, at := range r.Perm(n) {
		if factors[at] = r.UpTo(left); k == n-1 {
			factors[at] = max(left, 1)
		} else if r.IntN(4) == 0 {
			factors[at] = floorPowerOfTwo(factors[at])
		}
		left /= factors[at]
	}
	return factors
}

// Indices returns n indices of that many rows.
func (r Rand) Indices(n, rows int) []uint32 {
	indices := make([]uint32, n)
	for k := range indices {
		indices[k] = r.Uint32N(uint32(rows))
	}
	return indices
}

// Case returns a random case for a property test, with elements of that size.
func (r Rand) Case(op Op, size int) Case {
	sides := r.Factors(2, size)
	c := Case{Op: op, Elem: size, Rows: sides[0], Cols: sides[1]}
	if randomize := op.Operation().randomize; randomize != nil {
		randomize(r, &c)
	}
	return c
}

func floorPowerOfTwo(n int) int { return 1 << (bits.Len(uint(n)) - 1) }
