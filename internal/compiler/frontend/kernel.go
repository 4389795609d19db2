package frontend

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// This file writes a kernel's entry point around its function. compiler.Kernel describes the parameters.

func (k *kernel) lowerKernel(spec Kernel) {
	if !k.analyseRoots(spec) {
		return
	}
	root := k.units[spec.Function]
	fn := root.function()
	var r *reduction
	if spec.Reduce != nil {
		r = k.newReduction(spec)
	}
	fn.Inline = true
	for i := range spec.Params {
		k.Written = append(k.Written, root.writes(spec.Indices+i))
	}

	e := k.newEntry(spec.Name, fn.Pos, spec.Block)
	k.Entry = e.b.Func
	k.Entry.MaxBlock, k.Entry.MinBlocks = spec.MaxBlock, spec.MinBlocks
	var out *ir.Value
	if r != nil {
		out = e.addParam(ir.Ptr)
	}
	var counts, args value
	for range spec.Indices {
		counts = append(counts, e.addCount())
	}
	for i, kind := range spec.Params {
		args = append(args, e.argument(kind, spec.SSA.Params[spec.Indices+i])...)
	}
	switch {
	case r != nil:
		r.reduceIndices(e, fn, out, counts, args)
		k.Finish = r.finish(spec.Name+"_finish", fn.Pos)
		k.Finish.Indices = spec.Indices // so that a panic there reports the index -1, and not a thread
	case spec.Indices > 0:
		fn.Indices = spec.Indices
		e.b.For(fn, slices.Concat(counts, args)...)
	default:
		e.b.Call(fn, args...)
	}
	e.b.Return()
	k.Entry.Tidy()
}

// analyseRoots analyses the functions that the entry point calls, and reports whether they can be lowered.
func (k *kernel) analyseRoots(spec Kernel) bool {
	roots := []Function{spec.Function}
	if r := cmp.Or(spec.Reduce, spec.Operator); r != nil {
		roots = []Function{r.Operator, {r.Identity, r.Operator.Mode}, spec.Function}
	}
	for _, fn := range roots {
		if fn.SSA != nil && k.hasBody(fn.SSA) {
			k.unitOf(fn, nil, nil)
		} else if fn.SSA != nil {
			k.report(k.whyNoBody(fn.SSA), nil, fn.SSA.Pos())
		}
	}
	if k.isTooLarge() {
		k.report(&reason{
			message: fmt.Sprintf("%s reaches too much code: more than %d instructions, or too many pointers to follow", displayName(spec.SSA), maxInstructions),
			advice:  "A function that takes function values, interfaces or pointers to pointers is copied for each call. Call those from fewer places, or split the kernel.",
		}, nil, spec.SSA.Pos())
	}
	k.analysed = true
	return len(k.refusals) == 0
}

func (k *kernel) newEntry(name string, pos *ir.Pos, block [3]int) emitter {
	entry := ir.NewFunc(name, nil, nil)
	entry.Kernel, entry.BlockDim, entry.Pos = true, block, pos
	return k.newEmitter(entry)
}

func (e emitter) addParam(t ir.Type) *ir.Value {
	e.b.Func.Params = append(e.b.Func.Params, ir.Param{Type: t})
	return e.b.Param(len(e.b.Func.Params) - 1)
}

func (e emitter) addCount() *ir.Value {
	n := e.addParam(ir.I64)
	e.assumeNotNegative(n)
	return n
}

func (e emitter) assumeNotNegative(n *ir.Value) { e.b.Op(ir.OpAssume, e.b.Op(ir.OpLeS, e.word(0), n)) }

// argument adds the entry point's parameters for one of the function's, and returns its value.
func (e emitter) argument(kind ParamKind, param *ssa.Parameter) value {
	t := param.Type()
	switch kind {
	case ParamThread:
		return e.zero(t)
	case ParamSlice:
		p, n := e.addParam(ir.Ptr), e.addCount()
		e.extent(p, n, elemOf(t))
		return value{p, n, n}
	case ParamPointer:
		p := e.addParam(ir.Ptr)
		e.extent(p, e.word(1), elemOf(t))
		return value{p}
	case ParamShared:
		return value{e.shared(param.Name(), max(sizeOf(elemOf(t)), 1))}
	case ParamSharedSlice:
		n := e.b.Resize(e.b.Op(ir.OpDivU, e.b.Op(ir.OpSharedBytes), e.int32(sizeOf(elemOf(t)))), ir.I64, false)
		return value{e.shared(param.Name(), -1), n, n}
	}
	scalars := e.k.scalarsOf(t)
	if len(scalars) == 0 && sizeOf(t) == 0 {
		return nil
	}
	if is(t, types.IsInteger|types.IsFloat|types.IsBoolean) {
		return value{e.addParam(scalars[0].typ)}
	}
	e.b.Func.Params = append(e.b.Func.Params, ir.Param{Size: sizeOf(t), Align: alignOf(t)})
	var x value
	for _, s := range scalars {
		field := e.b.ParamField(len(e.b.Func.Params)-1, s.offset, s.typ)
		if kind == ParamView && s.typ == ir.I64 && slices.Contains([]string{"rows", "cols", "len"}, s.field) {
			e.assumeNotNegative(field)
		}
		x = append(x, field)
	}
	return e.fromScalars(x, t)
}

func (e emitter) extent(p, n *ir.Value, elem types.Type) {
	if size := sizeOf(elem); size > 0 {
		e.b.Extent(p, n, size)
	}
}

// SharedAlign is the alignment of each variable in shared memory.
const SharedAlign = 16

func (e emitter) shared(name string, size int64) *ir.Value {
	return e.b.Func.GlobalAddr(&ir.Global{Name: name, Size: size, Align: SharedAlign, Shared: true})
}
