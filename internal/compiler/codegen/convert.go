package codegen

import (
	"fmt"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func (e *function) convert(v *ir.Value) {
	x := v.Args[0]
	signed := v.Op == ir.OpSignExt || v.Op == ir.OpSToF || v.Op == ir.OpFToS
	sign := "u"
	if signed {
		sign = "s"
	}
	switch v.Op {
	case ir.OpTrunc:
		if e.names[v] = e.register(x); x.Type == ir.I64 {
			e.set(v, "cvt.u32.u64", e.names[v])
		}
	case ir.OpZeroExt, ir.OpSignExt:
		switch {
		case x.Type == ir.Bool:
			e.set(v, fmt.Sprint("selp.u", width(v)), 1, 0, e.operand(x))
		case v.Type == ir.I64:
			e.set(v, fmt.Sprintf("cvt.%s64.%[1]s32", sign), e.extended(x, signed))
		default:
			e.set(v, "mov.b32", e.extended(x, signed))
		}
	case ir.OpSToF, ir.OpUToF:
		e.set(v, fmt.Sprintf("cvt.rn.%v.%s%d", v.Type, sign, width(x)), e.extended(x, signed))
	case ir.OpFToS, ir.OpFToU:
		e.set(v, fmt.Sprintf("cvt.rzi.%s%d.%v", sign, v.Type.Bits(), x.Type), e.register(x))
	case ir.OpFToF:
		switch v.Type {
		case x.Type:
			e.names[v] = e.register(x)
		case ir.F32:
			e.set(v, "cvt.rn.f32.f64", e.register(x))
		default:
			e.set(v, "cvt.f64.f32", e.register(x))
		}
	case ir.OpBitcast:
		e.set(v, fmt.Sprint("mov.b", max(v.Type.Bits(), 32)), e.register(x))
	case ir.OpToHalf:
		e.set(v, "cvt.u32.u16", e.compute(b16, "cvt.rn.f16.f32", e.register(x)))
	case ir.OpFromHalf:
		e.set(v, "cvt.f32.f16", e.compute(b16, "cvt.u16.u32", e.register(x)))
	case ir.OpToBFloat:
		e.toBFloat(v, e.register(x))
	case ir.OpToGeneric:
		p := e.register(x)
		if x.Space == ir.SharedSpace {
			p = e.compute(b64, "cvt.u64.u32", p)
		}
		e.set(v, fmt.Sprintf("cvta.%v.u64", x.Space), p)
	}
}

func (e *function) toBFloat(v *ir.Value, x string) {
	if e.arch >= 80 {
		e.set(v, "cvt.u32.u16", e.compute(b16, "cvt.rn.bf16.f32", x))
		return
	}
	// Adding just under a half, and the lowest bit that is kept, rounds to even.
	bits := e.compute(b32, "mov.b32", x)
	sum := e.compute(b32, "add.s32", e.compute(b32, "add.s32", bits, 0x7fff), e.compute(b32, "bfe.u32", bits, 16, 1))
	e.set(v, "selp.b32", 0x7fff, e.compute(b32, "shr.u32", sum, 16), e.compute(pred, "setp.nan.f32", x, x))
}
