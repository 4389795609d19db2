package ieee

import (
	"math"
	"math/big"
)

// Add returns a + b.
func (f Format) Add(a, b float64, mode Rounding) uint64 { return f.FMA(a, 1, b, mode) }

// Mul returns a × b.
func (f Format) Mul(a, b float64, mode Rounding) uint64 {
	product := a * b // exact in the narrow formats
	if f == F64 && mode != NearestEven && finite(a, b) {
		product = applyRounding(product, errorSign(a, b, 0, product), mode)
	}
	return f.Round(product, mode)
}

// FMA returns a × b + c.
func (f Format) FMA(a, b, c float64, mode Rounding) uint64 {
	var sum float64
	if f == F64 {
		sum = math.FMA(a, b, c)
		if mode == NearestEven || !finite(a, b, c) {
			return f.Round(sum, mode)
		}
		if side := errorSign(a, b, c, sum); side != 0 {
			return f.Round(applyRounding(sum, side, mode), mode)
		}
	} else {
		sum = addToOdd(float64(a*b), c)
	}
	if sum == 0 && mode == Down && (math.Signbit(a) != math.Signbit(b) || math.Signbit(c)) {
		return f.Sign()
	}
	return f.Round(sum, mode)
}

// Div returns a / b.
func (f Format) Div(a, b float64, mode Rounding) uint64 {
	// A float64 has over twice the digits of a narrow format, so for a quotient
	// or a root, rounding twice gives the same as rounding once.
	quotient := a / b
	if f == F64 && mode != NearestEven && finite(a, b) && b != 0 {
		side := -sign(quotient)
		if finite(quotient) {
			side = -errorSign(quotient, b, 0, a) * sign(b)
		}
		quotient = applyRounding(quotient, side, mode)
	}
	return f.Round(quotient, mode)
}

// Sqrt returns the square root of a.
func (f Format) Sqrt(a float64, mode Rounding) uint64 {
	root := math.Sqrt(a)
	if f == F64 && mode != NearestEven && finite(root) {
		root = applyRounding(root, -errorSign(root, root, 0, a), mode)
	}
	return f.Round(root, mode)
}

// FMA32 returns a × b + c rounded to nearest. It is F32.FMA made fast.
func FMA32(a, b, c float32) float32 {
	product := float64(a) * float64(b) // exact, so the compiler may fuse it
	sum := product + float64(c)
	// Rounding twice goes wrong only from a tie, which has no bits this low.
	if math.Float64bits(sum)<<36 == 0 {
		sum = addToOdd(product, float64(c))
	}
	return float32(sum)
}

// addToOdd returns a + b with its last bit set if it is inexact, which keeps all
// that a later rounding to fewer digits needs.
func addToOdd(a, b float64) float64 {
	sum := a + b
	partB := sum - a
	lost := (a - (sum - partB)) + (b - partB)
	raw := math.Float64bits(sum)
	if lost == 0 || math.IsNaN(lost) {
		return sum
	}
	if (lost < 0) != (sum < 0) {
		raw--
	}
	return math.Float64frombits(raw | 1)
}

// errorSign returns the sign of a × b + c - r. Only r may be infinite.
func errorSign(a, b, c, r float64) int {
	const exact = 4400 // bits, from the largest product to the smallest
	x := new(big.Float).SetPrec(exact)
	x.Mul(big.NewFloat(a), big.NewFloat(b))
	return x.Add(x, big.NewFloat(c)).Cmp(big.NewFloat(r))
}

// applyRounding turns a result rounded to nearest into one rounded by mode, given the
// side of it on which the exact result lies.
func applyRounding(nearest float64, side int, mode Rounding) float64 {
	if mode == Up && side > 0 || mode == Down && side < 0 || mode == TowardZero && side*sign(nearest) < 0 {
		return math.Nextafter(nearest, math.Inf(side))
	}
	return nearest
}

func sign(x float64) int {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return 0
}

func finite(values ...float64) bool {
	for _, x := range values {
		if math.IsInf(x, 0) || math.IsNaN(x) {
			return false
		}
	}
	return true
}
