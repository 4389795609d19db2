package frontend

import (
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func (l *lowering) lowerCall(v *ssa.Call) value {
	call := v.Common()
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return l.builtin(builtin.Name(), v)
	}
	fns := l.candidates(call)
	switch {
	case len(fns) == 0: // it can only be nil
		l.check(l.b.Bool(false), "nil check", nilDereference)
		return l.zeros(l.shapeOf(v.Type()))
	case len(fns) > 1:
		return l.refuseValue(v, dynamicCall(fns))
	}
	var args value
	var environment *ir.Value
	if call.IsInvoke() {
		receiver := l.get(call.Value)
		l.check(l.b.Op(ir.OpNe, receiver[0], l.word(0)), "nil check", nilDereference)
		args = l.read(receiver[1], fns[0].Signature.Recv().Type())
	} else {
		environment = l.nonNil(call.Value)
	}
	return l.enter(callKey{v, fns[0]}, append(args, l.getAll(call.Args)...), environment)
}

func dynamicCall(fns []*ssa.Function) *reason {
	var names []string
	for _, fn := range fns[:min(len(fns), 3)] {
		names = append(names, displayName(fn))
	}
	return &reason{
		message: "this call is dynamic: it may reach " + strings.Join(names, " or "),
		advice:  "Choose with an if or a switch that calls each function, or make the choice a type parameter.",
	}
}

// enter emits a call that the analysis has resolved.
func (l *lowering) enter(key callKey, args value, environment *ir.Value) value {
	switch c := l.callees[key]; {
	case c.intrinsic != nil:
		l.Synchronizes = l.Synchronizes || c.intrinsic.synchronizes
		return c.intrinsic.lower(intrinsicCall{l, key.fn, key.instr.(*ssa.Call), args})
	case c.unit != nil:
		return l.b.Call(c.unit.function(), args...)
	case c.operator != nil:
		return l.fromScalars(l.b.Call(c.operator.function(), args...), key.fn.Signature.Results().At(0).Type())
	case c.frame != nil:
		return c.frame.lower(l.emitter, l.b.Pos, args, environment)
	default:
		l.refuse(c.refusal)
		return l.zeros(l.shapeOf(key.fn.Signature.Results()))
	}
}

// callSupport calls a function of package support.
func (l *lowering) callSupport(name string, args ...*ir.Value) value {
	return l.b.Call(l.supportUnit(name).function(), args...)
}

func (k *kernel) supportUnit(name string) *unit {
	return k.unitOf(Function{k.support.Func(name), Mode{Unchecked: true, NoFMA: true}}, nil, nil)
}

func (l *lowering) closure(v *ssa.MakeClosure) value {
	l.checkSlot(v, "this function literal")
	if len(v.Bindings) == 0 {
		return l.get(v.Fn)
	}
	layout := environmentOf(v.Fn.(*ssa.Function))
	environment := l.slot(layout)
	for i, binding := range v.Bindings {
		l.write(l.offset(environment, offsetOf(layout, i)), binding.Type(), l.get(binding))
	}
	return value{environment}
}

func (l *lowering) builtin(name string, v *ssa.Call) value {
	args := v.Call.Args
	if len(args) > 0 && name != "print" && name != "println" && name != "Sizeof" && name != "Alignof" {
		if isA[*types.Map](args[0].Type()) {
			return l.refuseValue(v, noMaps)
		} else if isA[*types.Chan](args[0].Type()) {
			return l.refuseValue(v, noChannels)
		}
	}
	switch name {
	case "len":
		return l.get(args[0])[1:2:2]
	case "cap":
		return l.get(args[0])[2:]
	case "real", "SliceData", "StringData":
		return l.get(args[0])[:1:1]
	case "imag":
		return l.get(args[0])[1:]
	case "complex":
		return l.getAll(args)
	case "min", "max":
		return l.minOrMax(name == "min", v)
	case "copy":
		dst, src, elem := l.get(args[0]), l.get(args[1]), elemOf(args[0].Type())
		n := l.b.Op(ir.OpMinS, dst[1], src[1])
		l.b.Move(dst[0], src[0], l.b.Op(ir.OpMul, n, l.word(sizeOf(elem))), alignOf(elem))
		return value{n}
	case "clear":
		x, elem := l.get(args[0]), elemOf(args[0].Type())
		l.b.Zero(x[0], l.b.Op(ir.OpMul, x[1], l.word(sizeOf(elem))), alignOf(elem))
		return nil
	case "print", "println":
		l.print(args, name == "println")
		return nil
	case "Sizeof":
		return value{l.word(sizeOf(args[0].Type()))}
	case "Alignof":
		return value{l.word(alignOf(args[0].Type()))}
	case "Add":
		return value{l.b.Op(ir.OpAddPtr, l.scalar(args[0]), l.operand(args[1]).Value)}
	case "Slice", "String":
		return l.unsafeSlice(name, args)
	case "ssa:wrapnilchk":
		return value{l.nonNil(args[0])}
	case "ssa:deferstack": // the defer statements that use it are refused
		return l.zero(v.Type())
	case "append":
		return l.refuseValue(v, &reason{message: "append needs the heap", advice: "Slice an array that is large enough: s = s[:len(s)+1], and then set the last element."})
	case "recover":
		return l.refuseValue(v, &reason{message: "recover needs the Go runtime", advice: "Test for the fault first. A panic ends the thread, and the stream reports it."})
	case "Offsetof":
		return l.refuseValue(v, &reason{message: "unsafe.Offsetof depends on a type parameter here", advice: "Subtract the two addresses."})
	}
	return l.refuseValue(v, whyUnsupported(v))
}

func (l *lowering) minOrMax(isMin bool, v *ssa.Call) value {
	best := l.get(v.Call.Args[0])
	for _, arg := range v.Call.Args[1:] {
		x := l.get(arg)
		if !is(v.Type(), types.IsString) {
			best = value{l.extreme(isMin, v.Type(), best[0], x[0])}
			continue
		}
		better := l.less(v.Type(), choose(isMin, x, best), choose(isMin, best, x), false)
		best = value{l.b.Op(ir.OpSelect, better, x[0], best[0]), l.b.Op(ir.OpSelect, better, x[1], best[1])}
	}
	return best
}

func (l *lowering) unsafeSlice(name string, args []ssa.Value) value {
	p, n := l.scalar(args[0]), l.operand(args[1]).Value
	valid := l.b.Op(ir.OpLeS, l.word(0), n)
	if hidesPosition(l.fn) { // package gpu has checked
		l.b.Op(ir.OpAssume, valid)
	} else {
		l.boundsCheck(valid, message{format: "runtime error: unsafe." + name + ": len out of range"})
		l.boundsCheck(l.b.Op(ir.OpOr, l.b.Op(ir.OpNonNil, p), l.b.Op(ir.OpEq, n, l.word(0))),
			message{format: "runtime error: unsafe." + name + ": ptr is nil and len is not zero"})
	}
	return choose(name == "Slice", value{p, n, n}, value{p, n})
}
