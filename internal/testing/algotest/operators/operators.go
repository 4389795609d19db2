// Package operators has users' operators for the tests of package algo. Each is also a function, for a plain loop.
package operators

//go:generate go run ../../../../cmd/goptx

// An Affine is the map from x to Scale*x + Shift.
type Affine struct{ Scale, Shift uint32 }

// Unchanged returns the map that changes nothing.
func Unchanged() Affine { return Affine{Scale: 1} }

// Then applies a and then b. It does not commute. Only odd scales keep a long product from forgetting its start.
//
//purecuda:operator name=ThenOp identity=Unchanged
func Then(a, b Affine) Affine { return Affine{a.Scale * b.Scale, a.Shift*b.Scale + b.Shift} }

// A Run sums up some bytes. Its size is odd.
type Run struct{ First, Sum, Last uint8 }

// Join joins two runs. It has no identity, and does not commute.
//
//purecuda:operator name=JoinOp
func Join(a, b Run) Run { return Run{a.First, a.Sum + b.Sum, b.Last} }

// A Matrix is 2 by 2, and as large as an element of a pairing curve's field.
type Matrix [4]uint64

// Unit returns the identity matrix.
func Unit() Matrix { return Matrix{1, 0, 0, 1} }

// Times multiplies matrices.
//
//purecuda:operator name=TimesOp identity=Unit
func Times(a, b Matrix) Matrix {
	return Matrix{a[0]*b[0] + a[1]*b[2], a[0]*b[1] + a[1]*b[3], a[2]*b[0] + a[3]*b[2], a[2]*b[1] + a[3]*b[3]}
}

// Counts is larger than a point of a curve, and too large for the compiler to split into numbers.
type Counts [75]uint32

// AddCounts adds each count.
//
//purecuda:operator name=AddCountsOp commutative
func AddCounts(a, b Counts) Counts {
	for i := range a {
		a[i] += b[i]
	}
	return a
}

// AddChecked adds numbers, and panics if one is negative. It has no identity.
//
//purecuda:operator name=AddCheckedOp commutative
func AddChecked(a, b int32) int32 {
	if a < 0 || b < 0 {
		panic("a negative number")
	}
	return a + b
}
