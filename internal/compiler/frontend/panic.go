package frontend

import (
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A message is what a panic says. The format has the verbs that compiler.Site lists, and the operands are I64s.
type message struct {
	format   string
	negative string // the format for a first operand below zero, if that differs
	operands value
}

const divideByZero = "runtime error: integer divide by zero"

var nilDereference = message{format: "runtime error: invalid memory address or nil pointer dereference"}

func escapeVerbs(text string) string { return strings.ReplaceAll(text, "%", "%%") }

func replaceFirstVerb(format, verb string) string { return strings.Replace(format, "%d", verb, 1) }

// site returns the number of a panic with this message at the current line.
func (l *lowering) site(m message) int64 {
	site := Site{m.format, m.negative, l.b.Pos.File, l.b.Pos.Line}
	n, known := l.siteNumbers[site]
	if !known {
		n = int64(len(l.Sites))
		l.siteNumbers[site], l.Sites = n, append(l.Sites, site)
	}
	return n
}

// check panics unless ok. kind names the check in reports.
func (l *lowering) check(ok *ir.Value, kind string, m message) {
	l.b.Check(ok, kind, l.site(m), m.operands...)
}

func (l *lowering) boundsCheck(ok *ir.Value, m message) {
	if !l.Unchecked {
		l.check(ok, "bounds check", m)
	}
}

// textMethod returns the method with which a panic prints a t, or nil.
func (p *Program) textMethod(t types.Type) *ssa.Function {
	for _, name := range []string{"Error", "String"} {
		if fn := p.method(t, nil, name); fn != nil {
			if sig := fn.Signature; sig.Params().Len() == 0 && sig.Results().Len() == 1 && types.Identical(sig.Results().At(0).Type(), types.Typ[types.String]) {
				return fn
			}
		}
	}
	return nil
}

func (f *frame) analysePanic(v *ssa.Panic) {
	for _, box := range f.factsOf(v.X).objects(isBox) {
		if fn := f.textMethod(box.dynamic); fn != nil && box.text == nil {
			f.pass(f.calleeOf(callKey{v, fn}, box), []facts{box.contents})
		}
	}
}

func (l *lowering) lowerPanic(v *ssa.Panic) {
	x := l.get(v.X)
	fail := func(box *object) { l.check(l.b.Bool(false), "panic", l.panicMessage(v, box, x[1])) }
	known := l.factsOf(v.X)
	if _, direct := v.X.(*ssa.MakeInterface); direct {
		fail(known[0].object)
	} else {
		for _, box := range known.objects(func(o *object) bool { return o.text != nil }) {
			l.onlyIf(l.b.Op(ir.OpEq, x[1], l.b.Func.GlobalAddr(box.data)), func() { fail(box) })
		}
		done := map[int64]bool{}
		for _, box := range known.objects(func(o *object) bool { return isBox(o) && o.text == nil }) {
			if id := l.typeID(box.dynamic); !done[id] {
				done[id] = true
				l.onlyIf(l.holds(x, box.dynamic), func() { fail(box) })
			}
		}
		l.check(l.b.Bool(false), "panic", message{format: "panic called with nil argument"})
	}
	l.b.Op(ir.OpUnreachable)
}

// panicMessage prints the value at p as Go prints that of a panic.
func (l *lowering) panicMessage(v *ssa.Panic, box *object, p *ir.Value) message {
	t := box.dynamic
	if box.text != nil {
		// go/ssa words the checks of a loop over a function in its own way.
		if text, ok := rangeFuncErrors[*box.text]; ok && !v.Pos().IsValid() {
			return message{format: "runtime error: range function " + text}
		}
		return message{format: escapeVerbs(*box.text)}
	}
	if fn := l.textMethod(t); fn != nil {
		return l.describe(types.Typ[types.String], l.enter(callKey{v, fn}, l.read(p, t), nil))
	}
	if !is(t, types.IsNumeric|types.IsBoolean|types.IsString) {
		return message{format: "(" + escapeVerbs(typeName(t)) + ")"}
	}
	m := l.describe(t, l.read(p, t))
	if _, named := types.Unalias(t).(*types.Named); named {
		m.format = escapeVerbs(typeName(t)) + choose(is(t, types.IsString), `("%s")`, choose(is(t, types.IsComplex), m.format, "("+m.format+")"))
	}
	return m
}

var rangeFuncErrors = map[string]string{
	"yield function called after range loop exit": "continued iteration after function for loop body returned false",
	"iterator call did not preserve panic":        "recovered a loop body panic and did not resume panicking",
}

// describe returns the verb and the operands for x, which has a basic type.
func (l *lowering) describe(t types.Type, x value) (m message) {
	switch {
	case is(t, types.IsString):
		m = message{format: "%s", operands: value{x[1]}}
		for i := range int64(ir.PayloadWords - ir.PayloadArgs - 1) {
			m.operands = append(m.operands, l.callSupport("StringWord", x[0], x[1], l.word(i))...)
		}
	case is(t, types.IsBoolean):
		m = message{format: "%t", operands: value{l.b.Emit(ir.OpZeroExt, ir.I64, x[0])}}
	case is(t, types.IsInteger):
		m = message{format: choose(isSigned(t), "%d", "%u"), operands: value{l.b.Resize(x[0], ir.I64, isSigned(t))}}
	default:
		if m.format = choose(x[0].Type == ir.F32, "%f", "%g"); len(x) == 2 {
			m.format = "(" + m.format + "+" + m.format + "i)"
		}
		for _, part := range x {
			m.operands = append(m.operands, l.b.Resize(l.b.Emit(ir.OpBitcast, ir.Int(part.Type.Size()), part), ir.I64, false))
		}
	}
	return m
}
