package ir

import (
	"math"
	"slices"
)

// Builder appends instructions to Block, before its terminator if it has one.
type Builder struct {
	Func  *Func
	Block *Block
	Pos   *Pos // given to each new instruction
}

// NewBuilder returns a builder at f's entry.
func NewBuilder(f *Func) *Builder { return &Builder{Func: f, Block: f.Entry(), Pos: f.Pos} }

// Emit appends an instruction whose result has type t.
func (b *Builder) Emit(op Op, t Type, args ...*Value) *Value {
	return b.Append(b.Func.NewValue(op, t, slices.Clone(args)...))
}

// Append puts v in the block.
func (b *Builder) Append(v *Value) *Value {
	v.Block = b.Block
	if v.Pos == nil {
		v.Pos = b.Pos
	}
	at := len(b.Block.Values)
	if v.Op == OpPhi {
		at = len(b.Block.Phis())
	} else if at > 0 && b.Block.Terminator().Op.IsTerminator() {
		at--
	}
	b.Block.Values = slices.Insert(b.Block.Values, at, v)
	return v
}

// Op appends an instruction whose type follows from its operands: arithmetic,
// a comparison, a select, an atomic other than a load, a barrier and so on.
func (b *Builder) Op(op Op, args ...*Value) *Value {
	return b.Emit(op, ResultType(op, args), args...)
}

// ResultType returns the type that op gives for these operands.
// It panics if they do not decide it, as for a conversion or a load.
func ResultType(op Op, args []*Value) Type {
	t, ok := resultType(op, args)
	if !ok {
		panic("ir: the operands of " + op.String() + " do not give its type")
	}
	return t
}

func resultType(op Op, args []*Value) (Type, bool) {
	sig := ops[op].signature
	if t, ok := fixedType(sig[0]); ok {
		return t, true
	}
	for i, a := range args {
		if i+1 < len(sig) && sig[i+1] == sig[0] && sig[0] >= 'a' {
			return a.Type, true
		}
	}
	return Void, false
}

func fixedType(letter byte) (Type, bool) {
	switch letter {
	case '-':
		return Void, true
	case 'b':
		return Bool, true
	case '2':
		return I16, true
	case '4':
		return I32, true
	case '8':
		return I64, true
	case 's':
		return F32, true
	case 'p':
		return Ptr, true
	}
	return Void, false
}

// Const returns the constant of type t with these bits.
func (b *Builder) Const(t Type, bits int64) *Value { return b.Func.Const(t, bits) }

// Bool returns a Bool constant.
func (b *Builder) Bool(x bool) *Value {
	if x {
		return b.Const(Bool, 1)
	}
	return b.Const(Bool, 0)
}

// Float returns an F32 or F64 constant.
func (b *Builder) Float(t Type, x float64) *Value {
	if t == F32 {
		return b.Const(t, int64(math.Float32bits(float32(x))))
	}
	return b.Const(t, int64(math.Float64bits(x)))
}

// Param returns the scalar parameter i.
func (b *Builder) Param(i int) *Value { return b.ParamField(i, 0, b.Func.Params[i].Type) }

// ParamField returns the scalar at an offset in a kernel's parameter i, a block of bytes.
func (b *Builder) ParamField(i int, offset int64, t Type) *Value {
	v := b.Emit(OpParam, t)
	v.Aux, v.Off = int64(i), offset
	return v
}

// Axis returns OpThreadIdx, OpBlockIdx, OpBlockDim or OpGridDim along an axis, an I32.
func (b *Builder) Axis(op Op, axis int) *Value {
	v := b.Emit(op, I32)
	v.Aux = int64(axis)
	return v
}

// Phi adds a phi to the start of the block. [Value.AddIncoming] completes it.
func (b *Builder) Phi(t Type) *Value { return b.Emit(OpPhi, t) }

// Resize converts the integer x, which is signed or not, to the integer type t.
func (b *Builder) Resize(x *Value, t Type, signed bool) *Value {
	switch {
	case x.Type == t:
		return x
	case x.Type > t:
		return b.Emit(OpTrunc, t, x)
	case signed:
		return b.Emit(OpSignExt, t, x)
	}
	return b.Emit(OpZeroExt, t, x)
}

// Shift appends OpShl, OpShrS or OpShrU by an unsigned count of any integer type.
func (b *Builder) Shift(op Op, x, count *Value) *Value {
	if count.Type == I64 {
		count = b.Op(OpMinU, count, b.Const(I64, 64))
	}
	return b.Op(op, x, b.Resize(count, I32, false))
}

// Results returns the results of v, which has several.
func (b *Builder) Results(v *Value, types ...Type) []*Value {
	results := make([]*Value, len(types))
	for i, t := range types {
		results[i] = b.Emit(OpResult, t, v)
		results[i].Aux = int64(i)
	}
	return results
}

// Carry appends OpAddCarry or OpSubBorrow.
func (b *Builder) Carry(op Op, x, y, carry *Value) (result, carryOut *Value) {
	r := b.Results(b.Op(op, x, y, carry), x.Type, x.Type)
	return r[0], r[1]
}

// Alloca returns the address of new memory of the thread's own; see [OpAlloca].
func (b *Builder) Alloca(size, align int64) *Value {
	v := b.Emit(OpAlloca, Ptr)
	v.Aux, v.Off = size, align
	return v
}

// Offset returns p plus a constant number of bytes.
func (b *Builder) Offset(p *Value, bytes int64) *Value {
	return b.Op(OpAddPtr, p, b.Const(I64, bytes))
}

// Index returns the address of element i, an I64, of elements of size bytes at p.
func (b *Builder) Index(p, i *Value, size int64) *Value {
	return b.Op(OpAddPtr, p, b.Op(OpMul, i, b.Const(I64, size)))
}

// Load reads a t at p.
func (b *Builder) Load(t Type, p *Value) *Value { return b.Emit(OpLoad, t, p) }

// Store writes x at p.
func (b *Builder) Store(p, x *Value) { b.Op(OpStore, p, x) }

// Zero clears an I64 number of bytes at p. Both are multiples of align.
func (b *Builder) Zero(p, bytes *Value, align int64) { b.Op(OpZero, p, bytes).Aux = align }

// Move copies an I64 number of bytes, as Go's copy does. All three are multiples of align.
func (b *Builder) Move(dst, src, bytes *Value, align int64) {
	b.Op(OpMove, dst, src, bytes).Aux = align
}

// Shuffle returns the I32 x of the lane with the I32 number lane&31, or the
// thread's own x if that lane has ended or does not exist.
func (b *Builder) Shuffle(x, lane *Value) *Value {
	lane = b.Op(OpAnd, lane, b.Const(I32, 31))
	bit := b.Op(OpAnd, b.Op(OpBallot, b.Bool(true)), b.Op(OpShl, b.Const(I32, 1), lane))
	return b.Op(OpShuffle, x, b.Op(OpSelect, b.Op(OpNe, bit, b.Const(I32, 0)), lane, b.Op(OpLane)))
}

// Check panics unless ok. kind is "bounds check", "nil check" or the like, for
// reports. operands are I64s for the message; nil stands for 0. See [OpCheck].
// Write a bounds check as OpLtU or OpLeU of the index and the length.
func (b *Builder) Check(ok *Value, kind string, site int64, operands ...*Value) {
	v := b.Op(OpCheck, append([]*Value{ok}, operands...)...)
	v.Aux, v.Text = site, kind
	for i, a := range v.Args {
		if a == nil {
			v.Args[i] = b.Const(I64, 0)
		}
	}
}

// Panic ends the block with a check that always fails.
func (b *Builder) Panic(site int64, operands ...*Value) {
	b.Check(b.Bool(false), "panic", site, operands...)
	b.Op(OpUnreachable)
}

// Extent promises that the kernel's parameter p points to count elements of size bytes.
func (b *Builder) Extent(p, count *Value, size int64) { b.Op(OpExtent, p, count).Aux = size }

// Print appends a printf.
func (b *Builder) Print(format string, args ...*Value) { b.Op(OpPrint, args...).Text = format }

// Call calls callee, whose Results must be set, and returns its results.
func (b *Builder) Call(callee *Func, args ...*Value) []*Value {
	v := b.Op(OpCall, args...)
	v.Callee = callee
	return b.Results(v, callee.Results...)
}

// For calls body for each index below the counts that args start with; see [OpFor].
func (b *Builder) For(body *Func, args ...*Value) []*Value {
	v := b.Op(OpFor, args...)
	v.Callee = body
	return b.Results(v, body.Results...)
}

// Jump ends the block.
func (b *Builder) Jump(to *Block) { b.Op(OpJump).Blocks = []*Block{to} }

// If ends the block.
func (b *Builder) If(cond *Value, then, otherwise *Block) {
	if then == otherwise {
		b.Jump(then)
		return
	}
	b.Op(OpIf, cond).Blocks = []*Block{then, otherwise}
}

// Return ends the block.
func (b *Builder) Return(results ...*Value) { b.Op(OpReturn, results...) }
