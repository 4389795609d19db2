package codegen

import (
	"fmt"
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// integerOps have an opcode that lacks only the width. Those marked exact
// need the upper bits of a narrow operand, extended as the opcode's last letter says.
var integerOps = map[ir.Op]struct {
	opcode string
	exact  bool
}{
	ir.OpAdd: {"add.s", false}, ir.OpSub: {"sub.s", false}, ir.OpMul: {"mul.lo.s", false}, ir.OpNeg: {"neg.s", false},
	ir.OpAnd: {"and.b", false}, ir.OpOr: {"or.b", false}, ir.OpXor: {"xor.b", false}, ir.OpNot: {"not.b", false},
	ir.OpMulHiS: {"mul.hi.s", true}, ir.OpMulHiU: {"mul.hi.u", true},
	ir.OpMulWideS: {"mul.wide.s", true}, ir.OpMulWideU: {"mul.wide.u", true},
	ir.OpDivS: {"div.s", true}, ir.OpDivU: {"div.u", true}, ir.OpRemS: {"rem.s", true}, ir.OpRemU: {"rem.u", true},
	ir.OpShl: {"shl.b", false}, ir.OpShrS: {"shr.s", true}, ir.OpShrU: {"shr.u", true},
	ir.OpMinS: {"min.s", true}, ir.OpMinU: {"min.u", true}, ir.OpMaxS: {"max.s", true}, ir.OpMaxU: {"max.u", true},
	ir.OpPopCount: {"popc.b", false}, ir.OpLeadingZeros: {"clz.b", false}, ir.OpReverseBits: {"brev.b", false},
	ir.OpPermute: {"prmt.b", false},
}

func (e *function) integer(v *ir.Value) {
	switch {
	case v.Type == ir.Bool:
		e.set(v, v.Op.String()+".pred", e.operands(v.Args)...)
	case v.Op == ir.OpRotl:
		e.rotate(v)
	case v.Type == ir.I64 && (v.Op == ir.OpShrS || v.Op == ir.OpShrU && e.resemblesRotation(v)):
		e.shiftByHalves(v)
	default:
		op := integerOps[v.Op]
		var operands []any
		for _, a := range v.Args {
			if op.exact {
				operands = append(operands, e.extended(a, op.opcode[len(op.opcode)-1] == 's'))
			} else {
				operands = append(operands, e.operand(a))
			}
		}
		e.set(v, fmt.Sprint(op.opcode, width(v.Args[0])), operands...)
	}
}

// resemblesRotation reports whether the operand of a 64-bit right shift is also shifted left, perhaps by the rest of its width.
func (e *function) resemblesRotation(right *ir.Value) bool {
	return slices.ContainsFunc(e.shiftedLeft[right.Args[0]], func(left *ir.Value) bool {
		return !left.IsConst() || !right.Args[1].IsConst() || left.Aux+right.Args[1].Aux == 64
	})
}

// shiftByHalves writes a 64-bit right shift as the two instructions that a GPU has for it. Given a plain shr,
// NVIDIA's compiler (12.1 and 13.0) takes x<<n + x>>(64-n) for a rotation even if x is signed or a term is subtracted.
func (e *function) shiftByHalves(v *ir.Value) {
	opcode, x, count := integerOps[v.Op].opcode, e.register(v.Args[0]), e.operand(v.Args[1])
	lo, hi := e.compute(b32, "cvt.u32.u64", e.compute(b64, opcode+"64", x, count)), e.temp(b32)
	e.emit("mov.b64 {%s, %s}, %s", e.temp(b32), hi, x)
	e.set(v, "mov.b64", fmt.Sprintf("{%s, %s}", lo, e.compute(b32, opcode+"32", hi, count)))
}

func (e *function) rotate(v *ir.Value) {
	x, count := e.register(v.Args[0]), v.Args[1]
	switch {
	case v.Type == ir.I32:
		e.set(v, "shf.l.wrap.b32", x, x, e.operand(count))
	case count.IsConst():
		lo, hi := e.temp(b32), e.temp(b32)
		e.emit("mov.b64 {%s, %s}, %s", lo, hi, x)
		if count.Aux&32 != 0 {
			lo, hi = hi, lo
		}
		n := count.Aux & 31
		e.set(v, "mov.b64", fmt.Sprintf("{%s, %s}", e.compute(b32, "shf.l.wrap.b32", hi, lo, n), e.compute(b32, "shf.l.wrap.b32", lo, hi, n)))
	default:
		n := e.compute(b32, "and.b32", e.operand(count), 63)
		e.set(v, "or.b64", e.compute(b64, "shl.b64", x, n), e.compute(b64, "shr.u64", x, e.compute(b32, "sub.s32", 64, n)))
	}
}

// carryChain writes OpAddCarry or OpSubBorrow. The carry stays in the condition
// code from one to the next, and is put in a register only if something else needs it.
func (e *function) carryChain(v *ir.Value, rest []*ir.Value) {
	x, y, in := e.operand(v.Args[0]), e.operand(v.Args[1]), v.Args[2]
	class, suffix, name := classOf(in.Type, ir.Generic), fmt.Sprint(".u", width(in)), "add"
	if v.Op == ir.OpSubBorrow {
		name = "sub"
	}
	opcode := name + "c.cc"
	switch {
	case in.Is(0):
		opcode = name + ".cc"
	case continuesChain(v, e.carry):
	case v.Op == ir.OpAddCarry:
		e.compute(class, "add.cc"+suffix, e.operand(in), -1)
	default:
		e.compute(class, "sub.cc"+suffix, 0, e.operand(in))
	}
	e.results[v], e.carry = []string{e.compute(class, opcode+suffix, x, y), ""}, v
	if e.carryOnlyContinues(v, rest) {
		return
	}
	out := e.compute(class, name+"c"+suffix, 0, 0)
	if v.Op == ir.OpSubBorrow {
		out = e.compute(class, "and."+class.String(), out, 1)
	}
	e.results[v][1] = out
}

// continuesChain reports whether v takes the carry of previous, an instruction of the same kind.
func continuesChain(v, previous *ir.Value) bool {
	in := v.Args[2]
	return in.Op == ir.OpResult && in.Aux == 1 && in.Args[0] == previous && previous.Op == v.Op
}

// carryOnlyContinues reports whether nothing but the next link of the chain uses v's carry.
func (e *function) carryOnlyContinues(v *ir.Value, rest []*ir.Value) bool {
	results, carryUses := 0, 0
	for _, w := range rest {
		switch {
		case w.Op == ir.OpResult && w.Args[0] == v:
			results++
			carryUses += int(w.Aux) * e.uses[w.ID]
		case w.Op == ir.OpAddCarry || w.Op == ir.OpSubBorrow:
			return results == e.uses[v.ID] && (carryUses == 0 || carryUses == 1 && continuesChain(w, v))
		case slices.Contains(losesCarry, w.Op):
			return results == e.uses[v.ID] && carryUses == 0
		}
	}
	return results == e.uses[v.ID] && carryUses == 0
}

// losesCarry are the operations that branch or call, after which the condition code is unknown.
var losesCarry = []ir.Op{ir.OpCall, ir.OpPrint, ir.OpCheck, ir.OpYield}

var comparisons = map[ir.Op]string{
	ir.OpEq: "eq.u", ir.OpNe: "ne.u", ir.OpLtS: "lt.s", ir.OpLeS: "le.s", ir.OpLtU: "lt.u", ir.OpLeU: "le.u",
	ir.OpFEq: "eq.f", ir.OpFNe: "neu.f", ir.OpFLt: "lt.f", ir.OpFLe: "le.f",
}

func (e *function) compare(v *ir.Value) {
	x, y := v.Args[0], v.Args[1]
	switch {
	case x.Type == ir.Bool && v.Op == ir.OpNe:
		e.set(v, "xor.pred", e.operands(v.Args)...)
	case x.Type == ir.Bool:
		e.set(v, "not.pred", e.compute(pred, "xor.pred", e.operands(v.Args)...))
	case x.Type.IsFloat():
		e.set(v, fmt.Sprint("setp.", comparisons[v.Op], x.Type.Bits()), e.operands(v.Args)...)
	default:
		signed := v.Op == ir.OpLtS || v.Op == ir.OpLeS
		e.set(v, fmt.Sprint("setp.", comparisons[v.Op], width(x)), e.extended(x, signed), e.extended(y, signed))
	}
}

func (e *function) choose(v *ir.Value) {
	cond, x, y := e.operand(v.Args[0]), e.operand(v.Args[1]), e.operand(v.Args[2])
	if v.Type != ir.Bool {
		e.set(v, "selp."+classOf(v.Type, v.Space).String(), x, y, cond)
		return
	}
	e.set(v, "or.pred", e.compute(pred, "and.pred", cond, x), e.compute(pred, "and.pred", e.compute(pred, "not.pred", cond), y))
}

// floatOps name their rounding, which also keeps the driver from fusing them.
var floatOps = map[ir.Op]string{
	ir.OpFAdd: "add.rn", ir.OpFSub: "sub.rn", ir.OpFMul: "mul.rn", ir.OpFDiv: "div.rn", ir.OpFMA: "fma.rn", ir.OpSqrt: "sqrt.rn",
	ir.OpFNeg: "neg", ir.OpFAbs: "abs", ir.OpFMin: "min", ir.OpFMax: "max", ir.OpFMaxNum: "max",
	ir.OpFloor: "cvt.rmi", ir.OpCeil: "cvt.rpi", ir.OpFTrunc: "cvt.rzi", ir.OpRoundEven: "cvt.rni",
	ir.OpExp2Approx: "ex2.approx.ftz", ir.OpLog2Approx: "lg2.approx", ir.OpSinApprox: "sin.approx", ir.OpCosApprox: "cos.approx",
	ir.OpRsqrtApprox: "rsqrt.approx", ir.OpRcpApprox: "rcp.approx",
}

func (e *function) float(v *ir.Value) {
	opcode, t, operands := floatOps[v.Op], "."+v.Type.String(), e.operands(v.Args)
	switch {
	case ir.OpFloor <= v.Op && v.Op <= ir.OpRoundEven:
		e.set(v, opcode+t+t, operands...)
	case v.Op != ir.OpFMin && v.Op != ir.OpFMax:
		e.set(v, opcode+t, operands...)
	case v.Type == ir.F32 && e.arch >= 80:
		e.set(v, opcode+".NaN"+t, operands...)
	default: // min and max ignore a NaN, and Go's do not
		nan := "0f7FFFFFFF"
		if v.Type == ir.F64 {
			nan = "0d7FF8000000000001"
		}
		e.set(v, "selp"+t, nan, e.compute(classOf(v.Type, v.Space), opcode+t, operands...), e.compute(pred, "setp.nan"+t, operands...))
	}
}
