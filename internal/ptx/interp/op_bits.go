package interp

import (
	"math"
	"math/bits"
)

func decodeCount(d *decoder) action {
	t := d.dtype("b32 b64")
	d.bind(u32, t)
	if d.is("popc") {
		return unary(func(a uint64) uint64 { return uint64(bits.OnesCount64(a & t.ones)) })
	}
	return unary(func(a uint64) uint64 { return uint64(t.bits - bits.Len64(a&t.ones)) })
}

func decodeBfind(d *decoder) action {
	shiftAmount, t := d.flag("shiftamt"), d.dtype(wordTypes)
	d.bind(u32, t)
	return unary(func(a uint64) uint64 {
		if a&t.sign != 0 {
			a = ^a
		}
		length := bits.Len64(a & t.ones)
		if shiftAmount && length > 0 {
			return uint64(t.bits - length)
		}
		return uint64(length - 1)
	})
}

// decodeFns decodes the search for the nth set bit from a base, up or down.
func decodeFns(d *decoder) action {
	t := d.dtype("b32")
	d.bind(t, t, u32, s32)
	return ternary(func(set, base, offset uint64) uint64 {
		step, n := int64(1), int64(int32(offset))
		if n < 0 {
			step, n = -1, -n
		}
		for at := int64(uint32(base)); at >= 0 && at < 32; at += step {
			bit := int64(set >> at & 1)
			if n -= bit; bit == 1 && n <= 0 {
				return uint64(at)
			}
			if n == 0 {
				break
			}
		}
		return math.MaxUint32
	})
}

func decodeBrev(d *decoder) action {
	t := d.dtype("b32 b64")
	d.bind(t, t)
	shift := uint(64 - t.bits)
	return unary(func(a uint64) uint64 { return bits.Reverse64(a) >> shift })
}

func lowBits[N uint8 | uint32](n N) uint64 { return 1<<n - 1 }

// extendFrom widens the low n bits of x.
func extendFrom(x uint64, n uint32, signed bool) uint64 {
	ones := lowBits(n)
	return integer{ones, (ones ^ ones>>1) * boolBit(signed)}.extend(x)
}

// fieldNumber reads the position or the length of a bit field. PTX allows 0 to 255.
// Past that, the 32-bit instructions wrap and the 64-bit ones do not.
func (t *dtype) fieldNumber(x uint64) uint32 {
	if t.bits == 32 {
		return uint32(uint8(x))
	}
	return uint32(x)
}

func decodeBfe(d *decoder) action {
	t := d.dtype(wordTypes)
	d.bind(t, t, u32, u32)
	if t.signed() {
		return ternary(func(a, at, length uint64) uint64 {
			return extendFrom(uint64(int64(t.extend(a))>>t.fieldNumber(at)), t.fieldNumber(length), true)
		})
	}
	return ternary(func(a, at, length uint64) uint64 {
		return a & t.ones >> t.fieldNumber(at) & lowBits(t.fieldNumber(length))
	})
}

func decodeBfi(d *decoder) action {
	t := d.dtype("b32 b64")
	d.bind(t, t, t, u32, u32)
	return func(w *warp, in *instr, m mask) {
		result, field, into, at, length := w.arg(in, 0), w.arg(in, 1), w.arg(in, 2), w.arg(in, 3), w.arg(in, 4)
		for ; m != 0; m = m.rest() {
			i := m.first()
			shift := t.fieldNumber(at[i])
			result[i] = pick(lowBits(t.fieldNumber(length[i]))<<shift, field[i]<<shift, into[i])
		}
	}
}

func decodeBmsk(d *decoder) action {
	limit, t := d.shiftLimit(), d.dtype("b32")
	d.bind(t, u32, u32)
	return binary(func(at, length uint64) uint64 { return lowBits(limit.apply(length)) << limit.apply(at) })
}

func decodeSzext(d *decoder) action {
	limit, t := d.shiftLimit(), d.dtype("u32 s32")
	d.bind(t, t, u32)
	return binary(func(a, length uint64) uint64 { return extendFrom(a, limit.apply(length), t.signed()) })
}

// permuteModes holds, for each mode of prmt, the selector that the plain form
// would need for each value of the low two bits.
var permuteModes = map[string][4]uint64{
	"f4e":  {0x3210, 0x4321, 0x5432, 0x6543},
	"b4e":  {0x5670, 0x6701, 0x7012, 0x0123},
	"rc8":  {0x0000, 0x1111, 0x2222, 0x3333},
	"ecl":  {0x3210, 0x3211, 0x3222, 0x3333},
	"ecr":  {0x0000, 0x1110, 0x2210, 0x3210},
	"rc16": {0x1010, 0x3232, 0x1010, 0x3232},
}

func decodePrmt(d *decoder) action {
	t := d.dtype("b32")
	d.bind(t, t, t, t)
	if selectors, ok := permuteModes[d.option("f4e b4e rc8 ecl ecr rc16")]; ok {
		return ternary(func(a, b, c uint64) uint64 { return permute(join32(a, b), selectors[c&3]) })
	}
	return ternary(func(a, b, c uint64) uint64 { return permute(join32(a, b), c) })
}

func permute(bytes, selector uint64) (result uint64) {
	for i := range 4 {
		nibble := selector >> (4 * i)
		picked := int8(bytes >> (nibble & 7 * 8))
		if nibble&8 != 0 {
			picked >>= 7
		}
		result |= uint64(uint8(picked)) << (8 * i)
	}
	return result
}
