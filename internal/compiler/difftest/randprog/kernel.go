package randprog

import (
	"fmt"
	"strings"

	"github.com/purecuda/purecuda/internal/compiler/difftest/oracle"
)

// A param is a parameter of the kernel, other than an index.
type param struct {
	name   string
	typ    *typ
	small  bool
	shared bool
	// In a for kernel, the call with the index i has to itself the first owned of the stride elements from i*stride on.
	// If stride is 0, all calls may read all of the slice.
	stride, owned int
}

// A kernel is what the inputs of a program depend on.
type kernel struct {
	indices int
	reduce  string
	params  []param
}

// kernel writes the program's kernel, and returns its inputs.
func (g *generator) kernel() (cases []oracle.Case) {
	var k kernel
	var result *typ
	directive, indices, first := "kernel", "", ""
	if g.probe || g.records {
		k.indices, directive, indices = 1, "for i", "i int, "
	} else if g.chance(38) && !g.short {
		k.indices = oneOf(g, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3)
		indices = "i,j,k"[:2*k.indices-1]
		directive = "for " + indices
		if indices += " int, "; g.chance(12) {
			k.reduce, result = oneOf(g, "+", "+", "min", "max"), g.intType()
			directive += " reduce=" + k.reduce
		}
	}
	if g.noFMA {
		directive += " nofma"
	}
	if g.daring == 0 && g.chance(10) {
		directive += " unchecked"
	}
	body := g.scope(func() {
		switch {
		case g.probe:
			g.probeBody(&k)
		case g.records:
			g.recordBody(&k)
		case k.indices == 0:
			g.serialBody(&k)
		default:
			g.parallelBody(&k, result)
		}
	})
	var params []string
	for _, p := range k.params {
		if params = append(params, p.name+" "+p.typ.name); p.shared {
			directive, first = directive+" shared="+p.name, "clear("+p.name+"[:])" // it starts undefined
		}
	}
	if g.chance(20) {
		first += " " + ForSM80
	}
	signature := "(" + indices + strings.Join(params, ", ") + ") "
	if result != nil {
		signature += result.name + " "
	}
	g.file.kids = append(g.file.kids, text("\n//purecuda:"+directive+"\nfunc "+KernelName+signature+"{"+first+"\nvar h uint64; _ = h\n$0}", body))
	return g.cases(&k)
}

// valueParams declares two small ints and some arbitrary values.
func (g *generator) valueParams(k *kernel) {
	params := []param{{name: "m", typ: tInt, small: true}, {name: "n", typ: tInt, small: true}}
	for range 1 + g.IntN(3) {
		t := g.valueType(0)
		if g.chance(6) {
			t = oneOf(g, records...)
		}
		params = append(params, param{name: g.name("a"), typ: t})
	}
	for _, p := range params {
		g.introduce(variable{name: p.name, typ: p.typ, small: p.small, fixed: p.small})
	}
	k.params = append(k.params, params...)
}

// constants declares, in some programs, so many variables with known values that the compiler must compute much itself.
func (g *generator) constants() {
	for range oneOf(g, 0, 0, 0, 0, 0, 0, 0, 8) {
		t := g.scalarType()
		g.define(t, text(t.name+"("+g.constant(t)+")"))
	}
}

// elementType returns the type of a slice's elements, often that of the last slice so that the two can be the same memory.
func (g *generator) elementType(k *kernel) *typ {
	switch last := k.params[len(k.params)-1].typ; {
	case last.kind == kindSlice && g.chance(55):
		return last.elem
	case g.chance(15):
		return oneOf(g, records...)
	}
	return g.scalarType()
}

// serialBody writes a kernel for one thread, whose arguments may overlap in any way.
func (g *generator) serialBody(k *kernel) {
	g.valueParams(k)
	for range 1 + g.IntN(3) {
		t := sliceOf(g.elementType(k))
		if g.chance(10) {
			t = pointerTo(arrayOf(oneOf(g, 4, 8), t.elem))
		}
		k.params = append(k.params, param{name: g.introduce(variable{name: g.name("s"), typ: t}).name, typ: t})
	}
	if g.chance(10) {
		t := oneOf(g, sliceOf(g.elementType(k)), pointerTo(arrayOf(16, g.elementType(k))))
		k.params = append(k.params, param{name: g.introduce(variable{name: "tile", typ: t}).name, typ: t, shared: true})
	}
	k.params = append(k.params, param{name: "out", typ: pointerTo(tUint64)})
	g.leave = func() *node { return text("*out ^= h; return") }
	g.budget = oneOf(g, 2, 3, 4, 5, 6, 8, 10, 16)
	g.constants()
	if g.short {
		g.budget = 1
	} else if g.chance(2) {
		g.keptCall()
	}
	g.write(g.budget)
	g.emit("*out ^= h")
}

// probeBody writes a for kernel that cannot panic. A warp tries 32 inputs for the price of one.
func (g *generator) probeBody(k *kernel) {
	t := g.scalarType()
	for range 3 {
		p := param{name: g.name("s"), typ: sliceOf(t), stride: 1, owned: 1}
		k.params = append(k.params, p)
		g.define(t, text(p.name+"[i]"))
	}
	k.params, g.budget = append(k.params, param{name: "out", typ: sliceOf(tUint64), stride: 1, owned: 1}), 3
	g.write(g.budget)
	g.emit("out[i] = h")
}

// recordBody writes a for kernel that reads whole elements and then writes one. Warps move those through shared memory.
func (g *generator) recordBody(k *kernel) {
	g.valueParams(k)
	var t *typ
	var name string
	for n := range 1 + g.IntN(3) {
		if n == 0 || g.chance(40) {
			t = oneOf(g, arrayOf(oneOf(g, 3, 3, 5, 6, 7), g.scalarType()), arrayOf(3, g.scalarType()), oneOf(g, records...), g.scalarType())
		}
		name = g.name("s")
		k.params = append(k.params, param{name: name, typ: sliceOf(t), stride: 1, owned: 1})
		if n == 0 || g.chance(60) {
			for element, part := range numbersOf(g.define(t, text(name+"[i]")).name, t) {
				g.observe(&variable{name: element, typ: part})
			}
		}
	}
	g.write(g.IntN(2))
	result := g.define(t, g.value(t)).name
	for element, part := range numbersOf(result, t) {
		g.emit(element+" += "+part.name+"($0); h++", checksum(part))
	}
	g.emit(name + "[i] = " + result)
}

// parallelBody writes a for kernel.
func (g *generator) parallelBody(k *kernel, result *typ) {
	g.valueParams(k)
	position := []string{"i", "(j*width + i)", "((k*height+j)*width + i)"}[k.indices-1]
	for axis := range k.indices {
		g.introduce(variable{name: "ijk"[axis : axis+1], typ: tInt, fixed: true, small: g.chance(30)})
	}
	var outputs []*variable
	for n := range 1 + g.IntN(4) {
		p := param{name: g.name("s"), typ: sliceOf(g.elementType(k)), stride: oneOf(g, 1, 1, 1, 1, 1, 1, 1, 2, 4)}
		p.owned = oneOf(g, p.stride, 1+g.IntN(p.stride))
		written := n == 0 && result == nil || g.chance(20)
		switch {
		case !written && g.chance(30):
			p.stride, p.owned = 0, 0
			g.introduce(variable{name: p.name, typ: p.typ, readOnly: true})
			g.introduce(variable{name: p.name + "[" + position + oneOf(g, "", "+1", "+m", "/2") + "]", typ: p.typ.elem, readOnly: true, panics: true})
		case p.owned > 1 && g.chance(30):
			row := g.define(pointerTo(arrayOf(p.owned, p.typ.elem)), text(fmt.Sprintf("(*[%d]%s)(%s[%d*%s:])", p.owned, p.typ.elem.name, p.name, p.stride, position)))
			if row.fixed, row.readOnly = true, !written; written {
				outputs = append(outputs, row)
			}
		default:
			for c := range p.owned {
				index := position
				if p.stride > 1 {
					index = fmt.Sprintf("%d*%s+%d", p.stride, position, c)
				}
				if v := g.introduce(variable{name: p.name + "[" + index + "]", typ: p.typ.elem, readOnly: !written, panics: true}); written {
					outputs = append(outputs, v)
				}
			}
		}
		k.params = append(k.params, p)
	}
	for _, name := range []string{"width", "height"}[:k.indices-1] {
		k.params = append(k.params, param{name: name, typ: tInt})
	}
	g.budget = oneOf(g, 0, 0, 1, 2, 3, 4, 6)
	usesSum := g.budget > 0
	g.leave = func() *node {
		if result != nil {
			return text("return "+result.name+"($0) + $1", checksum(result), g.value(result))
		}
		if t := outputs[0].typ.first(); usesSum {
			g.mayPanic = false
			return text("$0 += "+t.name+"($1); return", g.place(outputs[0], t, false), checksum(t))
		}
		return text("return")
	}
	if g.chance(1) {
		g.keptCall()
	}
	g.write(g.budget)
	for _, v := range outputs {
		g.assignTo(v)
	}
	g.emit("$0", g.leave())
}

// checksum returns h, mixed so that all of it counts in a t.
func checksum(t *typ) *node { return text(fmt.Sprintf("h * 0x9e3779b97f4a7c15 >> %d", 64-t.bits)) }
