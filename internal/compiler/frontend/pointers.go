package frontend

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// This file is the points-to analysis. It is Andersen's: facts flow along assignments, in any order, until none is new.
// It tells fields apart, and tells the calls of a function apart by giving each a frame of its own.

// A unit is a function that is analysed without its callers.
type unit struct {
	*kernel
	Mode
	root   *frame
	inputs []input
	frames []*frame

	exposed facts // what has been turned into an integer, or may have been
	changed bool
	// needsCaller says that the function cannot be a unit after all: it returns its own variables, or uses unsafe pointers.
	needsCaller bool
	escapes     map[*object]bool
	lowered     *ir.Func
}

// An input is a pointer in a unit's parameter, and an object that stands for all that it points at.
type input struct {
	param int
	fact
}

// given returns the pointer in args that in stands for.
func (in input) given(args []facts) facts {
	return args[in.param].part(in.at, types.Typ[types.UnsafePointer])
}

// writes reports whether the unit may write through a parameter.
func (u *unit) writes(param int) bool {
	return slices.ContainsFunc(u.inputs, func(in input) bool { return in.param == param && in.object.written })
}

// A frame is one call of a function.
type frame struct {
	*unit
	fn      *ssa.Function
	flow    *flow
	caller  *frame // of a unit's root, the first that was seen; nil for a marked function
	call    ssa.Instruction
	through *object // the function value or interface that it was called through, if any

	values  map[ssa.Value]facts
	results facts
	objects map[ssa.Instruction]*object
	callees map[callKey]*callee
}

// unitOf analyses fn, unless that has been done or is under way.
func (k *kernel) unitOf(fn Function, caller *frame, call ssa.Instruction) *unit {
	if u := k.units[fn]; u != nil {
		return u
	}
	u := &unit{kernel: k, Mode: fn.Mode}
	k.units[fn] = u
	u.root = u.newFrame(fn.SSA, caller, call)
	for i, param := range fn.SSA.Params {
		u.root.values[param] = pointingAtNewObjects(param.Type())
		for _, pointer := range u.root.values[param] {
			u.inputs = append(u.inputs, input{i, pointer})
		}
	}
	for u.changed = true; u.changed && !k.isTooLarge(); {
		u.changed = false
		u.root.analyse()
	}
	u.root.results.visit(map[*object]bool{}, func(o *object) { u.needsCaller = u.needsCaller || o.frame != nil })
	return u
}

func (u *unit) newFrame(fn *ssa.Function, caller *frame, call ssa.Instruction) *frame {
	f := &frame{
		unit: u, fn: fn, flow: u.flowOf(fn), caller: caller, call: call,
		values: map[ssa.Value]facts{}, objects: map[ssa.Instruction]*object{}, callees: map[callKey]*callee{},
	}
	u.instructions += f.flow.size
	u.frames = append(u.frames, f)
	return f
}

// factsOf returns what is known so far about the pointers in v.
func (f *frame) factsOf(v ssa.Value) facts {
	switch v := v.(type) {
	case *ssa.Function:
		return pointerTo(f.functionObject(v))
	case *ssa.Global:
		if c := f.constantVariable(v); c.object != nil {
			return pointerTo(c.object)
		}
	}
	return f.values[v]
}

func (k *kernel) functionObject(fn *ssa.Function) *object {
	if k.functions[fn] == nil {
		k.functions[fn] = &object{fn: fn}
	}
	return k.functions[fn]
}

func (u *unit) grow(set *facts, more facts) {
	u.work += len(more) * (len(*set) + len(more))
	if set.add(more) {
		u.changed = true
	}
}

func (f *frame) flowsTo(v ssa.Value, more facts) {
	if len(more) > 0 {
		set := f.values[v]
		f.grow(&set, more)
		f.values[v] = set
	}
}

func (f *frame) objectAt(site ssa.Instruction) *object {
	if f.objects[site] == nil {
		f.objects[site] = &object{frame: f, site: site}
	}
	return f.objects[site]
}

func (u *unit) load(addr facts, t types.Type) (value facts) {
	for _, a := range addr {
		u.work += len(a.object.contents) * (len(value) + 1)
		value.add(a.object.contents.part(a.offset, t))
		if a.offset == anywhere {
			value.add(u.exposed.part(anywhere, t))
		}
	}
	return value
}

func (u *unit) store(addr, value facts) {
	for _, a := range addr {
		a.object.written = true
		u.grow(&a.object.contents, value.placedAt(a.offset))
	}
}

// analyse makes one pass over the frame and those below it.
func (f *frame) analyse() {
	for _, b := range f.flow.blocks {
		for _, instr := range f.flow.instrs[b] {
			if f.work += instructionWork; f.isTooLarge() {
				return
			}
			switch instr := instr.(type) {
			case *ssa.Store:
				f.store(f.factsOf(instr.Addr), f.factsOf(instr.Val))
			case *ssa.Return:
				for i, result := range instr.Results {
					if known := f.factsOf(result); len(known) > 0 {
						f.grow(&f.results, known.placedAt(offsetOf(f.fn.Signature.Results(), i)))
					}
				}
			case *ssa.Panic:
				f.analysePanic(instr)
			case ssa.Value:
				f.flowsTo(instr, f.analyseValue(instr))
			}
		}
	}
}

func (f *frame) analyseValue(v ssa.Value) (result facts) {
	switch v := v.(type) {
	case *ssa.Alloc:
		return pointerTo(f.objectAt(v))
	case *ssa.Phi:
		for i, edge := range v.Edges {
			if f.flow.hasEdge(v.Block().Preds[i], v.Block()) {
				result.add(f.factsOf(edge))
			}
		}
	case *ssa.UnOp:
		if v.Op == token.MUL && HasPointers(v.Type()) {
			return f.load(f.factsOf(v.X), v.Type())
		}
	case *ssa.FieldAddr:
		return f.factsOf(v.X).advanced(offsetOf(elemOf(v.X.Type()), v.Field))
	case *ssa.Field:
		return f.factsOf(v.X).part(offsetOf(v.X.Type(), v.Field), v.Type())
	case *ssa.Extract:
		if known := f.factsOf(v.Tuple); len(known) > 0 {
			return known.part(offsetOf(v.Tuple.Type(), v.Index), v.Type())
		}
	case *ssa.Index:
		return f.factsOf(v.X).part(0, v.Type())
	case *ssa.IndexAddr:
		return f.factsOf(v.X)
	case *ssa.Slice:
		return f.factsOf(v.X)
	case *ssa.SliceToArrayPointer:
		return f.factsOf(v.X)
	case *ssa.ChangeType:
		return f.factsOf(v.X)
	case *ssa.ChangeInterface:
		return f.factsOf(v.X)
	case *ssa.Convert:
		return f.analyseConvert(v)
	case *ssa.MakeClosure:
		closure := f.objectAt(v)
		closure.fn = v.Fn.(*ssa.Function)
		for i, binding := range v.Bindings {
			f.grow(&closure.contents, f.factsOf(binding).placedAt(offsetOf(environmentOf(closure.fn), i)))
		}
		return pointerTo(closure)
	case *ssa.MakeInterface:
		return pointerTo(f.boxOf(v)).placedAt(wordSize)
	case *ssa.TypeAssert:
		f.work += instructionWork * len(f.factsOf(v.X)) * len(f.factsOf(v.X))
		if !types.IsInterface(v.AssertedType) {
			return f.factsOf(v.X).unboxed(v.AssertedType)
		}
		for _, known := range f.factsOf(v.X) {
			if isBox(known.object) && satisfies(known.object.dynamic, v.AssertedType) {
				result = append(result, known)
			}
		}
	case *ssa.Call:
		return f.analyseCall(v)
	}
	return result
}

// boxOf returns the copy of its operand that an interface points at.
func (f *frame) boxOf(v *ssa.MakeInterface) *object {
	if c, ok := v.X.(*ssa.Const); ok && f.objects[v] == nil && sizeOf(c.Type()) <= maxVariableBytes {
		f.objects[v] = f.constantBox(c.Type(), c.Value)
	}
	box := f.objectAt(v)
	box.dynamic = v.X.Type()
	f.grow(&box.contents, f.factsOf(v.X))
	return box
}

// environmentOf returns the layout of the bindings that a closure of fn points at.
func environmentOf(fn *ssa.Function) *types.Tuple {
	vars := make([]*types.Var, len(fn.FreeVars))
	for i, free := range fn.FreeVars {
		vars[i] = types.NewVar(token.NoPos, nil, "", free.Type())
	}
	return types.NewTuple(vars...)
}

func (f *frame) analyseConvert(v *ssa.Convert) facts {
	from, to, x := v.X.Type(), v.Type(), f.factsOf(v.X)
	if !isUnsafePointer(from) && !isUnsafePointer(to) {
		return nil
	}
	f.needsCaller = true
	switch {
	case is(to, types.IsInteger):
		f.grow(&f.exposed, x.placedAt(anywhere).advanced(anywhere))
		return nil
	case is(from, types.IsInteger):
		return f.exposed
	}
	for _, known := range x { // the pointers in it can now be read as integers
		f.grow(&f.exposed, known.object.contents.placedAt(anywhere).advanced(anywhere))
	}
	return x.advanced(anywhere)
}

func (f *frame) analyseBuiltin(name string, call *ssa.Call) facts {
	args := call.Call.Args
	switch name {
	case "copy":
		f.store(f.factsOf(args[0]), f.load(f.factsOf(args[1]), elemOf(args[1].Type())))
	case "clear":
		f.store(f.factsOf(args[0]), nil)
	case "Slice":
		return f.factsOf(args[0]).advanced(anywhere)
	case "Add", "SliceData", "String", "StringData", "ssa:wrapnilchk":
		return f.factsOf(args[0])
	case "min", "max": // of strings
		var either facts
		for _, arg := range args {
			either.add(f.factsOf(arg))
		}
		return either
	}
	return nil
}
