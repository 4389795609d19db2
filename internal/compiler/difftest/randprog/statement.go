package randprog

import (
	"fmt"
	"strings"
)

// A statementKind is used by that percentage of programs, and in them as often as its weight says.
type statementKind struct {
	write           func(*generator)
	percent, weight int
}

func statementKinds() []statementKind {
	return []statementKind{
		{(*generator).declareScalar, 100, 3},
		{(*generator).assign, 100, 5},
		{(*generator).declareAggregate, 45, 3},
		{(*generator).declareIndex, 30, 1},
		{(*generator).declareReference, 35, 3},
		{(*generator).redirect, 25, 2},
		{(*generator).swap, 20, 1},
		{(*generator).bulk, 20, 2},
		{(*generator).carryChain, 12, 4},
		{(*generator).idiom, 25, 2},
		{(*generator).atomic, 4, 2},
		{(*generator).branch, 65, 3},
		{(*generator).guardedAccess, 30, 2},
		{(*generator).switchStatement, 15, 2},
		{(*generator).jump, 50, 2},
		{(*generator).forwardGoto, 10, 2},
		{(*generator).explicitPanic, 10, 1},
		{(*generator).countedLoop, 65, 4},
		{(*generator).tightLoop, 35, 4},
		{(*generator).stridedLoop, 10, 2},
		{(*generator).gridStencil, 6, 2},
		{(*generator).edgeOfTile, 10, 2},
		{(*generator).stencil, 15, 2},
		{(*generator).boundedArithmetic, 25, 3},
		{(*generator).orderedChain, 12, 3},
		{(*generator).rangeLoop, 30, 2},
		{(*generator).otherLoop, 20, 2},
		{(*generator).call, 20, 2},
		{(*generator).closure, 12, 2},
	}
}

// write writes up to n statements, and adds most of the variables that they declare to the checksum h.
func (g *generator) write(n int) {
	first := len(g.vars)
	for i := 0; i < n && (i == 0 || g.budget > 0); i++ {
		g.mayPanic = true
		if g.budget--; g.budget < 0 {
			g.assign()
		} else {
			oneOf(g, g.statements...)(g)
		}
	}
	for _, v := range g.vars[first:] {
		if !v.typ.isReference() && g.chance(75) {
			g.observe(v)
		}
	}
}

// body returns a block of a few statements.
func (g *generator) body() *node { return g.scope(func() { g.write(1 + g.IntN(3)) }) }

// observe adds v, or some of its parts, to the checksum.
func (g *generator) observe(v *variable) {
	for range 1 + min(len(v.typ.parts()), 2) {
		t := g.partOf(v.typ, true)
		x := g.read(v, t)
		if t.kind == kindFloat {
			x, t = text(fmt.Sprintf("bits%d($0)", t.bits), x), tUint32
		}
		g.emit("h = h*33 ^ $0", g.convert(x, t, tUint64))
	}
}

func (g *generator) declareScalar() {
	t := g.valueType(0)
	if g.chance(15) {
		g.define(t, text(t.name+"("+g.constant(t)+")"))
	} else {
		g.define(t, g.expr(t, g.depth))
	}
}

func (g *generator) declareAggregate() {
	t := g.valueType(2)
	if v := g.find(func(v *variable) bool { return !v.typ.isScalar() }); v != nil && g.chance(30) {
		t = g.partOf(v.typ, false)
	}
	g.define(t, g.value(t))
}

func (g *generator) declareIndex() {
	g.define(tInt, g.expand("int("+oneOf(g, affineForms...)+")", tInt, 0)).small = true
}

func (g *generator) declareReference() {
	v := g.find(func(v *variable) bool { return !v.typ.isScalar() || v.isWritable() })
	if v == nil {
		return
	}
	t := g.referenceTo(v)
	switch {
	case v.typ.kind == kindSlice && g.chance(25):
		array := arrayOf(oneOf(g, 1, 4, 8), v.typ.elem)
		t = oneOf(g, array, pointerTo(array))
		g.define(t, g.expand("("+t.name+")("+v.name+oneOf(g, ")", "[$i:])"), tInt, 0)).readOnly = v.readOnly && t != array
	case v.typ.kind == kindSlice && (v.readOnly || g.chance(40)):
		g.mayPanic = false
		g.define(v.typ, g.reslice(v.name)).readOnly = v.readOnly
	case g.chance(25):
		g.define(t, text("pick($0, $1, $2)", g.condition(0), g.anyReference(t), g.anyReference(t)))
	case g.chance(2 * g.daring):
		g.define(t, text("pick($0, $1, nil)", g.condition(1), g.anyReference(t)))
	case g.chance(20): // held in memory
		name := g.name("v")
		g.emit(name+" := [2]struct{ k int8; r "+t.name+" }{{1, $0}, {2, $1}}; _ = "+name, g.anyReference(t), g.anyReference(t))
		g.introduce(variable{name: name + "[" + oneOf(g, "0", "1", "h>>3&1") + "].r", typ: t})
	default:
		g.define(t, g.anyReference(t))
	}
}

// referenceTo returns the type of a slice of v, or of a pointer into it.
func (g *generator) referenceTo(v *variable) *typ {
	if (v.typ.kind == kindSlice || v.typ.kind == kindArray) && g.chance(60) {
		return sliceOf(v.typ.elem)
	}
	return pointerTo(g.partOf(v.typ, false))
}

// redirect assigns a slice or a pointer.
func (g *generator) redirect() {
	v := g.find(func(v *variable) bool { return v.typ.isReference() && !v.fixed })
	if v == nil {
		g.declareReference()
		return
	}
	if to := g.reference(v.typ, v.order); to != nil {
		g.emit(v.name+" = $0", to)
	} else if v.typ.kind == kindSlice {
		g.mayPanic = false
		g.emit(v.name+" = $0", g.reslice(v.name))
	}
}

func (g *generator) assign() {
	v := g.find(func(v *variable) bool { return v.isWritable() && !v.small })
	if v == nil || g.chance(20) {
		g.emit("h = h*33 ^ uint64($0)", g.expr(g.intType(), g.depth))
		return
	}
	g.assignTo(v)
}

func (g *generator) assignTo(v *variable) {
	t := g.partOf(v.typ, false)
	target, op := g.target(v, t), "="
	switch t.kind {
	case kindInt:
		op = oneOf(g, "=", "=", "+=", "+=", "-=", "^=", "|=", "*=")
	case kindFloat:
		op = oneOf(g, "=", "+=", "-=")
	}
	g.emit("$0 "+op+" $1", target, g.value(t))
}

// swap assigns two things at once, of which one may be the other's index.
func (g *generator) swap() {
	v := g.find(func(v *variable) bool { return v.isWritable() && !v.canPanic() })
	if v == nil {
		return
	}
	t := g.partOf(v.typ, false)
	w := g.find(func(w *variable) bool { return w.isWritable() && !w.canPanic() && w.typ.holds(t) })
	g.mayPanic = false
	a, b := g.place(v, t, false), g.place(w, t, false)
	if g.chance(50) {
		g.emit("$0, $1 = $1, $0", a, b)
	} else {
		g.emit("$0, $1 = $2, $0", a, b, g.value(t))
	}
}

// bulk copies or clears a slice.
func (g *generator) bulk() {
	v := g.find(func(v *variable) bool { return v.typ.kind == kindSlice || v.typ.kind == kindArray })
	if v == nil {
		return
	}
	t := sliceOf(v.typ.elem)
	switch {
	case g.chance(25):
		g.emit("clear($0)", g.anyReference(t))
	case v.typ.kind == kindSlice:
		g.emit("h += uint64(copy($0, "+v.name+"))", g.anyReference(t))
	default:
		g.emit("copy($0, $1)", g.anyReference(t), g.anyReference(t))
	}
}

// carryChain writes a few steps of arithmetic on long numbers. A carry may be used twice, late, or not at all.
func (g *generator) carryChain() {
	t := oneOf(g, tUint64, tUint64, tUint64, tUint32)
	op := oneOf(g, "Add", "Sub")
	for range 1 + g.IntN(4) {
		carry := "0"
		for _, v := range g.vars {
			if v.carry && v.typ == t && g.chance(85) {
				carry = v.name
			}
		}
		if g.chance(15) {
			op, carry = oneOf(g, "Add", "Sub"), oneOf(g, carry, "1", "$z & 1")
		}
		form, carries := op+"$W($x, "+oneOf(g, "$y", "$y", "$c", "0")+", "+carry+")", true
		if g.chance(25) {
			form, carries = oneOf(g, "Mul$W($x, $y)", "Mul$W($x, $y)", "Mul$W($x, $c)", "Mul$W($x, $T($u))", "Div$W($x % ($v | 1), $y, $v | 1)"), false
		}
		first, second := g.name("v"), g.name("v")
		g.emit(fmt.Sprintf("%s, %s := bits.$0; _, _ = %[1]s, %[2]s", first, second), g.expand(form, t, 0))
		g.introduce(variable{name: first, typ: t})
		g.introduce(variable{name: second, typ: t, fixed: carries, carry: carries})
	}
}

// idiom updates a variable, written @, in a way that programs often do.
func (g *generator) idiom() {
	v := g.find(func(v *variable) bool { return v.typ.kind == kindInt && v.isWritable() && !v.panics })
	if v == nil {
		g.declareScalar()
		return
	}
	form := oneOf(g,
		"if @ >= $c { @ -= $c }", "if @ $< $v { @ -= $v }", "if @ $< $v { @ = $v }", "if @ $< $c { @ = $d } else { @++ }", "@++", "@--", "@ <<= $s", "@ /= $p",
		"if @ < $c { @ = $c } else if @ > $d { @ = $d }", "if @ $< $c { @ = (@ + $d) / $p }", "if @ >= 0 && @ < $c { @ = @ * @ % $p }", "if $v != 0 { @ %= $v }",
		"{ c := counter[$T]{$v, 2}; f := c.with; c.add(@); @ = c.add($w); @ += f(3) }", "h += classify(pick[any]($b, @, $u))",
	)
	g.mayPanic = false
	g.emit("$0", g.expand(strings.ReplaceAll(form, "@", v.name), v.typ, 0))
}

func (g *generator) atomic() {
	t := oneOf(g, tInt32, tUint32, tInt64, tUint64)
	p := g.define(pointerTo(t), text("pick($0, $1, $2)", g.condition(0), g.anyReference(pointerTo(t)), g.anyReference(pointerTo(t))))
	form := oneOf(g,
		"h += uint64(atomic.Add#(@, $x))", "h += uint64(atomic.Swap#(@, $x))", "h += uint64(atomic.And#(@, $x))", "h += uint64(atomic.Or#(@, $x))",
		"h += uint64(atomic.Load#(@))", "atomic.Store#(@, $x)", "{ old, next := *@ ^ $x&1, $y; h += fromBool[uint64](atomic.CompareAndSwap#(@, old, next)) }",
	)
	g.mayPanic = false
	call := g.expand(strings.NewReplacer("#", strings.ToUpper(t.name[:1])+t.name[1:], "@", p.name).Replace(form), t, 0)
	g.emit("if "+p.name+" != nil { $0 }", call) // Go would report nil in package atomic
}
