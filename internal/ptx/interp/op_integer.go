package interp

import (
	"math"
	"math/bits"
)

func addIntegers() action { return binary(func(a, b uint64) uint64 { return a + b }) }

func decodeAddSub(d *decoder) action {
	if d.has("cc") {
		return decodeCarryAddSub(d)
	}
	t, subtract := d.dtype(integerTypes+packedTypes), d.is("sub")
	d.bind(t, t, t)
	switch {
	case t == s32 && d.flag("sat"):
		sign := 1 - 2*int64(boolBit(subtract))
		return binary(func(a, b uint64) uint64 { return t.clamp(int64(int32(a)) + sign*int64(int32(b))) })
	case t.parts > 1 && subtract:
		return d.unsupported("")
	case t.parts > 1:
		return packedBinary(t, func(a, b, _ uint64) uint64 { return a + b })
	case subtract:
		return binary(func(a, b uint64) uint64 { return a - b })
	}
	return addIntegers()
}

func packedBinary(t *dtype, f func(a, b, _ uint64) uint64) action {
	f = eachPart(t, f)
	return binary(func(a, b uint64) uint64 { return f(a, b, 0) })
}

var wider = map[*dtype]*dtype{u16: u32, s16: s32, u32: u64, s32: s64}

// productTypes takes the modifiers that mul and mad share.
func (d *decoder) productTypes() (part string, result, t *dtype) {
	part, t = d.choice("lo hi wide"), d.dtype(integerTypes)
	if part != "wide" {
		return part, t, t
	}
	if wider[t] == nil {
		d.unsupported("")
		return part, t, t
	}
	return part, wider[t], t
}

// highProduct returns the upper half of a × b.
func (n integer) highProduct(a, b uint64) uint64 {
	if n.ones != math.MaxUint64 {
		return n.extend(a) * n.extend(b) >> bits.Len64(n.ones)
	}
	high, _ := bits.Mul64(a, b)
	return high - b*(a&n.sign>>63) - a*(b&n.sign>>63)
}

func decodeMul(d *decoder) action {
	part, result, t := d.productTypes()
	d.bind(result, t, t)
	switch n := t.integer; {
	case part == "lo":
		return binary(func(a, b uint64) uint64 { return a * b })
	case part == "hi":
		return binary(n.highProduct)
	case t == s32:
		return binary(func(a, b uint64) uint64 { return uint64(int64(int32(a)) * int64(int32(b))) })
	default:
		return binary(func(a, b uint64) uint64 { return n.extend(a) * n.extend(b) })
	}
}

func decodeMad(d *decoder) action {
	if d.has("cc") {
		return decodeCarryMad(d)
	}
	part, result, t := d.productTypes()
	d.bind(result, t, t, result)
	switch n := t.integer; {
	case part == "lo":
		return ternary(func(a, b, c uint64) uint64 { return a*b + c })
	case part == "wide":
		return ternary(func(a, b, c uint64) uint64 { return n.extend(a)*n.extend(b) + c })
	case t == s32 && d.flag("sat"):
		return ternary(func(a, b, c uint64) uint64 { return n.clamp(int64(n.extend(n.highProduct(a, b)) + n.extend(c))) })
	default:
		return ternary(func(a, b, c uint64) uint64 { return n.highProduct(a, b) + c })
	}
}

func decodeMul24(d *decoder) action {
	high, t := d.choice("lo hi") == "hi", d.dtype("u32 s32")
	factor, shift := integer{ones: t.ones >> 8, sign: t.sign >> 8}, 16*boolBit(high)
	product := func(a, b uint64) uint64 { return factor.extend(a) * factor.extend(b) >> shift }
	if d.is("mul24") {
		d.bind(t, t, t)
		return binary(product)
	}
	d.bind(t, t, t, t)
	if high && t == s32 && d.flag("sat") {
		return ternary(func(a, b, c uint64) uint64 { return t.clamp(int64(t.extend(product(a, b)) + t.extend(c))) })
	}
	return ternary(func(a, b, c uint64) uint64 { return product(a, b) + c })
}

func decodeSad(d *decoder) action {
	t := d.dtype(integerTypes)
	d.bind(t, t, t, t)
	return ternary(func(a, b, c uint64) uint64 { return max(t.key(a), t.key(b)) - min(t.key(a), t.key(b)) + c })
}

func decodeDivRem(d *decoder) action {
	t, remainder := d.dtype(integerTypes), d.is("rem")
	d.bind(t, t, t)
	n := t.integer
	return binary(func(a, b uint64) uint64 {
		switch a, b = n.extend(a), n.extend(b); {
		case b == 0:
			return math.MaxUint64 // as the hardware gives it
		case n.signed() && remainder:
			return uint64(int64(a) % int64(b))
		case n.signed():
			return uint64(int64(a) / int64(b))
		case remainder:
			return a % b
		}
		return a / b
	})
}

func decodeAbsNeg(d *decoder) action {
	t := d.dtype(signedTypes)
	d.bind(t, t)
	if d.is("neg") {
		return unary(func(a uint64) uint64 { return -a })
	}
	return unary(func(a uint64) uint64 { return uint64(max(int64(t.extend(a)), -int64(t.extend(a)))) })
}

func (n integer) min(a, b uint64) uint64 { return min(n.key(a), n.key(b)) ^ n.sign }

func (n integer) max(a, b uint64) uint64 { return max(n.key(a), n.key(b)) ^ n.sign }

func decodeMinMax(d *decoder) action {
	t, least := d.dtype(integerTypes+packedTypes), d.is("min")
	d.bind(t, t, t)
	extreme := t.max
	if least {
		extreme = t.min
	}
	switch {
	case among(t.name, "s32 s16x2") && d.flag("relu"):
		return packedBinary(t, func(a, b, _ uint64) uint64 { return t.max(extreme(a, b), 0) })
	case t.parts > 1:
		return packedBinary(t, func(a, b, _ uint64) uint64 { return extreme(a, b) })
	}
	// Flipping every bit reverses the order, so one inlined loop serves both.
	n, flip := t.integer, -boolBit(least)
	return binary(func(a, b uint64) uint64 { return n.max(a^flip, b^flip) ^ flip })
}
