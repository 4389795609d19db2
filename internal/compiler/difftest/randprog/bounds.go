package randprog

// These statements are aimed at the range analysis, and at the passes that move, merge and remove checks.

import (
	"fmt"
	"strings"
)

func (g *generator) slice() *variable {
	return g.find(func(v *variable) bool { return v.typ.kind == kindSlice })
}

// traverse reads or writes an element of a slice.
func (g *generator) traverse() {
	switch s := g.slice(); {
	case s == nil:
		g.assign()
	case s.isWritable() && g.chance(40):
		g.assignTo(s)
	default:
		g.observe(s)
	}
}

// access reads or writes the element of s that has that index.
func (g *generator) access(s *variable, index string) {
	element := &variable{name: s.name + "[" + index + "]", typ: s.typ.elem, readOnly: s.readOnly, panics: true}
	if element.isWritable() && g.chance(30) {
		g.assignTo(element)
	} else {
		g.observe(element)
	}
}

// stencil accesses some neighbouring elements, in any order.
func (g *generator) stencil() {
	s := g.slice()
	if s == nil {
		return
	}
	middle := g.define(tInt, g.expand("int("+oneOf(g, "$i", "$i", "$i + 1", "$i + $j", "2*$i + 1", "$i*$j + 1", "len("+s.name+") - 3 - $i", "0")+")", tInt, 0))
	for _, offset := range g.Perm(4)[:2+g.IntN(3)] {
		g.access(s, fmt.Sprintf("%s%+d", middle.name, offset-1))
	}
}

// gridStencil accesses neighbours in a slice that holds rows.
func (g *generator) gridStencil() {
	s := g.slice()
	if s == nil {
		return
	}
	number := func(forms ...string) string { return g.define(tInt, g.expand(oneOf(g, forms...), tInt, 0)).name }
	row, column, width := number("$i", "$i&1 + 1", "$i & 3"), number("$i", "$i + 1", "$i - 2"), number("$i", "$i", "$i", "$i - 2", "$i<<62 + 1")
	for _, at := range g.Perm(9)[:3+g.IntN(5)] {
		g.access(s, fmt.Sprintf("(%s%+d)*%s + %s%+d", row, at/3-1, width, column, at%3-1))
	}
}

// edgeOfTile accesses a few elements, each under a condition that may be what keeps it in range.
func (g *generator) edgeOfTile() {
	s := g.slice()
	if s == nil {
		return
	}
	first := g.define(tInt, g.expand(oneOf(g, "$i", "$i - 2", "$i * $j", "len("+s.name+") - $i"), tInt, 0)).name
	limit := g.define(tInt, g.expand(oneOf(g, "$i", "$i + 5", "len("+s.name+")", "len("+s.name+")"), tInt, 0)).name
	k := g.name("j")
	cond := strings.NewReplacer("@", first+" + "+k, "#", limit).Replace(oneOf(g, "@ < #", "uint(@) < uint(#)", "@ >= 0 && @ < #", "@ != #", "h&1 == 0"))
	g.emit("for "+k+" := range "+oneOf(g, "2", "3", "4")+" {\nif "+cond+" {\n$0}\n_ = "+k+" }", g.scope(func() {
		for range 1 + g.IntN(2) {
			g.access(oneOf(g, s, s, g.slice()), first+" + "+k)
		}
	}))
}

// stridedLoop indexes a slice with a stride, which may be so large that the first and last index are valid and the others not.
func (g *generator) stridedLoop() {
	s := g.slice()
	if s == nil || g.loops >= maxLoopDepth {
		return
	}
	stride := g.define(tInt, g.expand(oneOf(g, "1", "1", "2", "$i & 3", "$i&3 - 1", "$i << 62", "1 + $i<<63", "int(1) << 62", "1 + $i<<32"), tInt, 0))
	first := g.define(tInt, g.expand(oneOf(g, "0", "0", "$i", "$i - 1", "len("+s.name+") - 1 - $i"), tInt, 0))
	counter, header, bound, start := g.name("j"), oneOf(g, intHeaders...), oneOf(g, "$i", g.bound()), ""
	step := counter
	if g.chance(35) {
		header, start = oneOf(g, wrappingHeaders...), g.start(tInt, bound)
		step = "(" + counter + " - " + start + ")"
	}
	header = strings.NewReplacer("@", counter, "#", bound, "%", start).Replace(header)
	g.emit("for $0 { "+Tick+"_ = "+counter+"\n$1}", g.expand(header, tInt, 0), g.scope(func() {
		g.access(s, first.name+" + "+step+"*"+stride.name)
	}))
}

// gather accesses an element whose index is in memory.
func (g *generator) gather() {
	s, indices := g.slice(), g.find(func(v *variable) bool { return v.typ.kind == kindSlice && v.typ.elem.kind == kindInt })
	if indices != nil {
		g.access(s, g.define(indices.typ.elem, g.read(indices, indices.typ.elem)).name+oneOf(g, "", "&15", "&63", "%41"))
	}
}

// guardedAccess indexes a slice under a condition that proves the index valid, or nearly does.
func (g *generator) guardedAccess() {
	s := g.slice()
	if s == nil {
		return
	}
	t := oneOf(g, tInt, tInt, g.intType())
	value := g.expr(t, 1)
	if g.chance(60) {
		t, value = tInt, g.expand(oneOf(g, "$i", "$i - 1", "$i + $j", "$i * $j", "len("+s.name+") - $i"), tInt, 0)
	}
	k := g.define(t, value)
	guard := oneOf(g, "@ >= 0 && int(@) < #", "uint(@) < uint(#)", "@ > 0 && int(@) <= #", "int(@) < #", "@ >= 0 && int(@+1) < #", "@ >= 0 && int(@) < #-1", "uint32(@) < uint32(#)", "@ > 0 && int(@*2) < #")
	guard = strings.NewReplacer("@", k.name, "#", "len("+s.name+")").Replace(guard)
	g.emit("if "+guard+" {\n$0}", g.scope(func() {
		g.access(s, k.name+oneOf(g, "", "", "", "+1", "-1", "*2"))
		g.write(1)
	}))
}

func (g *generator) probedType() *typ {
	if g.probe {
		return g.scalarType()
	}
	return oneOf(g, tInt, tInt, g.intType())
}

// boundedArithmetic computes with values whose ranges are known, and that are often at an end of them.
func (g *generator) boundedArithmetic() {
	t := g.probedType()
	end := func(ends ...uint64) string { return t.literal(oneOf(g, ends...)) }
	var names []string
	for range 2 {
		clamp := "min(max($x, " + end(0, 0, 1, 1<<64-1, 1<<64-1<<31, 1<<64-1<<31-1) + "), " + end(1, 1<<16-1, 1<<16, 1<<31-1, 1<<31, 1<<32-1, 1<<32) + ")"
		form := oneOf(g, clamp, clamp, clamp, clamp, "min(max($x, $c), $d)", "min(max($x, 0), $d)", "pick[$T]($b, $c, $d)", "$x & $c", "$x >> $k", "$x % $p", "$T($u)", "$T(int32($x))", "$T(uint32($x))")
		names = append(names, g.define(t, g.expand(form, t, 0)).name)
	}
	for range 1 + g.IntN(3) {
		form := oneOf(g, "@ $+ #", "@ $+ #", "@ - #", "@ * #", "@ $+ $c", "@ / $p", "@ % $p", "@ / (# | 1)", "@ / pick(# == 0, 1, #)", "$T($N(@) % $N(min(max(#, 1), 1+$k)))", "fromBool[$T](@ % 7 $< 6)", "@ % max(#, 1)", "@ / (min(#, $c) | 1)", "@ >> $k", "@ << $k", "@ << (# & 31)", "@ >> (# & 63)",
			"-@", "^@", "min(@, #)", "max(@, #)", "$T($U(@))", "fromBool[$T](@ $< #)", "fromBool[$T](@ $< $c)", "pick(@ $< $c, @ + $d, #)", "$T(bits64(float64(@)) >> 20)")
		form = strings.NewReplacer("@", names[len(names)-1], "#", oneOf(g, names...)).Replace(form)
		names = append(names, g.define(t, g.expand(form, t, 0)).name)
	}
}

// orderedChain tests an order that follows from two others, unless something wraps or is equal.
func (g *generator) orderedChain() {
	t := g.probedType()
	var names [3]string
	for i := range names {
		names[i] = g.define(t, g.expand(oneOf(g, "$x", "$x", "$x", "$x", "$T($i)", "$T($c) + $T($i & 3) - 1"), t, 0)).name
	}
	order := func(low, high string) *node {
		side := oneOf(g, "%s", "%s", "%s", "%s + 1", "%s - 1", "%s + 2", "%s / 2", "%s >> 1", "%s & $x", "min(%s, $x)", "%s - $T($i)", "$x %% (%s | 1)", "$T($N($x) %% $N(%s | 1))")
		form := oneOf(g, "@ < #", "@ <= #", "# > @", "@ < # - 1", "@ <= # + 1", "$N(@) < $N(#)", "$N(@) <= $N(#)", "@ != #", "@ $< #")
		n := g.expand(strings.NewReplacer("@", fmt.Sprintf(side, low), "#", high).Replace(form), t, 0)
		return expression(tBool, "($0)", n)
	}
	g.mayPanic = false
	g.emit("if $0 && $1 { h = h*33 ^ (1 + fromBool[uint64]($2)) }", order(names[0], names[1]), order(names[1], names[2]), order(names[0], oneOf(g, names[2], names[2], names[1])))
	if g.chance(30) {
		a, b := names[0], names[1]
		g.emit("$0", g.expand("if "+b+" != 0 { h = h*33 ^ fromBool[uint64]("+oneOf(g, a+" % "+b, a+" / "+b, a+" & "+b)+" $< "+oneOf(g, a, b)+") }", t, 0))
	}
}
