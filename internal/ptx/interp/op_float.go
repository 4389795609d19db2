package interp

import (
	"math"

	"github.com/purecuda/purecuda/internal/ptx/interp/ieee"
)

// decodeFloatArithmetic decodes add, sub, mul, fma and mad.
func decodeFloatArithmetic(d *decoder) action {
	t, op := d.dtype(floatTypes), d.in.text.Op
	fused, allowed := op == "fma" || op == "mad", floatRoundings
	if among(t.name, halfTypes) {
		allowed = "rn"
	}
	mode := floatMode{dtype: t, flush: d.flushes(t)}
	if fused {
		op, mode.rounding = "fma", roundings[d.choice(allowed)]
		mode.relu = among(t.name, halfTypes) && d.flag("relu")
	} else {
		mode.rounding = roundings[d.option(allowed)]
	}
	mode.saturate = t != f64 && t.format != ieee.BF16 && d.flag("sat")

	sources := 2 + int(boolBit(fused))
	if native := nativeArithmetic(op, t); native != nil && mode.isNative() {
		d.bind(t, []*dtype{t, t, t}[:sources]...)
		return native
	}
	f, rounding := mode.results(), mode.rounding
	return mode.apply(d, sources, map[string]func(a, b, c float64) uint64{
		"add": func(a, b, _ float64) uint64 { return f.Add(a, b, rounding) },
		"sub": func(a, b, _ float64) uint64 { return f.Add(a, -b, rounding) },
		"mul": func(a, b, _ float64) uint64 { return f.Mul(a, b, rounding) },
		"fma": func(a, b, c float64) uint64 { return f.FMA(a, b, c, rounding) },
	}[op])
}

// nativeArithmetic returns the fast form of an operation without modifiers, if it
// has one. Each has a single Go operation, so the compiler finds nothing to fuse.
func nativeArithmetic(op string, t *dtype) action {
	switch op + "." + t.name {
	case "add.f32":
		return binary(func(a, b uint64) uint64 { return fromSingle(single(a) + single(b)) })
	case "sub.f32":
		return binary(func(a, b uint64) uint64 { return fromSingle(single(a) - single(b)) })
	case "mul.f32":
		return binary(func(a, b uint64) uint64 { return fromSingle(single(a) * single(b)) })
	case "div.f32":
		return binary(func(a, b uint64) uint64 { return fromSingle(single(a) / single(b)) })
	case "fma.f32":
		return ternary(func(a, b, c uint64) uint64 { return fromSingle(ieee.FMA32(single(a), single(b), single(c))) })
	case "add.f64":
		return binary(func(a, b uint64) uint64 { return fromDouble(double(a)+double(b), a, b, 0) })
	case "sub.f64":
		return binary(func(a, b uint64) uint64 { return fromDouble(double(a)-double(b), a, b, 0) })
	case "mul.f64":
		return binary(func(a, b uint64) uint64 { return fromDouble(double(a)*double(b), a, b, 0) })
	case "fma.f64":
		return ternary(func(a, b, c uint64) uint64 { return fromDouble(math.FMA(double(a), double(b), double(c)), a, b, c) })
	}
	return nil
}

func decodeFloatDiv(d *decoder) action {
	t, allowed := d.dtype("f32 f64"), floatRoundings
	if t == f32 {
		allowed += " approx full"
	}
	how := d.choice(allowed)
	mode := floatMode{dtype: t, rounding: roundings[how], flush: d.flushes(t)}
	if t == f32 && mode.isNative() && how != "approx" {
		d.bind(t, t, t)
		return nativeArithmetic("div", t)
	}
	return mode.apply(d, 2, func(a, b, _ float64) uint64 {
		if how == "approx" && math.Abs(b) > 0x1p126 { // it multiplies by a reciprocal, which is flushed
			b = math.Copysign(math.Inf(1), b)
		}
		return mode.results().Div(a, b, mode.rounding)
	})
}

func decodeFloatAbsNeg(d *decoder) action {
	t := d.dtype(floatTypes)
	mode, f := floatMode{dtype: t, flush: d.flushes(t)}, t.format
	drop, flip := f.Sign(), uint64(0)
	if d.is("neg") {
		drop, flip = flip, drop
	}
	return onBits(d, t, 1, func(a, _, _ uint64) uint64 {
		switch {
		case !f.IsNaN(a):
			return mode.flushed(a)&^drop ^ flip
		case t == f64:
			return nan64(a, 0, 0)
		}
		return f.NaN()
	})
}

func decodeCopysign(d *decoder) action {
	t := d.dtype("f32 f64")
	d.bind(t, t, t)
	sign := t.format.Sign()
	return binary(func(a, b uint64) uint64 { return pick(sign, a, b) })
}

// extremum is a floating-point min or max.
type extremum struct {
	floatMode
	least    bool
	keepNaN  bool // a NaN wins over a number
	absolute bool
	xorSign  bool
}

func decodeFloatMinMax(d *decoder) action {
	t := d.dtype(floatTypes)
	e := extremum{floatMode: floatMode{dtype: t, flush: d.flushes(t)}, least: d.is("min")}
	if t != f64 {
		e.keepNaN, e.absolute = d.flag("NaN"), d.flag("abs")
		e.xorSign = e.absolute && d.flag("xorsign")
	}
	if t == f32 && len(d.in.text.Operands) == 4 {
		return onBits(d, t, 3, func(a, b, c uint64) uint64 { return e.of(e.of(a, b), c) })
	}
	return onBits(d, t, 2, func(a, b, _ uint64) uint64 { return e.of(a, b) })
}

func (e *extremum) of(a, b uint64) uint64 {
	f := e.format
	a, b = e.flushed(a), e.flushed(b)
	sign := (a ^ b) & f.Sign() * boolBit(e.xorSign)
	if e.absolute {
		a, b = a&^f.Sign(), b&^f.Sign()
	}
	switch nanA, nanB := f.IsNaN(a), f.IsNaN(b); {
	case nanA && nanB && e.dtype == f64:
		return nan64(a, b, 0)
	case nanA && nanB, e.keepNaN && (nanA || nanB):
		return f.NaN()
	case nanA, !nanB && e.order(b) < e.order(a) == e.least:
		return b | sign
	}
	return a | sign
}

// order maps a number to an integer that sorts as it does, with -0 below +0.
func (e *extremum) order(x uint64) uint64 {
	if x&e.format.Sign() != 0 {
		return x ^ e.ones
	}
	return x | e.format.Sign()
}
