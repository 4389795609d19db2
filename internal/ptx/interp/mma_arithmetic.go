package interp

import (
	"math"
	"math/bits"
	"slices"

	"github.com/purecuda/purecuda/internal/ptx/interp/ieee"
)

// PTX does not say how a tensor core rounds. This file gives the bits that one of
// compute capability 9.0 does, as recorded in ptx_test/conformance.

// columnsAt returns the columns of the row of A that starts at the given element.
func (x *operands) columnsAt(start, length int) []uint8 {
	return x.columns[start%len(x.columns):][:length]
}

func (p *product) multiplyIntegers(x *operands) {
	for i := range x.a {
		x.a[i] = p.typeA.extend(x.a[i])
	}
	for i := range x.b {
		x.b[i] = p.typeB.extend(x.b[i])
	}
	for i, c := range x.c {
		a, b := p.starts(i)
		sum := s32.extend(c)
		for k, column := range x.columnsAt(a, p.a.length) {
			sum += x.a[a+k] * x.b[b+int(column)]
		}
		if p.saturates {
			sum = s32.clamp(int64(sum))
		}
		x.c[i] = sum
	}
}

func (p *product) countBits(x *operands) {
	for i := range x.c {
		a, b := p.starts(i)
		for k := range p.a.length {
			both := x.a[a+k] & x.b[b+k]
			if p.xor {
				both = x.a[a+k] ^ x.b[b+k]
			}
			x.c[i] += uint64(bits.OnesCount64(both))
		}
	}
}

// multiplyDoubles is a chain of fused multiply-adds that starts from C.
func (p *product) multiplyDoubles(x *operands) {
	for i, sum := range x.c {
		a, b := p.starts(i)
		for k := range p.k {
			u, v := x.a[a+k], x.b[b+k]
			if p.rounding == ieee.NearestEven {
				sum = fromDouble(math.FMA(double(u), double(v), double(sum)), u, v, sum)
			} else {
				sum = fromDouble(double(ieee.F64.FMA(double(u), double(v), double(sum), p.rounding)), u, v, sum)
			}
		}
		x.c[i] = sum
	}
}

// multiplyQuads is mma.m8n8k4 on f16, which only Volta's and Turing's tensor cores run. Later GPUs use f32 arithmetic.
func (p *product) multiplyQuads(x *operands) {
	for i, c := range x.c {
		a, b := p.starts(i)
		term := func(k int) float32 { return float32(ieee.F16.Value(x.a[a+k]) * ieee.F16.Value(x.b[b+k])) } // exact
		sum := float32(p.typeC.format.Value(c))
		if p.typeD.format == ieee.F16 {
			sum = sum + (term(0) + term(1)) + (term(2) + term(3))
		} else {
			sum += 0 + term(0) + term(1) + term(2) + term(3) // from +0, which decides the sign of a zero
		}
		x.c[i] = p.typeD.format.Round(float64(sum), ieee.NearestEven)
	}
}

// multiplyFP8 is for e4m3 and e5m2. A GPU widens them to f16, multiplies the low halves
// of all registers and then the high ones, and adds C last.
func (p *product) multiplyFP8(x *operands) {
	widen := func(matrix []uint64, from ieee.Format) {
		for line := range slices.Chunk(matrix, 32) {
			for k, v := range [32]uint64(line) {
				line[k&2*8+k/4*2+k&1] = ieee.F16.Round(from.Value(v), ieee.NearestEven)
			}
		}
	}
	widen(x.a, p.typeA.format)
	widen(x.b, p.typeB.format)
	addends := [16 * 8]uint64(x.c)
	clear(x.c)
	halves := *p
	halves.typeA, halves.typeB, halves.terms = elements["f16"], elements["f16"], 16
	halves.multiplyFloats(x)
	for i, c := range addends {
		x.c[i] = fromSingle(single(x.c[i]) + single(c))
	}
}

// multiplyMixed is a wmma of which only C or only D is f16. It converts that, and sums in f32.
func (p *product) multiplyMixed(x *operands) {
	convert := func(from, to *element) {
		for i, v := range x.c {
			x.c[i] = to.format.Round(from.format.Value(v), ieee.NearestEven)
		}
	}
	wide := *p
	wide.typeC, wide.typeD = elements["f32"], elements["f32"]
	convert(p.typeC, wide.typeC)
	wide.multiplyFloats(x)
	convert(wide.typeD, p.typeD)
}

// A tensor core adds a row of exact products and C in one go. It shifts each term to
// the largest exponent among them, where that of a product is the sum of its factors',
// and drops what falls more than alignedBits below. The total is exact, and is then
// cut to an f32 or rounded to an f16. A zero is always positive.
const (
	alignedBits = 25
	// lowestExponent is the least that terms are shifted to.
	lowestExponent = -133
	// noExponent is that of a zero, which takes no part in the alignment.
	noExponent = -1 << 12
)

// factors is a matrix as numbers, each with the exponent that its bits have.
type factors struct {
	values    [1024]float64
	exponents [1024]int32
}

func (f *factors) load(matrix []uint64, t *element) {
	for i, x := range matrix {
		f.values[i], f.exponents[i] = t.split(x)
	}
}

func (t *element) split(x uint64) (value float64, exponent int32) {
	if t.format == ieee.TF32 { // the low bits of its register do not count
		x >>= ieee.F32.Fraction - ieee.TF32.Fraction
	}
	if value = t.format.Value(x); value == 0 {
		return value, noExponent
	}
	const bias64 = 1023
	lowest := 2 - int32(1)<<(t.format.Exponent-1) // subnormals are not normalised
	return value, max(int32(math.Float64bits(value)>>52&0x7ff)-bias64, lowest)
}

func (p *product) multiplyFloats(x *operands) {
	fa, fb := &x.factors[0], &x.factors[1]
	fa.load(x.a, p.typeA)
	fb.load(x.b, p.typeB)
	terms := min(p.terms, p.a.length)
	for i, sum := range x.c {
		a, b := p.starts(i)
		columns := x.columnsAt(a, p.a.length)
		for k := 0; k < len(columns); k += terms {
			c, exponent := p.typeC.split(sum)
			sum = p.addProducts(c, exponent, fa, a+k, fb, b, columns[k:k+terms])
		}
		x.c[i] = sum
	}
}

// addProducts adds to c the products of elements of A, from a on, with the given ones of B's line at b.
func (p *product) addProducts(c float64, exponent int32, fa *factors, a int, fb *factors, b int, columns []uint8) uint64 {
	plain := c
	for k, column := range columns {
		exponent = max(exponent, fa.exponents[a+k]+fb.exponents[b+int(column)])
		plain += fa.values[a+k] * fb.values[b+int(column)]
	}
	format := p.typeD.format
	if math.IsNaN(plain - plain) { // an infinity or a NaN
		return format.Round(plain, ieee.NearestEven)
	}
	exponent = max(exponent, lowestExponent)
	scale := math.Float64frombits(uint64(1023+alignedBits-exponent) << 52)
	total := int64(c * scale)
	for k, column := range columns {
		total += int64(fa.values[a+k] * fb.values[b+int(column)] * scale)
	}
	rounding := ieee.TowardZero
	if format == ieee.F16 || math.Abs(float64(total)) >= 0x1p128*scale { // an overflow gives infinity
		rounding = ieee.NearestEven
	}
	sum := format.Scaled(total < 0, uint64(max(total, -total)), int(exponent)-alignedBits, rounding)
	return sum * boolBit(sum != format.Sign())
}
