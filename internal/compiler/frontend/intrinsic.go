package frontend

import (
	"fmt"
	"go/constant"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// An intrinsic is a function that becomes instructions in place of its body.
type intrinsic struct {
	lower        func(c intrinsicCall) value
	writes       bool // through its first argument
	synchronizes bool // with other threads
}

// An intrinsicCall is a call that is being lowered.
type intrinsicCall struct {
	*lowering
	callee *ssa.Function
	instr  *ssa.Call
	args   value
}

// intrinsics has them by qualifiedName.
var intrinsics = map[string]*intrinsic{}

func findIntrinsic(fn *ssa.Function) *intrinsic { return intrinsics[qualifiedName(fn)] }

func define(name string, lower func(c intrinsicCall) value) *intrinsic {
	intrinsics[name] = &intrinsic{lower: lower}
	return intrinsics[name]
}

// instruction returns a lowering to op of all the arguments.
func instruction(op ir.Op) func(intrinsicCall) value {
	return func(c intrinsicCall) value { return value{c.b.Emit(op, c.resultType(), c.args...)} }
}

// statement is instruction, for an op without a result.
func statement(op ir.Op) func(intrinsicCall) value {
	return func(c intrinsicCall) value {
		c.b.Op(op, c.args...)
		return nil
	}
}

func (c intrinsicCall) resultType() ir.Type { return c.shapeOf(c.callee.Signature.Results())[0] }

// toInt widens a number that is not negative to a Go int.
func (c intrinsicCall) toInt(x *ir.Value) value { return value{c.b.Resize(x, ir.I64, false)} }

func init() {
	defineMath()
	defineBits()
	defineAtomics()
	defineAccesses()
	defineThreads()
	defineChecks()
}

func defineMath() {
	for name, op := range map[string]ir.Op{
		"math.Sqrt": ir.OpSqrt, "math.Floor": ir.OpFloor, "math.Ceil": ir.OpCeil, "math.Trunc": ir.OpFTrunc,
		"math.RoundToEven": ir.OpRoundEven, "math.Abs": ir.OpFAbs, "math.FMA": ir.OpFMA,
		"math.Float32bits": ir.OpBitcast, "math.Float32frombits": ir.OpBitcast, "math.Float64bits": ir.OpBitcast, "math.Float64frombits": ir.OpBitcast,
		intrinsicPath + ".Sqrt": ir.OpSqrt, intrinsicPath + ".Rsqrt": ir.OpRsqrtApprox, intrinsicPath + ".Exp2": ir.OpExp2Approx,
		intrinsicPath + ".FMA": ir.OpFMA, intrinsicPath + ".MaxNumber": ir.OpFMaxNum, intrinsicPath + ".Float16ToFloat32": ir.OpFromHalf,
		intrinsicPath + ".Float32ToFloat16": ir.OpToHalf, intrinsicPath + ".Float32ToBFloat16": ir.OpToBFloat,
	} {
		define(name, instruction(op))
	}
}

func defineBits() {
	define(intrinsicPath+".Permute", func(c intrinsicCall) value {
		return value{c.b.Op(ir.OpPermute, c.args[0], c.args[1], c.b.Op(ir.OpAnd, c.args[2], c.int32(0x7777)))}
	})
	for _, width := range []string{"", "8", "16", "32", "64"} {
		// These work on at least 32 bits; extra is how many that adds.
		counting := func(name string, lower func(c intrinsicCall, x *ir.Value, extra int64) *ir.Value) {
			define("math/bits."+name+width, func(c intrinsicCall) value {
				x := c.b.Resize(c.args[0], max(c.args[0].Type, ir.I32), false)
				return value{c.b.Resize(lower(c, x, x.Type.Bits()-c.args[0].Type.Bits()), c.resultType(), false)}
			})
		}
		counting("OnesCount", func(c intrinsicCall, x *ir.Value, _ int64) *ir.Value { return c.b.Op(ir.OpPopCount, x) })
		counting("LeadingZeros", func(c intrinsicCall, x *ir.Value, extra int64) *ir.Value {
			return c.b.Op(ir.OpSub, c.b.Op(ir.OpLeadingZeros, x), c.int32(extra))
		})
		counting("Len", func(c intrinsicCall, x *ir.Value, _ int64) *ir.Value {
			return c.b.Op(ir.OpSub, c.int32(x.Type.Bits()), c.b.Op(ir.OpLeadingZeros, x))
		})
		counting("TrailingZeros", func(c intrinsicCall, x *ir.Value, extra int64) *ir.Value {
			if extra > 0 {
				x = c.b.Op(ir.OpOr, x, c.int32(1<<(32-extra)))
			}
			return c.b.Op(ir.OpLeadingZeros, c.b.Op(ir.OpReverseBits, x))
		})
		counting("Reverse", func(c intrinsicCall, x *ir.Value, extra int64) *ir.Value {
			return c.b.Op(ir.OpShrU, c.b.Op(ir.OpReverseBits, x), c.int32(extra))
		})
	}
	for _, width := range []string{"", "32", "64"} {
		for name, op := range map[string]ir.Op{"Add": ir.OpAddCarry, "Sub": ir.OpSubBorrow} {
			define("math/bits."+name+width, func(c intrinsicCall) value {
				result, carry := c.b.Carry(op, c.args[0], c.args[1], c.args[2])
				return value{result, carry}
			})
		}
		define("math/bits.Mul"+width, func(c intrinsicCall) value {
			return value{c.b.Op(ir.OpMulHiU, c.args...), c.b.Op(ir.OpMul, c.args...)}
		})
		define("math/bits.RotateLeft"+width, func(c intrinsicCall) value {
			return value{c.b.Op(ir.OpRotl, c.args[0], c.b.Resize(c.args[1], ir.I32, true))}
		})
		define("math/bits.ReverseBytes"+width, func(c intrinsicCall) value {
			return value{c.byWords(c.args[0], true, func(x *ir.Value) *ir.Value { return c.b.Op(ir.OpPermute, x, c.int32(0), c.int32(0x0123)) })}
		})
	}
}

// byWords applies f to each 32 bits of the scalar x, and if swap is set exchanges the halves of one of 64 bits.
func (e emitter) byWords(x *ir.Value, swap bool, f func(*ir.Value) *ir.Value) *ir.Value {
	switch t := x.Type; {
	case t == ir.Bool:
		return e.b.Op(ir.OpNe, f(e.b.Emit(ir.OpZeroExt, ir.I32, x)), e.int32(0))
	case !t.IsInt():
		return e.b.Emit(ir.OpBitcast, t, e.byWords(e.b.Emit(ir.OpBitcast, ir.Int(t.Size()), x), swap, f))
	case t != ir.I64:
		return e.b.Resize(f(e.b.Resize(x, ir.I32, false)), t, false)
	}
	half := func(x *ir.Value) *ir.Value { return e.b.Resize(f(e.b.Resize(x, ir.I32, false)), ir.I64, false) }
	low, high := half(x), half(e.b.Op(ir.OpShrU, x, e.int32(32)))
	if swap {
		low, high = high, low
	}
	return e.b.Op(ir.OpOr, low, e.b.Op(ir.OpShl, high, e.int32(32)))
}

func defineAtomics() {
	atomic := func(name string, op ir.Op, lower func(c intrinsicCall) value) {
		define(name, func(c intrinsicCall) value {
			c.check(c.b.Op(ir.OpNonNil, c.args[0]), "nil check", nilDereference)
			return lower(c)
		}).writes = op != ir.OpAtomicLoad
	}
	for name, op := range map[string]ir.Op{
		"Load": ir.OpAtomicLoad, "Store": ir.OpAtomicStore, "Swap": ir.OpAtomicSwap, "CompareAndSwap": ir.OpAtomicCAS,
		"Add": ir.OpAtomicAdd, "And": ir.OpAtomicAnd, "Or": ir.OpAtomicOr,
	} {
		for _, typ := range []string{"Int32", "Int64", "Uint32", "Uint64", "Uintptr"} {
			atomic("sync/atomic."+name+typ, op, func(c intrinsicCall) value { return c.sequentiallyConsistent(op) })
		}
	}
	for name, ops := range map[string][2]ir.Op{ // unsigned, signed
		"Add": {ir.OpAtomicAdd, ir.OpAtomicAdd}, "And": {ir.OpAtomicAnd}, "Or": {ir.OpAtomicOr}, "Xor": {ir.OpAtomicXor}, "CAS": {ir.OpAtomicCAS},
		"Min": {ir.OpAtomicMinU, ir.OpAtomicMinS}, "Max": {ir.OpAtomicMaxU, ir.OpAtomicMaxS},
	} {
		atomic(intrinsicPath+".Atomic"+name, ops[0], func(c intrinsicCall) value {
			return instruction(choose(isSigned(c.instr.Type()), ops[1], ops[0]))(c)
		})
	}
}

// sequentiallyConsistent emits a function of sync/atomic.
func (c intrinsicCall) sequentiallyConsistent(op ir.Op) value {
	c.b.Op(ir.OpFence)
	defer c.b.Op(ir.OpFence)
	switch op {
	case ir.OpAtomicStore:
		c.b.Op(op, c.args...)
		return nil
	case ir.OpAtomicAdd:
		return value{c.b.Op(ir.OpAdd, c.b.Op(op, c.args...), c.args[1])}
	case ir.OpAtomicCAS:
		return value{c.b.Op(ir.OpEq, c.b.Op(op, c.args...), c.args[1])}
	}
	return instruction(op)(c)
}

// defineThreads defines the functions whose first argument is a thread, which is not looked at.
func defineThreads() {
	define(intrinsicPath+".OnDevice", func(c intrinsicCall) value { return value{c.b.Bool(true)} })
	define(intrinsicPath+".Lane", func(c intrinsicCall) value { return c.toInt(c.b.Op(ir.OpLane)) })
	for name, op := range map[string]ir.Op{"ThreadIndex": ir.OpThreadIdx, "BlockIndex": ir.OpBlockIdx, "BlockDim": ir.OpBlockDim, "GridDim": ir.OpGridDim} {
		define(intrinsicPath+"."+name, func(c intrinsicCall) value { return c.toInt(c.b.Axis(op, int(c.args[1].Aux))) })
	}
	meeting := func(name string, lower func(c intrinsicCall) value) {
		define(intrinsicPath+"."+name, lower).synchronizes = true
	}
	for name, op := range map[string]ir.Op{"Sync": ir.OpBarrier, "SyncWarp": ir.OpSyncWarp, "Yield": ir.OpYield} {
		meeting(name, func(c intrinsicCall) value {
			c.b.Op(op)
			return nil
		})
	}
	meeting("SyncCount", func(c intrinsicCall) value { return c.toInt(c.b.Op(ir.OpBarrierCount)) })
	meeting("Ballot", func(c intrinsicCall) value { return value{c.b.Op(ir.OpBallot, c.args[1])} })
	for name, way := range map[string]struct {
		mode   int64
		source ir.Op // of the thread's lane and the operand
	}{
		"Shuffle": {ir.ShuffleIndex, ir.OpInvalid}, "ShuffleUp": {ir.ShuffleUp, ir.OpSub},
		"ShuffleDown": {ir.ShuffleDown, ir.OpAdd}, "ShuffleXor": {ir.ShuffleXor, ir.OpXor},
	} {
		meeting(name, func(c intrinsicCall) value {
			return c.exchange(func(x value, lane *ir.Value) value {
				if way.source != ir.OpInvalid {
					lane = c.b.Op(way.source, c.b.Op(ir.OpLane), lane)
				}
				return c.shuffle(x, lane)
			})
		})
		meeting("Raw"+name, func(c intrinsicCall) value {
			return c.exchange(func(x value, operand *ir.Value) value { return c.rawShuffle(x, way.mode, operand) })
		})
	}
}

// exchange lowers a shuffle. send gets the value's scalars, and five bits of the last argument.
func (c intrinsicCall) exchange(send func(x value, operand *ir.Value) value) value {
	t, last := c.instr.Type(), len(c.args)-1
	if HasPointers(t) || CountScalars(t) > MaxScalars {
		return c.refuseValue(c.instr, &reason{
			message: "a " + typeName(t) + " cannot be sent to another thread",
			advice:  fmt.Sprintf("Shuffle values without pointers, of at most %d numbers.", MaxScalars),
		})
	}
	operand := c.b.Op(ir.OpAnd, c.b.Resize(c.args[last], ir.I32, false), c.int32(warpSize-1))
	return c.fromScalars(send(c.toScalars(c.args[1:last], t), operand), t)
}

const warpSize = 32

// shuffle returns the scalars x of another lane, or the thread's own if that lane has ended or is outside the warp.
func (e emitter) shuffle(x value, lane *ir.Value) value {
	bit := e.b.Op(ir.OpAnd, e.b.Op(ir.OpBallot, e.b.Bool(true)), e.b.Op(ir.OpShl, e.int32(1), lane)) // a shift out of range gives 0
	return e.rawShuffle(x, ir.ShuffleIndex, e.b.Op(ir.OpSelect, e.b.Op(ir.OpNe, bit, e.int32(0)), lane, e.b.Op(ir.OpLane)))
}

func (e emitter) rawShuffle(x value, mode int64, operand *ir.Value) (other value) {
	for _, part := range x {
		other = append(other, e.byWords(part, false, func(word *ir.Value) *ir.Value {
			v := e.b.Op(ir.OpShuffle, word, operand)
			v.Aux = mode
			return v
		}))
	}
	return other
}

func defineChecks() {
	format := func(c intrinsicCall, arg int) string {
		return constant.StringVal(c.instr.Call.Args[arg].(*ssa.Const).Value)
	}
	define(intrinsicPath+".Assume", statement(ir.OpAssume))
	define(intrinsicPath+".KeepRolled", statement(ir.OpKeepRolled))
	define(intrinsicPath+".CheckIndex", func(c intrinsicCall) value {
		c.boundsCheck(c.b.Op(ir.OpLtU, c.args[0], c.args[1]), message{format: format(c, 2), operands: c.args[:2]})
		return nil
	})
	define(intrinsicPath+".Check", func(c intrinsicCall) value {
		text, first := format(c, 1), 1+len(c.shapeOf(types.Typ[types.String]))
		c.boundsCheck(c.args[0], message{format: text, operands: c.args[first : first+strings.Count(text, "%d")]})
		return nil
	})
}
