package frontend

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func (l *lowering) unary(v *ssa.UnOp) (result value) {
	switch v.Op {
	case token.MUL:
		return l.dereference(v)
	case token.NOT, token.XOR:
		return value{l.b.Op(ir.OpNot, l.scalar(v.X))}
	case token.SUB:
		for _, part := range l.get(v.X) {
			result = append(result, l.b.Op(choose(part.Type.IsFloat(), ir.OpFNeg, ir.OpNeg), part))
		}
		return result
	}
	return l.refuseValue(v, whyUnsupported(v))
}

func choose[T any](cond bool, yes, no T) T {
	if cond {
		return yes
	}
	return no
}

func (l *lowering) binary(v *ssa.BinOp) value {
	t := v.X.Type()
	switch v.Op {
	case token.EQL:
		return value{l.equalOperands(v)}
	case token.NEQ:
		if is(t, types.IsInteger|types.IsFloat) {
			return value{l.b.Op(choose(is(t, types.IsFloat), ir.OpFNe, ir.OpNe), l.scalar(v.X), l.scalar(v.Y))}
		}
		return value{l.b.Op(ir.OpNot, l.equalOperands(v))}
	case token.LSS, token.LEQ:
		return value{l.less(t, l.get(v.X), l.get(v.Y), v.Op == token.LEQ)}
	case token.GTR, token.GEQ:
		return value{l.less(t, l.get(v.Y), l.get(v.X), v.Op == token.GEQ)}
	case token.SHL, token.SHR:
		return value{l.shift(v)}
	}
	switch {
	case is(t, types.IsInteger):
		return value{l.integerOp(v.Op, l.scalar(v.X), l.scalar(v.Y), isSigned(t))}
	case is(t, types.IsFloat):
		return value{l.floatOp(v.Op, l.scalar(v.X), l.scalar(v.Y))}
	case is(t, types.IsComplex):
		return l.complexOp(v.Op, l.get(v.X), l.get(v.Y))
	}
	return l.refuseValue(v, &reason{message: "joining strings needs the heap", advice: "Use constants, or give println the parts one by one."})
}

var (
	integerOps = map[token.Token]ir.Op{
		token.ADD: ir.OpAdd, token.SUB: ir.OpSub, token.MUL: ir.OpMul, token.AND: ir.OpAnd, token.OR: ir.OpOr, token.XOR: ir.OpXor,
	}
	floatOps = map[token.Token]ir.Op{token.ADD: ir.OpFAdd, token.SUB: ir.OpFSub, token.MUL: ir.OpFMul, token.QUO: ir.OpFDiv}
)

func (l *lowering) integerOp(op token.Token, x, y *ir.Value, signed bool) *ir.Value {
	switch op {
	case token.AND_NOT:
		return l.b.Op(ir.OpAnd, x, l.b.Op(ir.OpNot, y))
	case token.QUO, token.REM:
		if !y.IsConst() || y.Is(0) {
			l.check(l.b.Op(ir.OpNe, y, l.b.Const(y.Type, 0)), "division check", message{format: divideByZero})
		}
		if op == token.QUO {
			return l.b.Op(choose(signed, ir.OpDivS, ir.OpDivU), x, y)
		}
		return l.b.Op(choose(signed, ir.OpRemS, ir.OpRemU), x, y)
	}
	return l.b.Op(integerOps[op], x, y)
}

func (l *lowering) shift(v *ssa.BinOp) *ir.Value {
	count := l.scalar(v.Y)
	if isSigned(v.Y.Type()) && (!count.IsConst() || count.Aux < 0) {
		l.check(l.b.Op(ir.OpLeS, l.b.Const(count.Type, 0), count), "shift check", message{format: "runtime error: negative shift amount"})
	}
	return l.b.Shift(choose(v.Op == token.SHL, ir.OpShl, choose(isSigned(v.Type()), ir.OpShrS, ir.OpShrU)), l.scalar(v.X), count)
}

func (l *lowering) floatOp(op token.Token, x, y *ir.Value) *ir.Value {
	result := l.b.Op(floatOps[op], x, y)
	if op == token.MUL && l.NoFMA {
		return l.b.Op(ir.OpNoFuse, result)
	}
	return result
}

// round keeps a float or a complex number from being fused into the operations that use it.
func (l *lowering) round(x value) (rounded value) {
	for _, part := range x {
		rounded = append(rounded, l.b.Op(ir.OpNoFuse, part))
	}
	return rounded
}

// complexOp multiplies and divides in float64, as Go's compiler does.
func (l *lowering) complexOp(op token.Token, x, y value) value {
	if op == token.ADD || op == token.SUB {
		return value{l.floatOp(op, x[0], y[0]), l.floatOp(op, x[1], y[1])}
	}
	wide := l.resizeFloats(slices.Concat(x, y), ir.F64)
	if op == token.QUO {
		return l.resizeFloats(l.callSupport("DivideComplex", wide...), x[0].Type)
	}
	product := func(i, j int) *ir.Value { return l.floatOp(token.MUL, wide[i], wide[j]) }
	return l.resizeFloats(value{l.b.Op(ir.OpFSub, product(0, 2), product(1, 3)), l.b.Op(ir.OpFAdd, product(0, 3), product(1, 2))}, x[0].Type)
}

func (l *lowering) resizeFloats(x value, t ir.Type) (resized value) {
	for _, part := range x {
		if part.Type != t {
			part = l.b.Emit(ir.OpFToF, t, part)
		}
		resized = append(resized, part)
	}
	return resized
}

func (l *lowering) less(t types.Type, x, y value, orEqual bool) *ir.Value {
	switch {
	case is(t, types.IsString):
		return l.less(types.Typ[types.Int], l.callSupport("CompareStrings", slices.Concat(x, y)...), value{l.word(0)}, orEqual)
	case is(t, types.IsFloat):
		return l.b.Op(choose(orEqual, ir.OpFLe, ir.OpFLt), x[0], y[0])
	case isSigned(t):
		return l.b.Op(choose(orEqual, ir.OpLeS, ir.OpLtS), x[0], y[0])
	}
	return l.b.Op(choose(orEqual, ir.OpLeU, ir.OpLtU), x[0], y[0])
}

func (l *lowering) equalOperands(v *ssa.BinOp) *ir.Value {
	x, y := l.get(v.X), l.get(v.Y)
	if types.IsInterface(v.X.Type()) {
		return l.equalInterfaces(x, y, l.factsOf(v.X), l.factsOf(v.Y))
	}
	return l.equal(v.X.Type(), x, y)
}

func (l *lowering) equal(t types.Type, x, y value) *ir.Value {
	same := l.b.Bool(true)
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for i, f := range fieldsOf(u) {
			field := func(x value) value {
				if inMemory(t) {
					return l.readFixed(l.offset(x[0], offsetOf(u, i)), f.Type())
				}
				return l.partOf(x, u, i)
			}
			if f.Name() != "_" {
				same = l.b.Op(ir.OpAnd, same, l.equal(f.Type(), field(x), field(y)))
			}
		}
		return same
	case *types.Array:
		if inMemory(t) {
			return l.loop(l.word(0), l.word(u.Len()), value{same}, func(i *ir.Value, same value) value {
				element := func(x value) value { return l.readFixed(l.b.Index(x[0], i, sizeOf(u.Elem())), u.Elem()) }
				return value{l.b.Op(ir.OpAnd, same[0], l.equal(u.Elem(), element(x), element(y)))}
			})[0]
		}
		for n := len(l.shapeOf(u.Elem())); len(x) > 0; x, y = x[n:], y[n:] {
			same = l.b.Op(ir.OpAnd, same, l.equal(u.Elem(), x[:n], y[:n]))
		}
		return same
	case *types.Interface:
		l.refuse(&reason{message: "values that hold interfaces cannot be compared", advice: "Compare the fields one by one."})
		return same
	}
	switch {
	case is(t, types.IsString):
		return l.callSupport("EqualStrings", slices.Concat(x, y)...)[0]
	case is(t, types.IsComplex):
		return l.b.Op(ir.OpAnd, l.b.Op(ir.OpFEq, x[0], y[0]), l.b.Op(ir.OpFEq, x[1], y[1]))
	case is(t, types.IsFloat):
		return l.b.Op(ir.OpFEq, x[0], y[0])
	}
	return l.b.Op(ir.OpEq, x[0], y[0]) // a slice or a function is only ever compared with nil
}

func (l *lowering) convert(v *ssa.Convert) value {
	from, to, x := v.X.Type(), v.Type(), l.get(v.X)
	shape := l.shapeOf(to)
	switch {
	case is(from, types.IsString) && is(to, types.IsString):
		return x
	case is(to, types.IsString) && isA[*types.Slice](from) && sizeOf(elemOf(from)) == 1 && isOnlyCompared(v):
		return x[:2:2]
	case is(from, types.IsString) || is(to, types.IsString):
		return l.refuseValue(v, &reason{
			message: "converting " + typeName(from) + " to " + typeName(to) + " needs the heap",
			advice:  "Index the string, range over it, or copy it to a slice of an array.",
		})
	case is(from, types.IsInteger) && is(to, types.IsInteger):
		return value{l.b.Resize(x[0], shape[0], isSigned(from))}
	case is(from, types.IsInteger) && is(to, types.IsFloat):
		return value{l.b.Emit(choose(isSigned(from), ir.OpSToF, ir.OpUToF), shape[0], x[0])}
	case is(from, types.IsFloat) && is(to, types.IsInteger):
		return value{l.b.Emit(choose(isSigned(to), ir.OpFToS, ir.OpFToU), shape[0], x[0])}
	case is(from, types.IsFloat|types.IsComplex) && len(x) == len(shape) && x[0].Type == shape[0]:
		return l.round(x)
	case is(from, types.IsFloat|types.IsComplex) && len(x) == len(shape):
		return l.resizeFloats(x, shape[0])
	case slices.Equal(x.shape(), shape): // between pointers
		return x
	case isUnsafePointer(from) || isUnsafePointer(to):
		return value{l.b.Emit(ir.OpBitcast, shape[0], x[0])}
	case is(to, types.IsComplex): // a constant in a generic function
		if !x[0].Type.IsFloat() {
			x = value{l.b.Emit(choose(isSigned(from), ir.OpSToF, ir.OpUToF), shape[0], x[0])}
		}
		return append(l.resizeFloats(x, shape[0]), l.b.Const(shape[0], 0))
	}
	return l.refuseValue(v, whyUnsupported(v))
}

// isOnlyCompared reports whether string(bytes) is used by comparisons alone, before anything can write the bytes.
func isOnlyCompared(v *ssa.Convert) bool {
	left := len(*v.Referrers())
	instrs := v.Block().Instrs
	for _, next := range instrs[slices.Index(instrs, ssa.Instruction(v))+1:] {
		switch next := next.(type) {
		case *ssa.DebugRef, *ssa.Convert:
		case *ssa.BinOp:
			if next.Op == token.ADD {
				return false
			}
		default:
			return left == 0
		}
		if _, converts := next.(*ssa.Convert); !converts && slices.Contains(*v.Referrers(), next) {
			left--
		}
	}
	return false
}

// extreme returns the min or the max of two integers or floats.
func (e emitter) extreme(isMin bool, t types.Type, x, y *ir.Value) *ir.Value {
	switch {
	case is(t, types.IsFloat):
		return e.b.Op(choose(isMin, ir.OpFMin, ir.OpFMax), x, y)
	case isSigned(t):
		return e.b.Op(choose(isMin, ir.OpMinS, ir.OpMaxS), x, y)
	}
	return e.b.Op(choose(isMin, ir.OpMinU, ir.OpMaxU), x, y)
}
