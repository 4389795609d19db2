package randprog

import (
	"fmt"
	"strconv"
)

// partOf returns the type of something in a t, or that a t refers to.
func (g *generator) partOf(t *typ, scalar bool) *typ {
	for !t.isScalar() && (scalar || t.isReference() || g.chance(60)) {
		t = oneOf(g, t.parts()...)
	}
	return t
}

// canPanic reports whether reaching what v holds can panic.
func (v *variable) canPanic() bool { return v.panics || v.typ.isReference() }

func (v *variable) isWritable() bool { return !v.readOnly && (!v.fixed || v.typ.isReference()) }

// read returns the value of a part of v that has the type t.
func (g *generator) read(v *variable, t *typ) *node {
	build := func(daring bool) *node { return expression(t, "$0", g.place(v, t, daring)) }
	switch {
	case v.canPanic():
		return g.panicking(t, func() *node { return build(false) })
	case v.typ.kind == kindArray && g.chance(10+2*g.daring):
		return g.panicking(t, func() *node { return build(true) })
	}
	return build(false)
}

// target returns a part of v to assign or to point at. It must be the first thing of its statement to be written.
func (g *generator) target(v *variable, t *typ) *node {
	daring := !v.canPanic() && v.typ.kind == kindArray && g.chance(10+2*g.daring)
	g.mayPanic = g.mayPanic && !v.canPanic() && !daring
	return g.place(v, t, daring)
}

// place returns a part of v that has the type t. If daring is set, the first index of an array may be out of range.
func (g *generator) place(v *variable, t *typ, daring bool) *node {
	n := text(v.name)
	for at := v.typ; at.name != t.name; daring = false {
		switch {
		case at.kind == kindPointer:
			n, at = text("(*$0)", n), at.elem
		case at.kind == kindSlice:
			n, at = text("$0[$1]", n, g.index("len("+v.name+")")), at.elem
		case at.kind == kindArray && daring:
			n, at = text("$0[$1]", n, g.smallInt()), at.elem
		case at.kind == kindArray:
			n, at = text("$0[$1]", n, g.safeIndex(at.len)), at.elem
		default:
			if i := g.IntN(len(at.fields)); at.fields[i].holds(t) {
				n, at = text("$0.f"+strconv.Itoa(i), n), at.fields[i]
			}
		}
	}
	return n
}

// smallInt returns an int that is likely to be a valid index: a loop's counter, if there is one.
func (g *generator) smallInt() *node {
	v := g.find(func(v *variable) bool { return v.small })
	for i := len(g.vars) - 1; i >= 0 && g.loops > 0; i-- {
		if g.vars[i].small && g.chance(60) {
			v = g.vars[i]
			break
		}
	}
	if v == nil || g.chance(8) {
		return expression(tInt, "int($0 & 7)", g.expr(g.intType(), 0))
	}
	return g.convert(expression(v.typ, v.name), v.typ, tInt)
}

// safeIndex returns an index below n.
func (g *generator) safeIndex(n int) *node {
	if g.chance(40) {
		return text(strconv.Itoa(g.IntN(n)))
	}
	x := g.smallInt()
	if g.chance(25) {
		x = g.expr(g.intType(), 0)
	}
	if n&(n-1) == 0 {
		return text(fmt.Sprintf("$0 & %d", n-1), x)
	}
	return text(fmt.Sprintf("uint($0) %% %d", n), x)
}

var (
	affineForms = []string{
		"$i", "$i", "$i", "$i", "$i", "$i + 1", "$i + 2", "$i + $j", "2 * $i", "2*$i + 1", "3*$i + $j", "$i * $j", "4*$i + 3", "$i >> 1", "$i / 3", "$i % 5", "$i ^ 1",
		"max($i - 1, 0)", "int32($i)", "uint32($i) + 1", "uint8($i)", "uint($i)", "$u & 7", "$u & 15", "0", "1", "2", "3",
	}
	daringForms = []string{
		"$i - 1", "$i - $j", "$j - 2*$i", "$u", "$x", "$i + $x", "$i * $x", "$i * $c", "$i + $c", "$i << $k", "$i*$c + $d", "$u % 8", "int8($i + 125)", "uint8($i + 254)",
		"int32($i) * int32($x)", "$i*(1<<62) + $j", "int(uint32($i - 1))",
	}
)

// index returns an index of a slice with that length.
func (g *generator) index(length string) *node {
	forms := affineForms
	switch {
	case g.chance(2 * g.daring):
		forms = daringForms
	case g.chance(15):
		forms = []string{length + " - 1 - $i", length + " - 1", "min($i, " + length + " - 1)", length + " / 2", "$i & (" + length + " - 1)"}
	}
	return g.expand(oneOf(g, forms...), tInt, 0)
}

// reference returns a slice or a pointer of the type t, through which anything may be written.
// It refers to variables that are earlier than limit; if there are none it is nil.
func (g *generator) reference(t *typ, limit int) *node {
	usable := func(v *variable) bool { return v.order < limit && !v.readOnly }
	same := g.find(func(v *variable) bool { return usable(v) && v.typ.name == t.name })
	owner := g.find(func(v *variable) bool {
		if t.kind == kindPointer {
			return usable(v) && v.isWritable() && v.typ.holds(t.elem)
		}
		array := v.typ
		if array.kind == kindPointer {
			array = array.elem
		}
		return usable(v) && v.isWritable() && array.kind == kindArray && array.elem.name == t.elem.name
	})
	switch {
	case same != nil && (owner == nil || g.chance(50)):
		if t.kind == kindSlice && g.chance(50) {
			return g.panicking(t, func() *node { return g.reslice(same.name) })
		}
		return text(same.name)
	case owner == nil:
		return nil
	case t.kind == kindSlice:
		return g.panicking(t, func() *node { return text(owner.name + "[:]") })
	}
	return g.panicking(t, func() *node { return text("&$0", g.place(owner, t.elem, false)) })
}

// anyReference is reference with a new variable to refer to, if need be.
func (g *generator) anyReference(t *typ) *node {
	for {
		if n := g.reference(t, g.names+1); n != nil {
			return n
		}
		owner := t.elem
		if t.kind == kindSlice {
			owner = arrayOf(oneOf(g, 8, 16), t.elem)
		}
		g.apart(func() { g.define(owner, g.value(owner)) })
	}
}

func (g *generator) reslice(s string) *node {
	forms := []string{"[$i:]", "[1:]", "[$i:$i+8]", "[:len(" + s + ")/2]", "[:len(" + s + ")-1]", "[$i:][:8]", "[1:9:12]", "[:cap(" + s + ")]", "[:$i+4]"}
	if g.chance(3 * g.daring) {
		forms = []string{"[$i:$j]", "[:$i]", "[$i:$j:8]", "[:$i:$j]", "[$u:]", "[:$u]", "[$i-1:$x]", "[2:4:$u]"}
	}
	return g.expand(s+oneOf(g, forms...), tInt, 0)
}
