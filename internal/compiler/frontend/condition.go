package frontend

import (
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

const maxConstantDepth = 16

// constantOf returns the value of a bool or an integer that type arguments and constants decide, or nil.
// The type checker has folded what is constant in Go; this adds what becomes so in an instance of a generic function.
func (p *Program) constantOf(v ssa.Value, depth int) constant.Value {
	if depth++; depth > maxConstantDepth || !is(v.Type(), types.IsBoolean|types.IsInteger) {
		return nil
	}
	switch v := v.(type) {
	case *ssa.Const:
		if is(v.Type(), types.IsInteger) {
			return constant.ToInt(v.Value)
		}
		return v.Value
	case *ssa.ChangeType:
		return p.constantOf(v.X, depth)
	case *ssa.Convert:
		return ifFits(p.constantOf(v.X, depth), v.Type())
	case *ssa.UnOp:
		if v.Op == token.NOT {
			if x := p.constantOf(v.X, depth); x != nil {
				return constant.UnaryOp(token.NOT, x, 0)
			}
		}
	case *ssa.BinOp:
		return foldBinary(v, p.constantOf(v.X, depth), func() constant.Value { return p.constantOf(v.Y, depth) })
	case *ssa.Extract:
		if assert, ok := v.Tuple.(*ssa.TypeAssert); ok && v.Index == 1 {
			if boxed, ok := assert.X.(*ssa.MakeInterface); ok {
				return constant.MakeBool(satisfies(boxed.X.Type(), assert.AssertedType))
			}
		}
	case *ssa.Call:
		return p.constantCall(v.Common(), depth)
	}
	return nil
}

func (p *Program) constantCall(call *ssa.CallCommon, depth int) constant.Value {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		switch builtin.Name() {
		case "Sizeof":
			return constant.MakeInt64(sizeOf(call.Args[0].Type()))
		case "Alignof":
			return constant.MakeInt64(alignOf(call.Args[0].Type()))
		}
	}
	fn := call.StaticCallee()
	if fn == nil {
		return nil
	}
	if qualifiedName(fn) == intrinsicPath+".OnDevice" {
		return constant.MakeBool(true)
	}
	if len(call.Args) == 0 && p.hasBody(fn) && len(fn.Blocks) == 1 {
		if ret, ok := fn.Blocks[0].Instrs[len(fn.Blocks[0].Instrs)-1].(*ssa.Return); ok && len(ret.Results) == 1 {
			return p.constantOf(ret.Results[0], depth+maxConstantDepth/4)
		}
	}
	return nil
}

func foldBinary(op *ssa.BinOp, x constant.Value, second func() constant.Value) constant.Value {
	if x == nil {
		return nil
	}
	y := second()
	if y == nil {
		return nil
	}
	switch op.Op {
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return constant.MakeBool(constant.Compare(x, op.Op, y))
	case token.ADD, token.SUB, token.MUL, token.AND, token.OR:
		return ifFits(constant.BinaryOp(x, op.Op, y), op.Type())
	case token.QUO, token.REM:
		if constant.Sign(y) == 0 {
			return nil
		} else if op.Op == token.REM {
			return constant.BinaryOp(x, token.REM, y)
		}
		return ifFits(constant.BinaryOp(x, token.QUO_ASSIGN, y), op.Type()) // the division of integers
	}
	return nil
}

// ifFits returns c if the integer type t holds it without wrapping, and otherwise nil.
func ifFits(c constant.Value, t types.Type) constant.Value {
	bits := int(8 * sizeOf(t))
	if isSigned(t) {
		bits--
	}
	if c == nil || constant.BitLen(c) > bits || constant.Sign(c) < 0 && !isSigned(t) {
		return nil
	}
	return c
}
