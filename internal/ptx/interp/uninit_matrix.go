package interp

import "slices"

// This file follows uninitialised values through the tensor cores. A tile at a matrix's edge often
// has rows that nothing wrote, and they spoil only those rows of the product.

// uninitArgs returns the state of each argument of an instruction, with results initialised, and all of it joined.
func (w *warp) uninitArgs(in *instr) (args []uninit, joined uninitLanes) {
	args = w.block.trial.uninit[:0]
	for i, arg := range in.args {
		args = append(args, w.uninitOf(arg, maskIf(!arg.written)))
		joined.add(args[i].uninitLanes, allLanes)
	}
	w.block.trial.uninit = args
	return args, joined
}

func bitsOf(args []uninit) registerFile { return func(i int) *vec { return &args[i].bits } }

func (w *warp) setMatrixResults(in *instr, results []uninit, computed bool, from *origin) {
	for i := range results {
		results[i].uninitLanes = uninitLanes{computed: maskIf(computed), origin: from}
		results[i].findLanes()
		w.setUninit(w.frame, in.args[i].slot, &results[i], allLanes)
	}
}

func (r *rearrangement) spread(w *warp, in *instr, _ mask) {
	args, joined := w.uninitArgs(in)
	r.apply(bitsOf(args), bitsOf(args[r.results:]))
	w.setMatrixResults(in, args[:r.results], joined.computed != 0, joined.origin)
}

func (p *product) spread(w *warp, in *instr, _ mask) {
	args, joined := w.uninitArgs(in)
	x := idleOperands.Get().(*operands)
	defer idleOperands.Put(x)
	p.unpack(x, bitsOf(args))
	spoiled := func(line []uint64) bool { return slices.Max(line) != 0 }
	for i, c := range x.c {
		a, b := p.starts(i)
		x.c[i] = p.typeD.ones * boolBit(c != 0 || spoiled(x.a[a:][:p.a.length]) || spoiled(x.b[b:][:p.b.length]))
	}
	p.d.pack(bitsOf(args), x.c)
	w.setMatrixResults(in, args[:p.d.registers], true, joined.origin)
}
