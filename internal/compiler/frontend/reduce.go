package frontend

import (
	"go/types"
	"math"
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A reduction takes three steps: each thread combines its own results, each block its threads', and a second launch
// the blocks'. The last two keep the order. So does the first if it must, by giving each thread a run of adjacent indices.

// ReduceThreads is the number of threads in each block of a reduction.
const ReduceThreads = 256

// A reduction combines values of one type. It holds them as scalars, however many they are.
type reduction struct {
	*kernel
	*Reduce
	typ                types.Type
	operator, identity *ir.Func
}

func (k *kernel) newReduction(spec Kernel) *reduction {
	r := &reduction{kernel: k, Reduce: spec.Reduce, typ: spec.SSA.Signature.Results().At(0).Type()}
	if r.Op == "" {
		r.operator = k.units[r.Operator].function()
	}
	if r.Identity != nil {
		r.identity = k.units[Function{r.Identity, r.Operator.Mode}].function()
	}
	return r
}

func (r *reduction) combine(e emitter, x, y value) (result value) {
	switch r.Op {
	case "":
		return e.b.Call(r.operator, slices.Concat(e.fromScalars(x, r.typ), e.fromScalars(y, r.typ))...)
	case "+":
		for i := range x {
			result = append(result, e.b.Op(choose(x[i].Type.IsFloat(), ir.OpFAdd, ir.OpAdd), x[i], y[i]))
		}
		return result
	}
	return value{e.extreme(r.Op == "min", r.typ, x[0], y[0])}
}

func (r *reduction) hasIdentity() bool { return r.Op != "" || r.identity != nil }

// nothing returns the identity, or zeros if there is none.
func (r *reduction) nothing(e emitter) value {
	shape := r.scalarTypes(r.typ)
	switch {
	case r.identity != nil:
		return e.b.Call(r.identity)
	case r.Op == "" || r.Op == "+":
		return e.zeros(shape)
	case is(r.typ, types.IsFloat):
		return value{e.b.Float(shape[0], math.Inf(choose(r.Op == "min", 1, -1)))}
	}
	largest := int64(shape[0].Mask() >> choose(isSigned(r.typ), 1, 0))
	return value{e.b.Const(shape[0], choose(r.Op == "min", largest, ^largest))}
}

// reduceIndices emits the first launch: each block leaves the result of its share of the indices in out.
func (r *reduction) reduceIndices(e emitter, fn *ir.Func, out *ir.Value, counts, args value) {
	block, blocks := e.linear(ir.OpBlockIdx, ir.OpGridDim)
	var partial value
	threads := e.word(ReduceThreads)
	if r.Op != "" || r.Commutative && r.hasIdentity() {
		partial = e.b.For(r.accumulator(fn, len(counts)), slices.Concat(counts, r.nothing(e), args)...)
	} else {
		fn.Indices, fn.Inline = len(counts), false
		total := e.word(1)
		for _, n := range counts {
			total = e.b.Op(ir.OpMul, total, n)
		}
		// The first blocks take one index more than the others.
		each, extra := e.b.Op(ir.OpDivU, total, blocks), e.b.Op(ir.OpRemU, total, blocks)
		start := e.b.Op(ir.OpAdd, e.b.Op(ir.OpMul, block, each), e.b.Op(ir.OpMinU, block, extra))
		n := e.b.Op(ir.OpAdd, each, e.b.Emit(ir.OpZeroExt, ir.I64, e.b.Op(ir.OpLtU, block, extra)))
		partial, threads = r.reduceRuns(e, n, func(i *ir.Value) value {
			i = e.b.Op(ir.OpAdd, start, i)
			var indices value
			for _, count := range counts[:len(counts)-1] {
				indices, i = append(indices, e.b.Op(ir.OpRemU, i, count)), e.b.Op(ir.OpDivU, i, count)
			}
			return e.b.Call(fn, slices.Concat(indices, value{i}, args)...)
		})
	}
	r.reduceBlock(e, partial, threads, e.b.Index(out, block, sizeOf(r.typ)))
}

// accumulator returns func(indices, sum, args) that combines sum with fn(indices, args).
func (r *reduction) accumulator(fn *ir.Func, indices int) *ir.Func {
	body := ir.NewFunc(fn.Name, nil, fn.Results)
	body.Pos, body.Indices, body.Inline = fn.Pos, indices, true
	e := r.newEmitter(body)
	var args, sum value
	for i, param := range fn.Params {
		args = append(args, e.addParam(param.Type))
		if i == indices-1 {
			for _, t := range fn.Results {
				sum = append(sum, e.addParam(t))
			}
		}
	}
	e.b.Return(r.combine(e, sum, e.b.Call(fn, args...))...)
	body.Tidy()
	return body
}

// finish returns the second launch, which combines the results of the first one's blocks.
func (r *reduction) finish(name string, pos *ir.Pos) *ir.Func {
	e := r.newEntry(name, pos, [3]int{ReduceThreads, 1, 1})
	dst, partials, n := e.addParam(ir.Ptr), e.addParam(ir.Ptr), e.addCount()
	partial, threads := r.reduceRuns(e, n, func(i *ir.Value) value { return e.readScalars(e.b.Index(partials, i, sizeOf(r.typ)), r.typ) })
	r.reduceBlock(e, partial, threads, dst)
	e.b.Return()
	e.b.Func.Tidy()
	return e.b.Func
}

// linear returns a thread's or block's number with X fastest, and how many there are.
func (e emitter) linear(index, dim ir.Op) (i, n *ir.Value) {
	i, n = e.word(0), e.word(1)
	for axis := range 3 {
		i = e.b.Op(ir.OpAdd, i, e.b.Op(ir.OpMul, n, e.b.Resize(e.b.Axis(index, axis), ir.I64, false)))
		n = e.b.Op(ir.OpMul, n, e.b.Resize(e.b.Axis(dim, axis), ir.I64, false))
	}
	return i, n
}

// reduceRuns deals n elements out to the block's first threads, in runs. It returns the thread's result, and how many have one.
func (r *reduction) reduceRuns(e emitter, n *ir.Value, element func(i *ir.Value) value) (partial value, threads *ir.Value) {
	thread, _ := e.linear(ir.OpThreadIdx, ir.OpBlockDim)
	run := e.b.Op(ir.OpMaxU, e.divideUp(n, e.word(ReduceThreads)), e.word(1))
	start := e.b.Op(ir.OpMul, thread, run)
	partial = e.loop(start, e.b.Op(ir.OpMinS, e.b.Op(ir.OpAdd, start, run), n), r.nothing(e), func(i *ir.Value, sum value) value {
		x := element(i)
		return e.when(e.b.Op(ir.OpNe, i, start), x, func() value { return r.combine(e, sum, x) })
	})
	return partial, e.divideUp(n, run)
}

func (e emitter) divideUp(x, y *ir.Value) *ir.Value {
	return e.b.Op(ir.OpDivU, e.b.Op(ir.OpAdd, x, e.b.Op(ir.OpSub, y, e.word(1))), y)
}

// reduceBlock combines the x of the block's first threads, and stores the result at dst.
func (r *reduction) reduceBlock(e emitter, x value, threads, dst *ir.Value) {
	const warps = ReduceThreads / warpSize
	size := sizeOf(r.typ)
	scratch := e.shared("partials", max(warps*size, 1))
	thread, _ := e.linear(ir.OpThreadIdx, ir.OpBlockDim)
	x = r.reduceWarp(e, x, thread, threads, 5)
	e.onlyIf(e.b.Op(ir.OpEq, e.b.Op(ir.OpLane), e.int32(0)), func() {
		e.writeScalars(e.b.Index(scratch, e.b.Op(ir.OpDivU, thread, e.word(warpSize)), size), r.typ, x)
	})
	// After a panic some results are missing, and the operator must not see what is in their place.
	complete := e.b.Op(ir.OpEq, e.b.Op(ir.OpBarrierCount), e.int32(ReduceThreads))
	e.onlyIf(e.b.Op(ir.OpAnd, complete, e.b.Op(ir.OpLtU, thread, e.word(warpSize))), func() {
		x = e.readScalars(e.b.Index(scratch, e.b.Op(ir.OpAnd, thread, e.word(warps-1)), size), r.typ)
		x = r.reduceWarp(e, x, thread, e.divideUp(threads, e.word(warpSize)), 3)
		e.onlyIf(e.b.Op(ir.OpEq, thread, e.word(0)), func() {
			e.writeScalars(dst, r.typ, x)
		})
	})
}

// reduceWarp leaves in each warp's first lane the result of its first 1<<steps threads, as far as they are below threads.
func (r *reduction) reduceWarp(e emitter, x value, thread, threads *ir.Value, steps int64) value {
	return e.loop(e.int32(0), e.int32(steps), x, func(step *ir.Value, x value) value {
		lane, distance := e.b.Op(ir.OpLane), e.b.Op(ir.OpShl, e.int32(1), step)
		other := e.shuffle(x, e.b.Op(ir.OpAdd, lane, distance))
		takes := e.b.Op(ir.OpLtS, e.b.Op(ir.OpAdd, thread, e.b.Resize(distance, ir.I64, false)), threads)
		if r.Op == "" { // an operator may panic, so it gets only the pairs that count
			lowBits := e.b.Op(ir.OpSub, e.b.Op(ir.OpAdd, distance, distance), e.int32(1))
			takes = e.b.Op(ir.OpAnd, takes, e.b.Op(ir.OpEq, e.b.Op(ir.OpAnd, lane, lowBits), e.int32(0)))
		}
		return e.when(takes, x, func() value { return r.combine(e, x, other) })
	})
}
