package frontend

import (
	"go/constant"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

const (
	maxPrintOperands = 32  // of one printf on a GPU
	maxPrintedString = 255 // bytes of a string that is not constant
)

// print emits Go's print or println as one printf, so that the lines of different threads do not mix.
func (l *lowering) print(args []ssa.Value, line bool) {
	var format string
	var operands value
	for i, arg := range args {
		verbs, more := l.printed(arg)
		if len(operands)+len(more) > maxPrintOperands {
			l.b.Print(format, operands...)
			format, operands = "", nil
		}
		format, operands = format+choose(line && i > 0, " ", "")+verbs, append(operands, more...)
	}
	if format += choose(line, "\n", ""); format != "" {
		l.b.Print(format, operands...)
	}
}

// printed returns the printf verbs and operands for v.
func (l *lowering) printed(v ssa.Value) (string, value) {
	t, x := v.Type(), l.get(v)
	if c, ok := v.(*ssa.Const); ok && is(t, types.IsString) {
		return escapeVerbs(constant.StringVal(c.Value)), nil
	}
	switch {
	case is(t, types.IsBoolean):
		return "%s", value{l.b.Op(ir.OpSelect, x[0], l.text("true")[0], l.text("false")[0])}
	case is(t, types.IsInteger):
		return choose(isSigned(t), "%lld", "%llu"), value{l.b.Resize(x[0], ir.I64, isSigned(t))}
	case is(t, types.IsFloat):
		return choose(x[0].Type == ir.F32, "%.9g", "%.17g"), l.resizeFloats(x, ir.F64)
	case is(t, types.IsComplex):
		return choose(x[0].Type == ir.F32, "(%.9g%+.9gi)", "(%.17g%+.17gi)"), l.resizeFloats(x, ir.F64)
	case is(t, types.IsString):
		terminated := l.slot(types.NewArray(types.Typ[types.Byte], maxPrintedString+1))
		n := l.b.Op(ir.OpMinS, x[1], l.word(maxPrintedString))
		l.b.Move(terminated, x[0], n, 1)
		l.b.Store(l.b.Index(terminated, n, 1), l.b.Const(ir.I8, 0))
		return "%s", value{terminated}
	case isA[*types.Slice](t):
		return "[%lld/%lld]0x%llx", value{x[1], x[2], l.b.Emit(ir.OpBitcast, ir.I64, x[0])}
	case isA[*types.Interface](t):
		return "(0x%llx,0x%llx)", value{x[0], l.b.Emit(ir.OpBitcast, ir.I64, x[1])}
	case isA[*types.Struct](t) || isA[*types.Array](t):
		l.refuse(&reason{message: "println cannot print a " + typeName(t), advice: "Print its parts.", always: true})
		return "", nil
	}
	return "0x%llx", value{l.b.Emit(ir.OpBitcast, ir.I64, x[0])}
}
