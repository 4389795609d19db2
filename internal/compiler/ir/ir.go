// Package ir is the intermediate representation of the Go-to-PTX compiler:
// functions in SSA form over scalars, with explicit memory.
//
// There are no aggregates. The front end passes a struct as its scalars, or
// keeps it in memory from [Builder.Alloca]. A bounds check is one instruction,
// [OpCheck], and not a branch, so blocks stay large. No operation has undefined
// behaviour on overflow, so any pure one may be moved anywhere that its
// operands reach. op.go defines each operation.
package ir

import (
	"fmt"
	"math"
	"slices"
)

// Type is the type of a value. Integers have no sign; operations do.
type Type uint8

// The types. In memory a Bool is a byte that is 0 or 1, and a Ptr is 8 bytes.
const (
	Void Type = iota // no value, or several, which OpResult selects
	Bool
	I8
	I16
	I32
	I64
	F32
	F64
	Ptr
)

var typeNames = [...]string{"void", "bool", "i8", "i16", "i32", "i64", "f32", "f64", "ptr"}

func (t Type) String() string { return typeNames[t] }

// Size returns the bytes that t takes in memory.
func (t Type) Size() int64 { return [...]int64{0, 1, 1, 2, 4, 8, 4, 8, 8}[t] }

// Bits returns the bits that t takes in memory.
func (t Type) Bits() int64 { return 8 * t.Size() }

// IsInt reports whether t is one of I8 to I64.
func (t Type) IsInt() bool { return I8 <= t && t <= I64 }

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t == F32 || t == F64 }

// Mask returns the number that has all the bits of t set.
func (t Type) Mask() uint64 { return math.MaxUint64 >> (64 - t.Bits()) }

// Wrap cuts x to the bits of t and extends its sign. A Bool becomes 0 or 1.
func (t Type) Wrap(x int64) int64 {
	if t == Bool {
		return x & 1
	}
	return x << (64 - t.Bits()) >> (64 - t.Bits())
}

// Int returns the integer type of 1, 2, 4 or 8 bytes.
func Int(size int64) Type { return [...]Type{1: I8, 2: I16, 4: I32, 8: I64}[size] }

// Space is an address space.
type Space uint8

// The address spaces. Every pointer is Generic until package opt finds better.
const (
	Generic Space = iota
	GlobalSpace
	SharedSpace
	LocalSpace
	ConstSpace
)

func (s Space) String() string {
	return [...]string{"generic", "global", "shared", "local", "const"}[s]
}

// Pos is a line of Go source. It is never changed once made.
type Pos struct {
	File   string // written into the PTX as it is
	Line   int
	Func   string // the Go function that holds the line
	Caller *Pos   // the call that it was inlined at; the inliner sets this
}

func (p *Pos) String() string {
	if p == nil {
		return "?"
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// VariableAlign is what every Global is aligned to at least, so that adjacent accesses can be joined.
const VariableAlign = 16

// Global is read-only data, or a variable in shared memory.
type Global struct {
	Name        string // for reading only: it need not be unique or an identifier
	Size, Align int64  // a Shared one of Size -1 is the launch's dynamic shared memory
	Shared      bool   // starts undefined
	Data        []byte // of read-only data: Size bytes
	Pointers    []Reloc
}

// Reloc says that the 8 bytes at Offset hold the address of Target plus Addend.
type Reloc struct {
	Offset int64
	Target *Global
	Addend int64
}

// Param is a parameter. A kernel's may also be a block of bytes, of Type Void,
// which [Builder.ParamField] reads.
type Param struct {
	Type        Type
	Size, Align int64 // of a block of bytes
	Space       Space // of a device function's pointer
}

// Func is a kernel or a device function. A kernel, with all that it reaches,
// is the unit of compilation; there is no module.
type Func struct {
	Name    string // a kernel's must be a PTX identifier; others are for reading only
	Params  []Param
	Results []Type
	Blocks  []*Block // the first is the entry, which nothing jumps to
	Pos     *Pos

	Kernel    bool
	BlockDim  [3]int // of a kernel whose every launch has this block; else zeros
	MaxBlock  int    // of a kernel: the most threads in a block; or 0
	MinBlocks int    // of a kernel: registers are limited so that this many blocks fit a multiprocessor; or 0
	Inline    bool   // must be inlined, whatever its size
	// Indices is how many leading I64 parameters, at most 3, are the indices of
	// a `for` kernel. A panic here or in a callee reports them. Package opt
	// sets a kernel's to that of the function that it loops over.
	Indices int

	values, blocks int
	constants      map[constant]*Value
}

type constant struct {
	typ    Type
	bits   int64
	global *Global
}

// Block is a basic block: phis, then other instructions, then a terminator.
type Block struct {
	ID     int
	Func   *Func
	Values []*Value
	Preds  []*Block // as of the last call of Func.Tidy

	Recheck bool // repeats checks whose joint test has failed

	// Of a loop's header, for package opt.
	Cold     bool // a faster copy of the loop does most of the work
	Rolled   bool // is not worth unrolling or versioning, or has been already
	Unrolled bool // has several iterations, or several indices, side by side
	NoWrap   bool // its counter never wraps; set after all copying
	Parallel bool // is over the one index of a `for` kernel
}

// Value is an instruction and its result, or a constant.
type Value struct {
	ID    int
	Op    Op
	Type  Type
	Space Space // of a pointer
	Args  []*Value
	// Blocks are a terminator's targets, or where each of a phi's Args comes from.
	Blocks   []*Block
	Aux, Off int64 // see the operation
	Callee   *Func
	Global   *Global
	Text     string
	Block    *Block // nil for OpConst and OpGlobal, which are in no block
	Pos      *Pos
}

// NewFunc returns a function with an empty entry block.
func NewFunc(name string, params, results []Type) *Func {
	f := &Func{Name: name, Results: results}
	for _, t := range params {
		f.Params = append(f.Params, Param{Type: t})
	}
	f.NewBlock()
	return f
}

// Entry returns the first block.
func (f *Func) Entry() *Block { return f.Blocks[0] }

// NewBlock adds an empty block.
func (f *Func) NewBlock() *Block {
	b := &Block{ID: f.blocks, Func: f}
	f.blocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue returns an instruction that is in no block yet.
func (f *Func) NewValue(op Op, t Type, args ...*Value) *Value {
	f.values++
	return &Value{ID: f.values - 1, Op: op, Type: t, Args: args}
}

// NumValues returns a number above every value's ID.
func (f *Func) NumValues() int { return f.values }

// NumBlocks returns a number above every block's ID.
func (f *Func) NumBlocks() int { return f.blocks }

// Const returns the constant with these bits. Equal constants are one *Value.
func (f *Func) Const(t Type, bits int64) *Value {
	return f.intern(OpConst, constant{typ: t, bits: t.Wrap(bits)})
}

// GlobalAddr returns the address of g.
func (f *Func) GlobalAddr(g *Global) *Value { return f.intern(OpGlobal, constant{typ: Ptr, global: g}) }

func (f *Func) intern(op Op, c constant) *Value {
	v := f.constants[c]
	if v == nil {
		v = f.NewValue(op, c.typ)
		v.Aux, v.Global = c.bits, c.global
		if f.constants == nil {
			f.constants = map[constant]*Value{}
		}
		f.constants[c] = v
	}
	return v
}

// Terminator returns the last instruction.
func (b *Block) Terminator() *Value { return b.Values[len(b.Values)-1] }

// Succs returns the blocks that b may jump to.
func (b *Block) Succs() []*Block { return b.Terminator().Blocks }

// Phis returns the leading instructions that are phis.
func (b *Block) Phis() []*Value {
	n := 0
	for n < len(b.Values) && b.Values[n].Op == OpPhi {
		n++
	}
	return b.Values[:n:n]
}

func (b *Block) String() string { return fmt.Sprintf("b%d", b.ID) }

// AddIncoming gives a phi its value for the edge from the block from.
func (v *Value) AddIncoming(from *Block, x *Value) {
	v.Blocks = append(v.Blocks, from)
	v.Args = append(v.Args, x)
}

// Incoming returns a phi's value for the edge from the block from.
func (v *Value) Incoming(from *Block) *Value { return v.Args[slices.Index(v.Blocks, from)] }

// IsConst reports whether v is a constant. Its bits are v.Aux, with the sign extended.
func (v *Value) IsConst() bool { return v.Op == OpConst }

// Is reports whether v is the constant c.
func (v *Value) Is(c int64) bool { return v.Op == OpConst && v.Aux == v.Type.Wrap(c) }

// Uint returns a constant's bits without a sign.
func (v *Value) Uint() uint64 { return uint64(v.Aux) & v.Type.Mask() }

// Float returns the value of an F32 or F64 constant.
func (v *Value) Float() float64 {
	if v.Type == F32 {
		return float64(math.Float32frombits(uint32(v.Aux)))
	}
	return math.Float64frombits(uint64(v.Aux))
}

// ReplaceWith makes v stand for x. [Func.Tidy] then rewrites v's uses and drops it.
func (v *Value) ReplaceWith(x *Value) {
	*v = Value{ID: v.ID, Op: OpAlias, Type: v.Type, Args: []*Value{x}, Block: v.Block, Pos: v.Pos}
}

// Remove marks v, which must have no uses left, for [Func.Tidy] to drop.
func (v *Value) Remove() { *v = Value{ID: v.ID, Op: OpInvalid, Block: v.Block} }

// Resolve returns the value that v stands for.
func (v *Value) Resolve() *Value {
	for v.Op == OpAlias {
		v = v.Args[0]
	}
	return v
}

// ResolveArgs replaces each operand by the value that it stands for.
func (v *Value) ResolveArgs() {
	for i, a := range v.Args {
		if a.Op == OpAlias {
			v.Args[i] = a.Resolve()
		}
	}
}
