package randprog

import (
	"strconv"
	"strings"
)

const maxLoopDepth = 3

// loop writes a for statement with that header. vars are in scope in its body, which starts with the text first.
func (g *generator) loop(header *node, first string, vars ...variable) {
	label := g.label()
	body := g.scope(func() {
		g.loops++
		g.jumps = append(g.jumps, "break", "continue", "break "+label, "continue "+label)
		for _, v := range vars {
			g.introduce(v)
		}
		if g.straight {
			for range 1 + g.IntN(3) {
				oneOf(g, (*generator).traverse, (*generator).traverse, (*generator).gather, (*generator).stencil, (*generator).assign)(g)
			}
			if g.chance(15) {
				g.explicitPanic()
			}
			return
		}
		if g.chance(50) {
			g.traverse()
		}
		g.write(1 + g.IntN(3))
	})
	g.emit(label+": for $0 { "+Tick+first+"\n$1}", header, body)
}

// tightLoop writes a loop of one block, which is the kind that loses its checks and is unrolled.
func (g *generator) tightLoop() {
	g.straight = true
	g.countedLoop()
	g.straight = false
}

// bound returns the end of a loop: a constant, a length, or a number that is likely to be small.
func (g *generator) bound() string {
	s := g.slice()
	switch {
	case g.chance(30):
		return strconv.Itoa(oneOf(g, 0, 1, 2, 3, 4, 4, 5, 8))
	case s != nil && g.chance(35):
		return "len(" + s.name + ")" + oneOf(g, "", "-1", "-2", "/2", "/4", "/4")
	}
	return oneOf(g, "$i", "$i", "$i", "$i + 3", "min($i, 9)", "2 * $i")
}

// In these headers @ is the counter and # the bound. Those that do not end are found by the oracle.
var (
	intHeaders = []string{
		"@ := 0; @ < #; @++", "@ := 0; @ < #; @++", "@ := range #", "@ := range #", "@ := 1; @ <= #; @++", "@ := 0; @ != #; @++", "@ := $j; @ < #; @++",
		"@ := 0; @ < #; @ += 2", "@ := 0; @+3 < #; @ += 4", "@ := 0; @ < #; @ += $j + 1", "@ := $j; @ <= #; @ += 3", "@ := 1; @ < #; @ *= 2", "@ := 0; @*@ < #; @++",
		"@ := # - 1; @ >= 0; @--", "@ := #; @ > 0; @--", "@ := #; @ > $j; @ -= 2", "@ := #; @ > 0; @ >>= 1", "@ := 0; uint(@) < uint(#); @++", "@ := 0; @ < # && $b; @++",
	}
	// The counter starts at %, which may be just short of overflowing.
	wrappingHeaders = []string{
		"@ := %; @ < % + $T(#); @++", "@ := %; @ <= % + $T(#); @++", "@ := %; @ != % + $T(#); @++", "@ := %; @ - % < $T(#); @++", "@ := %; @ < % + $T(#); @ += 3",
		"@ := % + $T(#); @ > %; @--", "@ := % + $T(#); @ >= %; @ -= 2", "@ := %; @ < % + $T(#); @ += $T($j) + 1", "@ := %; @+2 < % + $T(#); @++",
		"@ := %; @ >= % && @ - % < 9; @++",
	}
)

func (g *generator) countedLoop() {
	if g.loops >= maxLoopDepth {
		g.assign()
		return
	}
	counter := variable{name: g.name("j"), typ: tInt, small: true, fixed: !g.chance(4)}
	header, start, bound := oneOf(g, intHeaders...), "", g.bound()
	var others []variable
	switch {
	case g.chance(20):
		counter.typ, header = g.intType(), oneOf(g, wrappingHeaders...)
		counter.typ = oneOf(g, counter.typ, tInt, tInt32)
		start = g.start(counter.typ, bound)
		counter.small = g.chance(10)
		others = append(others, variable{name: "(" + counter.name + " - " + start + ")", typ: counter.typ, small: true, fixed: true})
	case g.chance(8): // it crosses much of its type in a few steps
		counter.typ, counter.small = oneOf(g, tInt32, tInt32, tUint32, tInt, tUint64), false
		step := "1<<" + strconv.Itoa(counter.typ.bits-5)
		header = oneOf(g, "@ := $x; @ < $y; @ += ?", "@ := $x; @ < min($y, 14*(?)); @ += ?", "@ := $T($i) - 14*(?); @ <= min($y, 14*(?)); @ += ?", "@ := $x; @ > max($y, ?); @ -= ?")
		header = strings.ReplaceAll(header, "?", step)
	case g.chance(15):
		counter.typ, header = oneOf(g, tInt32, tUint32, g.intType()), oneOf(g, "@ := range $T(#)", "@ := $T(0); @ < $T(#); @++", "@ := $T(#); @ > 0; @--", "@ := $T($j); @ < $T(#); @ += $T($i) + 1", "@ := $T(#); @ >= 2; @ -= 2")
	case g.chance(10):
		second := g.name("j")
		header = oneOf(g, "@, ? := 0, $j; @ < #; @, ? = @+1, ?+2", "@, ? := 0, #; @ < ?; @, ? = @+1, ?-1", "@, ? := 0, 1; @ < #; @, ? = ?, @+?")
		header, others = strings.ReplaceAll(header, "?", second), append(others, variable{name: second, typ: tInt, small: true, fixed: true})
	case g.chance(12) && !strings.Contains(header, "range"): // the counter is used afterwards
		outer := g.define(tInt, text("0"))
		counter.name, outer.small, header = outer.name, true, strings.Replace(header, ":=", "=", 1)
	}
	header = strings.NewReplacer("@", counter.name, "#", bound, "%", start).Replace(header)
	g.loop(g.expand(header, counter.typ, 0), "_ = "+counter.name, append([]variable{counter}, others...)...)
}

// start returns a variable with the first value of a counter.
func (g *generator) start(t *typ, bound string) string {
	value := g.expr(t, 0)
	if g.chance(80) {
		highest := uint64(1)<<t.bits - 1
		if t.signed {
			highest >>= 1
		}
		top := g.define(t, text(t.name+"("+t.literal(highest-uint64(g.IntN(4))+1)+")")).name
		value = g.expand(top+oneOf(g, "", " - $T($i)", " - $T("+bound+")", " - $T("+bound+") - $T($j & 3)"), t, 0)
	}
	v := g.define(t, value)
	v.fixed = true
	return v.name
}

func (g *generator) rangeLoop() {
	over := g.find(func(v *variable) bool { return v.typ.kind == kindSlice || v.typ.kind == kindArray && !v.panics })
	index, element := variable{name: g.name("j"), typ: tInt, small: true}, variable{name: g.name("v"), typ: tInt32}
	source := oneOf(g, "text", "text[$i & 7:]")
	switch {
	case g.loops >= maxLoopDepth:
		g.assign()
		return
	case g.chance(12):
		g.loop(g.expand(index.name+" := range steps("+g.bound()+", "+oneOf(g, "1", "2")+")", tInt, 0), "_ = "+index.name, index)
		return
	case over != nil && g.chance(95):
		source, element.typ = over.name, over.typ.elem
		if over.typ.kind == kindSlice {
			source = oneOf(g, source, source+"[:min(len("+source+"), $i&15)]", "backward("+source+")")
		}
	}
	names := index.name + ", " + element.name
	g.loop(g.expand(names+" := range "+source, tInt, 0), "_, _ = "+names, index, element)
}

// otherLoop writes a loop whose count is not in its header.
func (g *generator) otherLoop() {
	s := g.slice()
	switch {
	case g.loops >= maxLoopDepth:
		g.assign()
	case g.chance(35):
		g.gotoLoop()
	case s != nil && g.chance(50):
		rest, step := variable{name: g.name("v"), typ: s.typ, readOnly: s.readOnly, fixed: true}, oneOf(g, "1", "4", "8")
		header := oneOf(g, "@ := "+s.name+"; len(@) >= #; @ = @[#:]", "@ := "+s.name+"; len(@) > 16; @ = @[#:]", "@ := "+s.name+"; len(@) > 16; @ = @[:len(@)-#]")
		g.loop(text(strings.NewReplacer("@", rest.name, "#", step).Replace(header)), "", rest)
	case g.chance(50):
		v := variable{name: g.name("v"), typ: g.intType(), fixed: true}
		header := oneOf(g, "@ := $x; @ > 0; @ /= 10", "@ := $x & 127; @ != 0; @ &= @ - 1", "@ := $x; @ != 0; @ <<= 7")
		g.loop(g.expand(strings.ReplaceAll(header, "@", v.name), v.typ, 0), "", v)
	default:
		j := g.define(tInt, text("0"))
		j.small, j.fixed = true, true
		g.loop(text(""), "if "+j.name+"++; "+j.name+" > "+oneOf(g, "3", "int(h & 7)")+" { break }")
	}
}

// gotoLoop writes a loop with goto, which may have two ways in.
func (g *generator) gotoLoop() {
	j := g.define(tInt, text("0"))
	j.small, j.fixed = true, true
	top, middle := g.label(), g.label()
	entry := text("")
	if g.chance(50) {
		entry = text("if $0 { goto "+middle+" }\n", g.condition(0))
	}
	again := g.expand("if "+j.name+"++; "+j.name+" < "+g.bound()+" { goto "+top+" }", tInt, 0)
	g.loops++
	g.emit("$0"+top+": { "+Tick+"\n$1}\n"+middle+": {\n$2}\n$3", entry, g.body(), g.body(), again)
	g.loops--
}
