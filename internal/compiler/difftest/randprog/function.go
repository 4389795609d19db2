package randprog

import (
	"fmt"
	"strings"
)

const maxNesting = 2

// A callable is a function that returns its checksum and perhaps a value.
type callable struct {
	name   string
	params []*typ
	result *typ
}

func (g *generator) signature(name string) *callable {
	f := &callable{name: name, params: []*typ{tInt}}
	for range g.IntN(4) {
		v := oneOf(g, g.vars...)
		if g.chance(60) {
			f.params = append(f.params, g.referenceTo(v))
		} else {
			f.params = append(f.params, g.partOf(v.typ, false))
		}
	}
	if g.chance(60) {
		f.result = g.partOf(oneOf(g, g.vars...).typ, false)
	}
	return f
}

// definition returns f's signature and the body that write fills. A closure sees the variables in scope.
func (g *generator) definition(f *callable, isClosure bool, write func()) *node {
	var params []string
	body := g.scope(func() {
		if !isClosure {
			g.vars, g.closures = nil, nil
		}
		g.jumps, g.loops = nil, min(g.loops, 1)
		g.nesting++
		for i, t := range f.params {
			v := g.introduce(variable{name: g.name("p"), typ: t, small: i == 0})
			params = append(params, v.name+" "+t.name)
		}
		g.leave = func() *node {
			if f.result == nil {
				return text("return h")
			}
			return text("return h, $0", g.value(f.result))
		}
		write()
		g.emit("$0", g.leave())
	})
	results := "h uint64"
	if f.result != nil {
		results += ", _ " + f.result.name
	}
	return text("("+strings.Join(params, ", ")+") ("+results+") {\n$0}", body)
}

// helper declares a function.
func (g *generator) helper(f *callable, write func()) {
	definition := g.definition(f, false, write)
	g.file.kids, g.helpers = append(g.file.kids, text("func "+f.name+"$0", definition)), append(g.helpers, f)
}

func (g *generator) call() {
	if g.nesting < maxNesting && (len(g.helpers) == 0 || g.chance(40)) {
		g.helper(g.signature(g.name("helper")+Suffix), func() { g.write(1 + g.IntN(4)) })
	}
	if len(g.helpers) > 0 {
		g.callOf(oneOf(g, g.helpers...))
	}
}

func (g *generator) closure() {
	if g.nesting < maxNesting && (len(g.closures) == 0 || g.chance(40)) {
		f := g.signature(g.name("f"))
		g.emit(f.name+" := func$0; _ = "+f.name, g.definition(f, true, func() { g.write(1 + g.IntN(3)) }))
		g.closures = append(g.closures, f)
	}
	if len(g.closures) > 0 {
		g.callOf(oneOf(g, g.closures...))
	}
}

func (g *generator) callOf(f *callable) {
	args, holes := []*node{g.smallInt()}, "$0"
	for _, t := range f.params[1:] {
		if holes += fmt.Sprintf(", $%d", len(args)); t.isReference() {
			args = append(args, g.anyReference(t))
		} else {
			args = append(args, g.value(t))
		}
	}
	// No function can reach its caller's h, so the order of the read and the call does not matter.
	if f.result == nil {
		g.emit("h = h*33 ^ "+f.name+"("+holes+")", args...)
		return
	}
	sum, result := g.name("v"), g.name("v")
	g.emit(fmt.Sprintf("%s, %s := %s(%s); h = h*33 ^ %[1]s; _ = %[2]s", sum, result, f.name, holes), args...)
	g.introduce(variable{name: result, typ: f.result})
}

// keptCall calls a function from so many places that it is not inlined.
func (g *generator) keptCall() {
	const calls = 8 // at each of two levels
	inner := g.signature(g.name("helper") + Suffix)
	g.helper(inner, func() {
		g.budget += 4
		g.write(4)
		g.emit(strings.Repeat("h ^= h>>7 + uint64($0); h *= h<<3 | 1\n", 8), g.smallInt())
	})
	outer := &callable{name: g.name("helper") + Suffix, params: inner.params}
	repeat := func(f *callable) {
		block := g.scope(func() { g.callOf(f) })
		g.emit(strings.Repeat("{\n$0}\n", calls), block)
	}
	g.helper(outer, func() { repeat(inner) })
	repeat(outer)
	g.helpers = nil
}
