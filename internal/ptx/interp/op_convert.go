package interp

import (
	"math"

	"github.com/purecuda/purecuda/internal/ptx/interp/ieee"
)

const convertTypes = integerTypes + floatTypes + "u8 s8 tf32 e4m3x2 e5m2x2"

func decodeCvt(d *decoder) action {
	if d.flag("pack") {
		return decodeCvtPack(d)
	}
	to, from := d.dtype(convertTypes), d.dtype(convertTypes)
	switch {
	case to.parts > 1 && from.isFloat():
		return convertPacked(d, to, from)
	case to.parts > 1 || from.parts > 1 || from == tf32 || to == tf32 && from != f32:
		return d.unsupported("")
	}
	d.bind(to, from)
	switch {
	case to.isFloat() && from.isFloat():
		return unary(convertFloat(d, to, from))
	case to.isFloat():
		return integerToFloat(d, to, from)
	case from.isFloat():
		return floatToInteger(d, to, from)
	}
	return convertInteger(d, to.integer, from.integer)
}

func convertInteger(d *decoder, to, from integer) action {
	switch {
	case !d.flag("sat"):
		return unary(func(a uint64) uint64 { return to.extend(from.extend(a)) })
	case from.signed():
		return unary(func(a uint64) uint64 { return to.clamp(int64(from.extend(a))) })
	}
	return unary(func(a uint64) uint64 { return min(from.extend(a), to.highest()) })
}

func integerToFloat(d *decoder, to, from *dtype) action {
	mode := floatMode{dtype: to, rounding: roundings[d.choice(floatRoundings)], saturate: d.flag("sat")}
	if to == f32 {
		d.flag("ftz") // no integer is subnormal
	}
	if n := from.integer; mode.isNative() && to == f32 && from.bits <= 32 {
		return unary(func(a uint64) uint64 { return fromSingle(float32(float64(int64(n.extend(a))))) })
	}
	return unary(func(a uint64) uint64 {
		magnitude, negative := from.extend(a), a&from.sign != 0
		if negative {
			magnitude = -magnitude
		}
		return mode.finish(to.format.Scaled(negative, magnitude, 0, mode.rounding))
	})
}

func floatToInteger(d *decoder, to, from *dtype) action {
	mode := floatMode{dtype: from, rounding: roundings[d.choice(integerRoundings)], flush: from == f32 && d.flag("ftz")}
	d.flag("sat") // it always saturates
	var nan uint64
	if from == f64 || to.bits == 64 {
		nan = to.extend(to.ones>>1 + 1)
	}
	lowest, limit := float64(to.lowest()), 2*float64(to.highest()/2+1)
	return unary(func(a uint64) uint64 {
		switch x := ieee.Integral(mode.value(a), mode.rounding); {
		case math.IsNaN(x):
			return nan
		case x >= limit:
			return to.highest()
		case x < 0:
			return uint64(int64(max(x, lowest)))
		default:
			return uint64(x)
		}
	})
}

// floatConversion converts one value, or one part of a packed one.
type floatConversion struct {
	from, to floatMode
	integral bool // it rounds to a whole number
	finite   bool // an overflow gives the largest number
}

func convertFloat(d *decoder, to, from *dtype) func(a uint64) uint64 {
	c := floatConversion{integral: to == from && d.has(integerRoundings)}
	how, flush := "", (to == f32 || from == f32) && d.flag("ftz")
	switch {
	case c.integral:
		how = d.choice(integerRoundings)
	case to == tf32:
		how = d.choice("rna rn rz")
	case to.format.Fraction < from.format.Fraction && from.bits > 16:
		how = d.choice(floatRoundings)
	case to != from:
		how = d.option(floatRoundings)
	}
	c.from = floatMode{dtype: from, flush: flush && from == f32 && to.format != ieee.F16}
	c.to = floatMode{dtype: to, rounding: roundings[how], flush: flush && to == f32, saturate: d.flag("sat")}
	if to != f32 && to != f64 {
		c.to.relu, c.finite = d.flag("relu"), d.flag("satfinite")
	}
	widens := to == f32 && from.format == ieee.BF16 || to == from && to.bits > 16
	if widens && !c.integral && !flush && !c.to.saturate { // the bits only move, even a NaN's
		return func(a uint64) uint64 { return a << (to.bits - from.bits) }
	}
	shift := to.bits/to.parts - 1 - int(to.format.Exponent+to.format.Fraction) // a tf32 is laid out as an f32
	return func(a uint64) uint64 { return c.convert(a) << shift }
}

func (c *floatConversion) convert(a uint64) uint64 {
	x, f := c.from.value(a), c.to.results()
	if math.IsNaN(x) && !c.to.saturate {
		return c.nan(a)
	}
	if c.integral {
		x = ieee.Integral(x, c.to.rounding)
	}
	result := f.Round(x, c.to.rounding)
	if c.finite && result&f.NaN() == f.Inf() {
		result--
	}
	return c.to.finish(result)
}

// nan keeps a payload only where the hardware does.
func (c *floatConversion) nan(a uint64) uint64 {
	to, from := c.to.format, c.from.format
	switch {
	case c.to.rounding == ieee.NearestAway: // it treats a NaN as it does infinity
		return a&c.from.ones>>(from.Fraction-to.Fraction) - boolBit(c.finite)
	case to != ieee.F64 && from != ieee.F64:
		return to.NaN()
	case c.from.flush:
		a = from.NaN()
	}
	payload := a << (64 - from.Fraction) >> (64 - to.Fraction)
	return boolBit(a&from.Sign() != 0)*to.Sign() | to.Inf() | 1<<(to.Fraction-1) | payload
}

// convertPacked converts two f32, the first to the upper part, or a packed pair.
func convertPacked(d *decoder, to, from *dtype) action {
	convert, half := convertFloat(d, to, from), to.bits/2
	if from == f32 {
		d.bind(to, from, from)
		return binary(func(a, b uint64) uint64 { return convert(a)<<half | convert(b) })
	}
	if from.parts == 1 || from.bits == to.bits {
		return d.unsupported("")
	}
	d.bind(to, from)
	return unary(func(a uint64) uint64 { return convert(a>>(from.bits/2))<<half | convert(a) })
}

var packWidths = map[string]uint32{"u16": 16, "s16": 16, "u8": 8, "s8": 8, "u4": 4, "s4": 4, "u2": 2, "s2": 2}

func decodeCvtPack(d *decoder) action {
	d.choice("sat")
	name := d.choice("u16 s16 u8 s8 u4 s4 u2 s2")
	d.choice("s32")
	width := packWidths[name]
	to := integer{ones: lowBits(width), sign: boolBit(name[0] == 's') << (width - 1)}
	pack := func(a, b uint64) uint64 {
		return to.clamp(int64(int32(a)))&to.ones<<width | to.clamp(int64(int32(b)))&to.ones
	}
	if width == 16 {
		d.bind(u32, s32, s32)
		return binary(pack)
	}
	d.bind(u32, s32, s32, d.dtype("b32"))
	return ternary(func(a, b, c uint64) uint64 { return c<<(2*width) | pack(a, b) })
}
