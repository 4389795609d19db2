package frontend

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func (l *lowering) variable(v *ssa.Alloc) value {
	t := elemOf(v.Type())
	if r := whyNoValue(t); r != nil {
		return l.refuseValue(v, r)
	}
	l.checkSlot(v, describeVariable(v))
	p := l.slot(t)
	l.clear(p, t)
	return value{p}
}

// nonNil returns the pointer or function v, after the check that using it needs.
func (l *lowering) nonNil(v ssa.Value) *ir.Value {
	p := l.scalar(v)
	switch v.(type) {
	case *ssa.Alloc, *ssa.Global, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Function, *ssa.MakeClosure:
	default:
		if !l.isKnownNonNil(v) {
			l.check(l.b.Op(ir.OpNonNil, p), "nil check", nilDereference)
		}
	}
	return p
}

// isKnownNonNil reports whether v is the address of a captured variable, or one that package gpu has computed.
func (l *lowering) isKnownNonNil(v ssa.Value) bool {
	switch v.(type) {
	case *ssa.FreeVar:
		return l.fn.Parent() != nil
	case *ssa.Convert:
		return hidesPosition(l.fn)
	}
	return false
}

func (l *lowering) dereference(v *ssa.UnOp) value {
	p := l.nonNil(v.X)
	if inMemory(v.Type()) && (l.isReadOnly(v.X) || isStoredAtOnce(v)) {
		return value{p}
	}
	return l.read(p, v.Type())
}

func (l *lowering) isReadOnly(p ssa.Value) bool {
	known := l.factsOf(p)
	return len(known) > 0 && !slices.ContainsFunc(known, func(f fact) bool { return f.object.data == nil })
}

// isStoredAtOnce reports whether the only use of v is a store with no effect in between, so that v needs no copy of its own.
func isStoredAtOnce(v *ssa.UnOp) bool {
	uses := slices.DeleteFunc(slices.Clone(*v.Referrers()), isDebugRef)
	instrs := v.Block().Instrs
	for _, next := range instrs[slices.Index(instrs, ssa.Instruction(v))+1:] {
		switch next.(type) {
		case *ssa.DebugRef, *ssa.FieldAddr, *ssa.IndexAddr:
		case *ssa.Store:
			return len(uses) == 1 && uses[0] == next
		default:
			return false
		}
	}
	return false
}

func isDebugRef(instr ssa.Instruction) bool {
	_, ok := instr.(*ssa.DebugRef)
	return ok
}

func (l *lowering) lowerStore(s *ssa.Store) {
	p, t := l.nonNil(s.Addr), elemOf(s.Addr.Type())
	if _, isZero := s.Val.(*ssa.Const); isZero && inMemory(t) {
		l.clear(p, t)
		return
	}
	l.write(p, t, l.get(s.Val))
}

// An operand is an index or a length as an I64, with whether its Go type has a sign.
type operand struct {
	*ir.Value
	signed bool
}

func (l *lowering) operand(v ssa.Value) operand {
	signed := isSigned(v.Type())
	return operand{l.b.Resize(l.scalar(v), ir.I64, signed), signed}
}

// checkBounds checks that x is below limit, or with OpLeU at most limit. The formats have %d for x, and for limit.
func (l *lowering) checkBounds(op ir.Op, x operand, limit *ir.Value, format, negative string) {
	m := message{format: "runtime error: " + format, negative: "runtime error: " + negative, operands: value{x.Value, limit}}
	if !x.signed {
		m.format, m.negative = replaceFirstVerb(m.format, "%u"), ""
	}
	l.boundsCheck(l.b.Op(op, x.Value, limit), m)
}

func (l *lowering) checkedIndex(index ssa.Value, length *ir.Value) *ir.Value {
	i := l.operand(index)
	l.checkBounds(ir.OpLtU, i, length, "index out of range [%d] with length %d", "index out of range [%d]")
	return i.Value
}

// elements returns the address, length and capacity of a slice, a string or a pointer to an array, and its element type.
func (l *lowering) elements(x ssa.Value) (p, length, capacity *ir.Value, elem types.Type) {
	if isA[*types.Pointer](x.Type()) {
		array := elemOf(x.Type()).Underlying().(*types.Array)
		return l.nonNil(x), l.word(array.Len()), l.word(array.Len()), array.Elem()
	}
	parts := l.get(x)
	return parts[0], parts[1], parts[len(parts)-1], elemOf(x.Type())
}

func (l *lowering) indexAddress(v *ssa.IndexAddr) value {
	p, length, _, elem := l.elements(v.X)
	return value{l.b.Index(p, l.checkedIndex(v.Index, length), sizeOf(elem))}
}

func (l *lowering) index(v *ssa.Index) value {
	x := l.get(v.X)
	array, ok := v.X.Type().Underlying().(*types.Array)
	if !ok {
		return l.read(l.b.Index(x[0], l.checkedIndex(v.Index, x[1]), 1), v.Type())
	}
	i := l.checkedIndex(v.Index, l.word(array.Len()))
	if i.IsConst() && i.Uint() < uint64(array.Len()) && !inMemory(array) {
		n := int64(len(l.shapeOf(v.Type())))
		return slices.Clip(x[i.Aux*n : (i.Aux+1)*n])
	}
	return l.readFixed(l.b.Index(l.address(x, array), i, sizeOf(v.Type())), v.Type())
}

// slice checks the indices from the right, as Go does.
func (l *lowering) slice(v *ssa.Slice) value {
	p, high, limit, elem := l.elements(v.X)
	what := "length"
	if isA[*types.Slice](v.X.Type()) {
		what = "capacity"
	}
	bound := func(index ssa.Value, limit *ir.Value, format, negative string) *ir.Value {
		i := l.operand(index)
		l.checkBounds(ir.OpLeU, i, limit, "slice bounds out of range "+format, "slice bounds out of range "+negative)
		return i.Value
	}
	lowFormat, lowNegative := "[%d:%d]", "[%d:]"
	if v.Max != nil {
		limit = bound(v.Max, limit, "[::%d] with "+what+" %d", "[::%d]")
		high = bound(v.High, limit, "[:%d:%d]", "[:%d:]")
		lowFormat, lowNegative = "[%d:%d:]", "[%d::]"
	} else if array, ok := v.X.(*ssa.Alloc); ok && array.Comment == "makeslice" && v.High != nil {
		high = l.operand(v.High).Value
		l.boundsCheck(l.b.Op(ir.OpLeS, l.word(0), high), message{format: "runtime error: makeslice: len out of range"})
		l.boundsCheck(l.b.Op(ir.OpLeU, high, limit), message{format: "runtime error: makeslice: cap out of range"})
	} else if v.High != nil {
		high = bound(v.High, limit, "[:%d] with "+what+" %d", "[:%d]")
	}
	if v.Low != nil {
		low := bound(v.Low, high, lowFormat, lowNegative)
		p, high, limit = l.b.Index(p, low, sizeOf(elem)), l.b.Op(ir.OpSub, high, low), l.b.Op(ir.OpSub, limit, low)
	}
	if is(v.Type(), types.IsString) {
		return value{p, high}
	}
	return value{p, high, limit}
}

func (l *lowering) sliceToArrayPointer(v *ssa.SliceToArrayPointer) value {
	x, n := l.get(v.X), l.word(elemOf(v.Type()).Underlying().(*types.Array).Len())
	l.boundsCheck(l.b.Op(ir.OpLeU, n, x[1]), message{
		format: "runtime error: cannot convert slice with length %d to array or pointer to array with length %d", operands: value{x[1], n},
	})
	return x[:1:1]
}

// rangeString returns the iterator of a loop over a string: the address of the next rune's offset.
func (l *lowering) rangeString() value {
	return value{l.address(value{l.word(0)}, types.Typ[types.Int])}
}

func (l *lowering) nextRune(v *ssa.Next) value {
	iterator, s := l.scalar(v.Iter), l.get(v.Iter.(*ssa.Range).X)
	at := l.b.Load(ir.I64, iterator)
	decoded := l.callSupport("DecodeRune", s[0], s[1], at)
	l.b.Store(iterator, decoded[1])
	// A loop that leaves out the index or the rune has a tuple without its type, which shapeOf takes for a pointer.
	parts, tuple := value{l.b.Op(ir.OpLtS, at, s[1]), at, decoded[0]}, l.zero(v.Type())
	for i, part := range parts {
		if tuple[i].Type == part.Type {
			tuple[i] = part
		}
	}
	return tuple
}
