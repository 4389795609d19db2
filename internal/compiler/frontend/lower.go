package frontend

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"path"
	"path/filepath"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A lowering lowers one frame into the IR function of its unit.
type lowering struct {
	*frame
	emitter
	inlinedAt *ir.Pos // nil for the unit's own function
	pos       token.Pos

	lowered map[ssa.Value]value
	starts  map[*ssa.BasicBlock]*ir.Block
	ends    map[*ssa.BasicBlock]*ir.Block
	inboxes map[*ssa.Phi]*ir.Value // where the edges of a phi of a value in memory leave it
	returns []edge
}

// function returns the unit as an IR function. Its results are all scalars, however many.
func (u *unit) function() *ir.Func {
	if u.lowered != nil {
		return u.lowered
	}
	u.checkEscapes()
	fn := u.root.fn
	var params, results []ir.Type
	for _, param := range fn.Params {
		params = append(params, u.shapeOf(param.Type())...)
	}
	for result := range fn.Signature.Results().Variables() {
		results = append(results, u.scalarTypes(result.Type())...)
	}
	u.lowered = ir.NewFunc(displayName(fn), params, results)
	u.lowered.Pos = u.irPos(fn, fn.Pos(), nil)
	e := u.newEmitter(u.lowered)
	var args, scalars value
	for i := range params {
		args = append(args, e.b.Param(i))
	}
	returned := u.root.lower(e, nil, args, nil)
	for i, result := range fieldsOf(fn.Signature.Results()) {
		scalars = append(scalars, e.toScalars(u.partOf(returned, fn.Signature.Results(), i), result.Type())...)
	}
	e.b.Return(scalars...)
	u.lowered.Tidy()
	return u.lowered
}

// irPos returns pos with a file name that is the same on every machine.
func (k *kernel) irPos(fn *ssa.Function, pos token.Pos, caller *ir.Pos) *ir.Pos {
	at := k.position(pos)
	file := filepath.Base(at.Filename)
	if pkg := packageOf(fn); pkg != nil {
		file = path.Join(pkg.Path(), file)
	}
	k.Files[file] = at.Filename
	return &ir.Pos{File: file, Line: at.Line, Func: displayName(outermost(fn)), Caller: caller}
}

// lower emits the frame's code where e stands, and returns its results.
func (f *frame) lower(e emitter, inlinedAt *ir.Pos, args value, environment *ir.Value) value {
	l := &lowering{
		frame: f, emitter: e, inlinedAt: inlinedAt, lowered: map[ssa.Value]value{},
		starts: map[*ssa.BasicBlock]*ir.Block{}, ends: map[*ssa.BasicBlock]*ir.Block{}, inboxes: map[*ssa.Phi]*ir.Value{},
	}
	defer func(pos *ir.Pos) { e.b.Pos = pos }(e.b.Pos)
	l.moveTo(f.fn.Pos())
	for _, param := range f.fn.Params {
		n := len(f.shapeOf(param.Type()))
		l.define(param, args[:n:n])
		args = args[n:]
	}
	for i, free := range f.fn.FreeVars {
		l.define(free, l.read(l.offset(environment, offsetOf(environmentOf(f.fn), i)), free.Type()))
	}
	l.starts[f.fn.Blocks[0]] = e.b.Block // go/ssa never jumps to a function's first block
	for _, b := range f.flow.blocks[1:] {
		l.starts[b] = e.b.Func.NewBlock()
	}
	for _, b := range f.flow.blocks {
		e.b.Block = l.starts[b]
		for _, instr := range f.flow.instrs[b] {
			l.moveTo(positionOf(instr))
			l.instruction(instr)
		}
	}
	for _, b := range f.flow.blocks {
		l.completePhis(b)
	}
	return l.join(f.shapeOf(f.fn.Signature.Results()), l.returns)
}

func (l *lowering) moveTo(pos token.Pos) {
	if pos == l.pos || !pos.IsValid() {
		return
	}
	l.pos = pos
	if l.inlinedAt != nil && hidesPosition(l.fn) {
		l.b.Pos = l.inlinedAt
	} else {
		l.b.Pos = l.irPos(l.fn, pos, l.inlinedAt)
	}
}

func (l *lowering) define(v ssa.Value, x value) {
	if l.flow.rounded[v] {
		x = l.round(x)
	}
	l.lowered[v] = x
}

// get returns an operand.
func (l *lowering) get(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Const:
		return l.constant(v)
	case *ssa.Function:
		return value{l.b.Const(ir.Ptr, plainFunction)}
	case *ssa.Global:
		c := l.constantVariable(v)
		if c.refusal != nil {
			l.refuse(c.refusal)
			return l.zero(v.Type())
		}
		return value{l.b.Func.GlobalAddr(c.object.data)}
	}
	return l.lowered[v]
}

// scalar returns an operand that is one scalar.
func (l *lowering) scalar(v ssa.Value) *ir.Value { return l.get(v)[0] }

func (l *lowering) getAll(vs []ssa.Value) (all value) {
	for _, v := range vs {
		all = append(all, l.get(v)...)
	}
	return all
}

func (l *lowering) constant(c *ssa.Const) (x value) {
	t := c.Type()
	switch {
	case c.Value == nil:
		return l.zero(t)
	case is(t, types.IsString):
		return l.text(constant.StringVal(c.Value))
	}
	for part, typ := range l.shapeOf(t) {
		x = append(x, l.b.Const(typ, int64(constantBits(c.Value, t, part))))
	}
	return x
}

func (l *lowering) text(s string) value {
	if s == "" {
		return l.zero(types.Typ[types.String])
	}
	return value{l.b.Func.GlobalAddr(l.stringObject(s).data), l.word(int64(len(s)))}
}

func (l *lowering) instruction(instr ssa.Instruction) {
	switch instr := instr.(type) {
	case *ssa.Store:
		l.lowerStore(instr)
	case *ssa.Jump, *ssa.If:
		l.branch(instr)
	case *ssa.Return:
		results := l.getAll(instr.Results)
		l.returns = append(l.returns, edge{l.b.Block, results})
	case *ssa.Panic:
		l.lowerPanic(instr)
	case *ssa.RunDefers: // the defer statements have been refused
	case ssa.Value:
		if r := whyNoValue(instr.Type()); r != nil {
			l.refuse(r)
			l.define(instr, l.zeros(l.shapeOf(instr.Type())))
			return
		}
		l.define(instr, l.value(instr))
	default:
		l.refuse(whyUnsupported(instr))
	}
}

// whyNoValue refuses a type that a thread cannot hold.
func whyNoValue(t types.Type) *reason {
	if !isA[*types.Struct](t) && !isA[*types.Array](t) {
		return nil
	}
	if anyPart(t, func(t types.Type) bool { return t.Underlying() == types.Typ[types.Invalid] }) {
		return &reason{message: "the declaration of " + typeName(t) + " has an error", always: true}
	}
	if size := sizeOf(t); size > maxVariableBytes || size < 0 {
		return &reason{
			message: fmt.Sprintf("a %s is larger than the %d bytes that a thread's variable can have", typeName(t), maxVariableBytes),
			advice:  "Take the memory as a slice parameter, and do not copy it whole.",
		}
	}
	return nil
}

func (l *lowering) value(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Phi:
		return l.phi(v)
	case *ssa.Alloc:
		return l.variable(v)
	case *ssa.UnOp:
		return l.unary(v)
	case *ssa.BinOp:
		return l.binary(v)
	case *ssa.Convert:
		return l.convert(v)
	case *ssa.ChangeType:
		if is(v.Type(), types.IsFloat|types.IsComplex) {
			return l.round(l.get(v.X))
		}
		return l.get(v.X)
	case *ssa.ChangeInterface:
		return l.get(v.X)
	case *ssa.Extract:
		return l.partOf(l.get(v.Tuple), v.Tuple.Type(), v.Index)
	case *ssa.Field:
		if inMemory(v.X.Type()) {
			return l.readFixed(l.offset(l.scalar(v.X), offsetOf(v.X.Type(), v.Field)), v.Type())
		}
		return l.partOf(l.get(v.X), v.X.Type(), v.Field)
	case *ssa.FieldAddr:
		return value{l.offset(l.nonNil(v.X), offsetOf(elemOf(v.X.Type()), v.Field))}
	case *ssa.Index:
		return l.index(v)
	case *ssa.IndexAddr:
		return l.indexAddress(v)
	case *ssa.Slice:
		return l.slice(v)
	case *ssa.SliceToArrayPointer:
		return l.sliceToArrayPointer(v)
	case *ssa.Call:
		return l.lowerCall(v)
	case *ssa.MakeClosure:
		return l.closure(v)
	case *ssa.MakeInterface:
		return l.makeInterface(v)
	case *ssa.TypeAssert:
		return l.typeAssert(v)
	case *ssa.Range:
		if is(v.X.Type(), types.IsString) {
			return l.rangeString()
		}
	case *ssa.Next:
		if v.IsString {
			return l.nextRune(v)
		}
	}
	return l.refuseValue(v, whyUnsupported(v.(ssa.Instruction)))
}

// refuseValue refuses v, and returns a stand-in for it.
func (l *lowering) refuseValue(v ssa.Value, r *reason) value {
	l.refuse(r)
	if _, isIterator := v.(*ssa.Range); isIterator {
		return nil
	}
	return l.zeros(l.shapeOf(v.Type()))
}
