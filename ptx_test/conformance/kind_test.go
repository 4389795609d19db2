package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A kind is the type of an operand or a result, with the values worth trying.
type kind struct {
	bits   int // of its register; 1 for a predicate
	format format
	// The more operands an instruction has, the fewer values each can take.
	few, edges, many []uint64
	random           func(r *rand.Rand) uint64
}

var (
	pred = oneOf(1, 0, 1)
	i16  = integer(16)
	i32  = integer(32)
	i64  = integer(64)

	i16x2  = packed(i16)
	f16    = float(binary16)
	f16x2  = packed(f16)
	bf16   = float(bfloat16)
	bf16x2 = packed(bf16)
	f32    = float(binary32)
	f64    = float(binary64)

	// count is a shift count, a bit position or a field's length.
	count = oneOf(32, 0, 1, 7, 15, 16, 17, 31, 32, 33, 63, 64, 255, 256, 0x80000001, 0xffffffff)
)

// kindOf is the kind of a PTX type. PTX keeps 8-bit values in wider registers.
func kindOf(name string) kind {
	return map[string]kind{
		"pred": pred, "u8": i16, "s8": i16, "b8": i16,
		"u16": i16, "s16": i16, "b16": i16, "u16x2": i16x2, "s16x2": i16x2,
		"u32": i32, "s32": i32, "b32": i32, "u64": i64, "s64": i64, "b64": i64,
		"f16": f16, "f16x2": f16x2, "bf16": bf16, "bf16x2": bf16x2, "f32": f32, "f64": f64,
		"count": count, "lane": oneOf(32, 0, 1, 2, 15, 16, 30, 31),
		"nth":  oneOf(32, 0, 1, 2, 3, 16, 32, 33, 0xffffffff, 0xfffffffe, 0xfffffff0, 0xffffffe0),
		"perm": oneOf(32, 0, 1, 2, 3, 0x3210, 0x7654, 0x0123, 0x8888, 0xfedc, 0x5b9e, 0xffff4c07),
		"clip": oneOf(32, 0, 5, 0x1f, 0x1000, 0x101f, 0x1800, 0x181f, 0x1c02, 0x1f1f, 0xffff0aea),
	}[name]
}

// size is how many bytes a result of this kind takes.
func (k kind) size() int { return (k.bits + 7) / 8 }

// describe prints a value's bits, and the numbers that they stand for.
func (k kind) describe(v uint64) string {
	text := fmt.Sprintf("0x%0*x", 2*k.size(), v)
	if k.format != (format{}) {
		for _, lane := range k.lanes(v) {
			text += fmt.Sprintf("(%g)", k.format.value(lane))
		}
	}
	return text
}

// lanes splits a floating-point value into the numbers packed in it.
func (k kind) lanes(v uint64) []uint64 {
	if k.bits == k.format.bits() {
		return []uint64{v}
	}
	return []uint64{v & 0xffff, v >> 16}
}

func oneOf(bits int, values ...uint64) kind {
	random := func(r *rand.Rand) uint64 { return values[r.Uint64()%uint64(len(values))] }
	return kind{bits: bits, few: values, edges: values, many: values, random: random}
}

func integer(bits int) kind {
	all := uint64(math.MaxUint64) >> (64 - bits)
	top := all/2 + 1
	few := []uint64{0, 1, all, top, top - 1, 0x800001, 0x0123456789abcdef, all - 6}
	edges := slices.Concat(few, []uint64{
		2, 3, all - 1, top + 1, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x10000,
		0x7fffff, 0xffffff, 1 << 31, 1<<32 - 1, 1 << 32, all / 3, all / 3 * 2,
	})
	many := append(slices.Clone(edges), 65504, 65519, 65520, all-127, all-128, all-32767, all-32768)
	for i := range bits {
		many = append(many, 1<<i)
	}
	// Ties, and their neighbours, in each floating-point format.
	for _, f := range formats {
		for _, high := range []int{f.fraction + 1, bits - 2, bits - 1} {
			if low := high - f.fraction - 1; low >= 0 {
				tie := uint64(1)<<high | 1<<low
				many = append(many, tie-1, tie, tie+1, tie|2<<low, -tie, -tie-1)
			}
		}
	}
	random := func(r *rand.Rand) uint64 {
		if v := r.Uint64(); v%2 == 0 {
			return r.Uint64() & all
		}
		return uint64(int64(r.Uint64())>>(63-r.Uint64()%uint64(bits))) & all
	}
	return kind{bits: bits, few: distinct(few, all), edges: distinct(edges, all), many: distinct(many, all), random: random}
}

func float(f format) kind {
	sign, inf, one, normal := f.sign(), f.infinity(), f.truncate(1), uint64(1)<<f.fraction
	ulp := math.Ldexp(1, -f.fraction)
	few := []uint64{0, sign, 1, normal, one, sign | one, one + 1, sign | (one - 1), inf - 1, inf, sign | inf, inf | normal/2 | 5}
	edges := slices.Concat(few, []uint64{
		sign | 1, normal - 1, sign | (normal - 1), sign | normal, normal + 1, one - 1, one - 2, sign | (inf - 1), inf - normal,
		inf | 3, sign | inf | (normal - 1), // a signalling NaN and a negative one
		f.truncate(0.5), f.truncate(1.5), f.truncate(-2.5), f.truncate(3), f.truncate(1.0 / 3),
		f.truncate(ulp / 2), f.truncate(-1.5 * ulp),
	})
	many := slices.Clone(edges)
	for _, x := range conversionLimits(f) {
		if v := f.truncate(x); v > 0 && v < inf {
			many = append(many, v-1, v, v+1, sign|v, sign|(v+1))
		}
	}
	all := sign | (sign - 1)
	random := func(r *rand.Rand) uint64 {
		v := r.Uint64() & all
		if r.Uint64()%4 == 0 {
			return v
		}
		// Near one, so that sums round and transcendental functions are in range.
		return v&^inf | (one + (r.Uint64()%12-6)*normal)
	}
	return kind{bits: f.bits(), format: f, few: few, edges: edges, many: distinct(many, all), random: random}
}

// conversionLimits are where a conversion from f ties, saturates or underflows.
func conversionLimits(from format) []float64 {
	limits := []float64{0.5, 1.5, 2.5, math.Pi / 2, math.Pi, 126, 149, 448, 57344}
	for _, bits := range []int{7, 8, 15, 16, 31, 32, 63, 64} {
		limits = append(limits, math.Ldexp(1, bits), math.Ldexp(1, bits)-0.5)
	}
	limits = append(limits, math.Ldexp(1, from.fraction))
	for _, to := range formats {
		if to.fraction >= from.fraction {
			continue
		}
		halfway := func(v uint64) float64 { return (to.value(v) + to.value(v+1)) / 2 }
		one, normal, largest := to.truncate(1), uint64(1)<<to.fraction, to.infinity()-1
		overflow := to.value(largest) + (to.value(largest)-to.value(largest-1))/2
		limits = append(limits, halfway(0), halfway(1), halfway(normal-1), halfway(one), halfway(one+1), overflow)
	}
	return limits
}

// packed is two of a 16-bit kind in one register; each half meets every value.
func packed(k kind) kind {
	pair := func(values []uint64) []uint64 {
		pairs := make([]uint64, len(values))
		for i, v := range values {
			pairs[i] = values[len(values)-1-i]<<16 | v
		}
		return pairs
	}
	random := func(r *rand.Rand) uint64 { return k.random(r)<<16 | k.random(r) }
	return kind{bits: 32, format: k.format, few: pair(k.few), edges: pair(k.edges), many: pair(k.many), random: random}
}

func distinct(values []uint64, mask uint64) []uint64 {
	var kept []uint64
	for _, v := range values {
		if !slices.Contains(kept, v&mask) {
			kept = append(kept, v&mask)
		}
	}
	return kept
}

// blockSize is the block of every kernel that has one thread to a result.
const blockSize = 64

// operandsOf returns a column of values for each operand: the cross product of
// their edge values, then at least a block of random rows, in whole blocks.
func operandsOf(kinds []kind) [][]uint64 {
	choices, rows := make([][]uint64, len(kinds)), 1
	for i, k := range kinds {
		choices[i] = [][]uint64{k.many, k.edges, k.few, k.few}[len(kinds)-1]
		rows *= len(choices[i])
	}
	r := seeded(0)
	columns, period := make([][]uint64, len(kinds)), rows
	for i, k := range kinds {
		period /= len(choices[i])
		columns[i] = generate((rows+2*blockSize-1)/blockSize*blockSize, func(row int) uint64 {
			if row >= rows {
				return k.random(r)
			}
			return choices[i][row/period%len(choices[i])]
		})
	}
	return columns
}
