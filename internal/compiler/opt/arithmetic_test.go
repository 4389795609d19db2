package opt

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// These properties take "const" as the meaning of each operation. Package codegen's tests hold that to Go's.

var integerTypes = []ir.Type{ir.I8, ir.I16, ir.I32, ir.I64}

// number draws a t that is often small or near a power of two.
func number(t *rapid.T, typ ir.Type) int64 {
	near := int64(1)<<rapid.IntRange(0, 64).Draw(t, "log") + rapid.Int64Range(-3, 3).Draw(t, "offset")
	return typ.Wrap(rapid.SampledFrom([]int64{near, -near, near % 70, rapid.Int64().Draw(t, "any")}).Draw(t, "number"))
}

// around draws an interval that holds x.
func around(t *rapid.T, typ ir.Type, x int64) interval {
	r := exactly(typ, x)
	for range 2 {
		r = r.join(exactly(typ, typ.Wrap(x+number(t, typ))))
	}
	return r.tightened(typ)
}

func TestIntervalsHoldEveryResult(t *testing.T) {
	f := ir.NewFunc("f", nil, nil)
	for op := ir.OpAdd; op <= ir.OpMaxU; op++ {
		rapid.Check(t, func(t *rapid.T) {
			for range 20 {
				typ := rapid.SampledFrom(integerTypes).Draw(t, "type")
				x, y := f.Const(typ, number(t, typ)), f.Const(typ, number(t, typ))
				if ir.OpShl <= op && op <= ir.OpRotl {
					y = f.Const(ir.I32, y.Aux)
				}
				args, got := []*ir.Value{x, y}, rangeOfBinary(op, typ, around(t, typ, x.Aux), around(t, y.Type, y.Aux))
				if op == ir.OpNeg || op == ir.OpNot {
					args, got = args[:1], rangeOfUnary(f.NewValue(op, typ, x), around(t, typ, x.Aux))
				}
				if result := evaluate(f, op, typ, args); result != nil {
					require.Equal(t, got, got.join(exactly(typ, result.Aux)), "%v %v %v", op, x, y)
				}
			}
		})
	}
}

// interpret returns the results of a function of one block, for constant arguments.
func interpret(f *ir.Func, args []int64) (results []int64) {
	f = copyProgram(f)
	rewrite(f, func(_ *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.OpParam {
			return f.Const(v.Type, args[v.Aux])
		}
		return constantOf(f, v)
	})
	for _, v := range f.Entry().Terminator().Args {
		if !v.IsConst() {
			return nil // it divides by zero
		}
		results = append(results, v.Aux)
	}
	return results
}

func TestDivisionByConstants(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			typ := rapid.SampledFrom(integerTypes[2:]).Draw(t, "type")
			d, mask := number(t, typ), typ.Wrap(int64(uint64(math.MaxUint64)>>rapid.IntRange(0, 40).Draw(t, "unused bits")))
			if d == 0 {
				continue
			}
			b := ir.NewBuilder(ir.NewFunc("f", []ir.Type{typ}, []ir.Type{typ, typ, typ, typ}))
			x := withConst(b, ir.OpAnd, b.Param(0), mask)
			b.Return(withConst(b, ir.OpDivS, x, d), withConst(b, ir.OpRemS, x, d), withConst(b, ir.OpDivU, x, d), withConst(b, ir.OpRemU, x, d))
			b.Func.Tidy()
			require.Equal(t, d != 1 && d != -1, expandDivisions(b.Func))
			b.Func.Tidy()
			ud := uint64(d) & typ.Mask()
			lastMultiple := int64(uint64(mask) & typ.Mask() / ud * ud)
			for _, n := range []int64{number(t, typ), mask, lastMultiple, lastMultiple - 1, math.MinInt64 >> (64 - typ.Bits())} {
				n = typ.Wrap(n & mask)
				un := uint64(n) & typ.Mask()
				require.Equal(t, []int64{typ.Wrap(n / d), n % d, typ.Wrap(int64(un / ud)), typ.Wrap(int64(un % ud))}, interpret(b.Func, []int64{n}), "%d / %d", n, d)
			}
		}
	})
}

// randomExpressions returns a function of three I64s whose operations are those that the passes have rules for.
func randomExpressions(t *rapid.T) *ir.Func {
	b := ir.NewBuilder(ir.NewFunc("f", []ir.Type{ir.I64, ir.I64, ir.I64}, nil))
	values := []*ir.Value{b.Param(0), b.Param(1), b.Param(2)}
	pick := func(typ ir.Type) *ir.Value {
		if i := len(values) - rapid.IntRange(0, min(len(values), 6)).Draw(t, "operand"); i < len(values) {
			return b.Resize(values[i], typ, rapid.Bool().Draw(t, "signed"))
		}
		return b.Const(typ, number(t, typ))
	}
	for range 24 {
		typ := rapid.SampledFrom([]ir.Type{ir.I64, ir.I64, ir.I64, ir.I32, ir.I32, ir.I16, ir.I8}).Draw(t, "type")
		x, y := pick(typ), pick(typ)
		switch op := ir.Op(rapid.IntRange(int(ir.OpAdd), int(ir.OpMaxU)+6).Draw(t, "op")); {
		case op > ir.OpMaxU:
			cond := b.Op(op-ir.OpMaxU-1+ir.OpEq, x, y)
			values = append(values, b.Op(ir.OpSelect, cond, rapid.SampledFrom([]*ir.Value{x, y, b.Op(ir.OpSub, y, x), pick(typ)}).Draw(t, "arm"), y))
		case op == ir.OpNeg || op == ir.OpNot:
			values = append(values, b.Op(op, x))
		case ir.OpShl <= op && op <= ir.OpShrU:
			values = append(values, b.Shift(op, x, y))
		case op == ir.OpRotl || op == ir.OpMulHiS || op == ir.OpMulHiU:
			values = append(values, b.Op(ir.OpAdd, x, b.Const(typ, number(t, typ))))
		case isDivision(op):
			values = append(values, b.Op(op, x, withConst(b, ir.OpMaxU, y, 1)))
		default:
			values = append(values, b.Op(op, x, y))
		}
	}
	for _, v := range values {
		b.Func.Results = append(b.Func.Results, v.Type)
	}
	b.Return(values...)
	return b.Func
}

func TestPassesKeepArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := randomExpressions(t)
		res, err := Run(f, Options{Verify: true, Disable: []string{"shortdiv"}})
		require.NoError(t, err)
		for range 20 {
			args := []int64{number(t, ir.I64), number(t, ir.I64), number(t, ir.I64)}
			require.Equal(t, interpret(f, args), interpret(res.Kernel, args), "%d\n%v\n%v", args, f, res.Kernel)
		}
	})
}
