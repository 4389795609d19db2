package codegen

import (
	"fmt"
	"strconv"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

type registerClass int

const (
	pred registerClass = iota
	b16
	b32
	b64
	f32
	f64
)

var registerClasses = [...]struct{ typ, prefix string }{
	pred: {"pred", "%p"}, b16: {"b16", "%h"}, b32: {"b32", "%r"}, b64: {"b64", "%rd"}, f32: {"f32", "%f"}, f64: {"f64", "%fd"},
}

func (c registerClass) String() string { return registerClasses[c].typ }

func classOf(t ir.Type, space ir.Space) registerClass {
	switch {
	case t == ir.Bool:
		return pred
	case t == ir.F32:
		return f32
	case t == ir.F64:
		return f64
	case t == ir.I64 || t == ir.Ptr && space != ir.SharedSpace:
		return b64
	}
	return b32
}

// width returns the bits of the register that holds the integer or pointer v.
func width(v *ir.Value) int {
	if classOf(v.Type, v.Space) == b64 {
		return 64
	}
	return 32
}

// temp returns a new register.
func (e *function) temp(c registerClass) string {
	e.registers[c]++
	return registerClasses[c].prefix + strconv.Itoa(e.registers[c]-1)
}

// compute returns a new register that holds the result of one instruction.
func (e *function) compute(c registerClass, opcode string, operands ...any) string {
	r := e.temp(c)
	text := opcode + " " + r
	for _, o := range operands {
		text += fmt.Sprint(", ", o)
	}
	e.emit("%s", text)
	return r
}

// set makes v the result of one instruction.
func (e *function) set(v *ir.Value, opcode string, operands ...any) {
	e.names[v] = e.compute(classOf(v.Type, v.Space), opcode, operands...)
}

// define gives v a register.
func (e *function) define(v *ir.Value) string {
	e.names[v] = e.temp(classOf(v.Type, v.Space))
	return e.names[v]
}

func (e *function) input(phi *ir.Value) string {
	if e.inputs[phi] == "" {
		e.inputs[phi] = e.temp(classOf(phi.Type, phi.Space))
	}
	return e.inputs[phi]
}

func (e *function) move(dst, src string, like *ir.Value) {
	e.emit("mov.%v %s, %s", classOf(like.Type, like.Space), dst, src)
}

// operand returns v as a register or an immediate.
func (e *function) operand(v *ir.Value) string {
	switch {
	case v.Op == ir.OpGlobal:
		return e.compute(classOf(v.Type, v.Space), fmt.Sprint("mov.u", width(v)), e.global(v.Global, v.Space))
	case !v.IsConst():
		return e.names[v]
	case v.Type == ir.Bool:
		return e.compute(pred, "setp.ne.u32", v.Aux, 0)
	case v.Type == ir.F32:
		return fmt.Sprintf("0f%08X", v.Uint())
	case v.Type == ir.F64:
		return fmt.Sprintf("0d%016X", v.Uint())
	case v.Aux < -1<<31:
		return fmt.Sprintf("%#x", v.Uint())
	}
	return strconv.FormatInt(v.Aux, 10)
}

func (e *function) operands(values []*ir.Value) []any {
	texts := make([]any, len(values))
	for i, v := range values {
		texts[i] = e.operand(v)
	}
	return texts
}

// register returns v as a register.
func (e *function) register(v *ir.Value) string {
	if c := classOf(v.Type, v.Space); v.IsConst() && c != pred {
		return e.compute(c, "mov."+c.String(), e.operand(v))
	}
	return e.operand(v)
}

// extended returns an integer with all the bits of its register valid.
func (e *function) extended(v *ir.Value, signed bool) string {
	switch {
	case v.Type != ir.I8 && v.Type != ir.I16, v.IsConst() && signed:
		return e.operand(v)
	case v.IsConst():
		return strconv.FormatUint(v.Uint(), 10)
	case signed:
		return e.compute(b32, fmt.Sprint("cvt.s32.s", v.Type.Bits()), e.operand(v))
	case v.Op == ir.OpLoad || v.Op == ir.OpZeroExt || v.Op == ir.OpShrU:
		return e.operand(v) // these leave the upper bits clear
	}
	return e.compute(b32, "and.b32", e.operand(v), v.Type.Mask())
}

// stored returns v as a register that can be written to memory.
func (e *function) stored(v *ir.Value) string {
	if v.Type == ir.Bool {
		return e.compute(b32, "selp.u32", 1, 0, e.operand(v))
	}
	return e.register(v)
}

// loadTarget returns the register that a load of a t should write. loaded then gives the value.
func (e *function) loadTarget(t ir.Type, space ir.Space) string {
	if t == ir.Bool {
		return e.temp(b32)
	}
	return e.temp(classOf(t, space))
}

func (e *function) loaded(t ir.Type, r string) string {
	if t == ir.Bool {
		return e.compute(pred, "setp.ne.u32", r, 0)
	}
	return r
}

// memoryType returns the PTX type of a t in memory.
func memoryType(t ir.Type) string {
	if t.IsFloat() {
		return t.String()
	}
	return fmt.Sprint("u", t.Bits())
}

// passedType returns the PTX type of a device function's parameter or result.
func passedType(t ir.Type, space ir.Space) string {
	if t == ir.Bool {
		return "b32"
	}
	return classOf(t, space).String()
}
