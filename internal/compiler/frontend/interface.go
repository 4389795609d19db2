package frontend

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// The analysis knows every type that an interface may hold, so an operation on one is a test for each of those.

func (l *lowering) makeInterface(v *ssa.MakeInterface) value {
	t := v.X.Type()
	id := l.word(l.typeID(t))
	if data := l.objects[v].data; data != nil {
		return value{id, l.b.Func.GlobalAddr(data)}
	}
	l.checkSlot(v, "this "+typeName(t)+" in an interface")
	box := l.slot(t)
	l.write(box, t, l.get(v.X))
	return value{id, box}
}

func (l *lowering) holds(x value, t types.Type) *ir.Value {
	return l.b.Op(ir.OpEq, x[0], l.word(l.typeID(t)))
}

func (l *lowering) typeAssert(v *ssa.TypeAssert) value {
	x, want := l.get(v.X), v.AssertedType
	ok := l.b.Bool(false)
	for _, t := range l.factsOf(v.X).dynamicTypes() {
		if satisfies(t, want) {
			ok = l.b.Op(ir.OpOr, ok, l.holds(x, t))
		} else if !v.CommaOk {
			l.check(l.b.Op(ir.OpNot, l.holds(x, t)), "type assertion", failedAssertion(v, t))
		}
	}
	unbox := func() value {
		if types.IsInterface(want) {
			return x
		}
		return l.read(x[1], want)
	}
	if v.CommaOk {
		return append(slices.Clip(l.when(ok, l.zero(want), unbox)), ok)
	}
	l.check(ok, "type assertion", failedAssertion(v, nil))
	return unbox()
}

// failedAssertion returns Go's message for an assertion on an interface that holds a t, or nil.
func failedAssertion(v *ssa.TypeAssert, t types.Type) message {
	from, want := typeName(v.X.Type()), typeName(v.AssertedType)
	iface, toInterface := v.AssertedType.Underlying().(*types.Interface)
	var text string
	switch {
	case t == nil && toInterface && types.Identical(v.X.Type(), v.AssertedType) && !v.Pos().IsValid():
		return nilDereference // go/ssa's check for a method value
	case t == nil:
		text = choose(toInterface, "interface", from) + " is nil, not " + want
	case toInterface:
		missing, _ := types.MissingMethod(t, iface, true)
		text = typeName(t) + " is not " + want + ": missing method " + missing.Name()
	default:
		text = from + " is " + typeName(t) + ", not " + want
	}
	return message{format: escapeVerbs("interface conversion: " + text)}
}

func (l *lowering) equalInterfaces(x, y value, xFacts, yFacts facts) *ir.Value {
	same := l.b.Op(ir.OpEq, x[0], y[0])
	yTypes := yFacts.dynamicTypes()
	for _, t := range xFacts.dynamicTypes() {
		if !slices.ContainsFunc(yTypes, func(u types.Type) bool { return types.Identical(t, u) }) {
			continue
		}
		both := l.b.Op(ir.OpAnd, same, l.holds(x, t))
		if !types.Comparable(t) {
			l.check(l.b.Op(ir.OpNot, both), "panic", message{format: escapeVerbs("runtime error: comparing uncomparable type " + typeName(t))})
			continue
		}
		same = l.when(both, value{same}, func() value { return value{l.equal(t, l.readFixed(x[1], t), l.readFixed(y[1], t))} })[0]
	}
	return same
}
