package interp

import (
	"math/bits"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// variable is an argument or a result: bytes of the frame, or a register.
type variable struct {
	inFrame      bool
	offset, size int
	slot         int32 // of a formal; for an actual, its index in instr.args
}

// callSite holds the caller's side of a call.
type callSite struct{ args, results []variable }

func decodeCall(d *decoder) action {
	d.flag("uni")
	site, rest := &callSite{}, d.operands(1, 4)
	if rest[0].Kind == syntax.List && len(rest) > 1 {
		site.results, rest = d.actuals(rest[0], d.write), rest[1:]
	}
	target, rest := rest[0], rest[1:]
	if len(rest) > 0 && rest[0].Kind == syntax.List {
		site.args, rest = d.actuals(rest[0], d.read), rest[1:]
	}
	if d.lookup(target.Name).isRegister() && len(rest) == 1 { // and a prototype
		d.indirect = true
		d.read(target, u64)
		return site.callIndirect
	}
	index, ok := d.program.functions[target.Name]
	if !ok || len(rest) > 0 || d.program.module.Functions[index].Entry {
		d.malformed("%q is not a device function", target.Name)
		return nil
	}
	text := d.program.module.Functions[index]
	if text.Body == nil && builtins[text.Name].run == nil {
		return d.unsupported("to the external function %s", text.Name)
	}
	if !site.fits(text) {
		d.malformed("the call does not match the parameters and results of %s", text.Name)
	}
	callee := d.function(index)
	return func(w *warp, in *instr, m mask) { site.call(w, in, callee, m) }
}

func (d *decoder) actuals(list syntax.Operand, bind func(syntax.Operand, *dtype)) (all []variable) {
	for _, o := range list.Elements {
		s := d.lookup(o.Name)
		if s != nil && s.inFrame {
			all = append(all, variable{inFrame: true, offset: s.offset, size: s.decl.Size})
			continue
		}
		all = append(all, variable{slot: int32(len(d.in.args))})
		if o.Value.Kind == syntax.Float64 {
			bind(o, f64)
		} else {
			bind(o, u8)
		}
	}
	return all
}

func (site *callSite) fits(f *syntax.Function) bool {
	fit := func(actuals []variable, formals []*syntax.Declaration) bool {
		for i := 0; len(actuals) == len(formals) && i < len(formals); i++ {
			if size := formals[i].Size; actuals[i].inFrame && actuals[i].size != size || !actuals[i].inFrame && !isScalarSize(size) {
				return false
			}
		}
		return len(actuals) == len(formals)
	}
	return fit(site.args, f.Params) && fit(site.results, f.Results)
}

func isScalarSize(size int) bool { return size <= 8 && bits.OnesCount(uint(size)) == 1 }

func (site *callSite) callIndirect(w *warp, in *instr, m mask) {
	for pointers := w.arg(in, len(in.args)-1); m != 0; {
		lane := m.first()
		addr := pointers[lane]
		index := int((addr - functionWindow) / functionSpacing)
		switch callee := w.block.launch.kernel.functions[index]; {
		case callee == nil || functionAddress(index) != addr || callee.text.Entry:
			f := w.newFault(IllegalAddress, in, lane, "call of %#x, which is not a device function", addr)
			f.Addr = addr
			panic(f)
		case !site.fits(callee.text):
			w.fail(IllegalInstruction, in, lane, "the call does not match the parameters and results of %s", callee.text.Name)
		default:
			lanes := pointers.equal(addr, u64.ones, m)
			site.call(w, in, callee, lanes)
			m &^= lanes
		}
	}
}

func (site *callSite) call(w *warp, in *instr, callee *function, m mask) {
	if callee.err != nil {
		f := w.newFault(IllegalInstruction, in, m.first(), "%s cannot run: %v", callee.text.Name, callee.err)
		f.Err = callee.err
		panic(f)
	}
	f := w.newFrame(callee, in, m)
	f.site = site
	for i, formal := range callee.params {
		w.pass(f.valueRef(formal), w.actual(in, site.args[i]), formal.size, m)
	}
	if callee.builtin != nil {
		w.callBuiltin(f, m)
		w.copyResults(f, m)
		return
	}
	w.leave(m)
	w.park(path{frame: f, lanes: m})
}

func decodeReturn(d *decoder) action {
	d.flag("uni")
	if exit := decodeExit(d); d.fn.text.Entry {
		return exit
	}
	return func(w *warp, _ *instr, m mask) {
		f := w.frame
		w.leave(m)
		w.enter(f.caller)
		w.copyResults(f, m)
		w.park(path{frame: f.caller, pc: f.returnPC, lanes: m})
		w.enter(f)
	}
}

// copyResults ends a call for some lanes. The caller's frame is the current one.
func (w *warp) copyResults(f *frame, m mask) {
	for i, formal := range f.fn.results {
		w.pass(w.actual(f.call, f.site.results[i]), f.valueRef(formal), formal.size, m)
	}
	w.block.release(f, m)
}

// valueRef is one side of the passing of a value: a register, or else an offset in the stack.
type valueRef struct {
	register *vec
	frame    *frame // that holds the register
	slot     int32
	offset   int
}

func (f *frame) valueRef(formal variable) valueRef {
	if formal.inFrame {
		return valueRef{offset: f.base + formal.offset}
	}
	return valueRef{register: &f.regs[formal.slot], frame: f, slot: formal.slot}
}

func (w *warp) actual(in *instr, v variable) valueRef {
	if v.inFrame {
		return w.frame.valueRef(v)
	}
	return valueRef{register: w.arg(in, int(v.slot)), frame: w.frame, slot: in.args[v.slot].slot}
}

func (w *warp) pass(to, from valueRef, size int, m mask) {
	for ; m != 0; m = m.rest() {
		lane := m.first()
		if stack := w.stack.lane(lane); to.register == nil && from.register == nil {
			copy(stack[to.offset:][:size], stack[from.offset:])
		} else {
			w.put(to, lane, size, w.get(from, lane, size))
		}
		if w.tainted {
			w.passTaint(to, from, size, lane)
		}
	}
}

func (w *warp) get(from valueRef, lane, size int) uint64 {
	if from.register != nil {
		return from.register[lane]
	}
	return peek(w.stack.lane(lane), uint64(from.offset), size)
}

func (w *warp) put(to valueRef, lane, size int, x uint64) {
	if to.register != nil {
		to.register[lane] = x
	} else {
		poke(w.stack.lane(lane), uint64(to.offset), size, x)
	}
}

// The lanes of a frame share one top of stack, so alloca moves it by the most that
// any of them asks for.
func decodeAlloca(d *decoder) action {
	t, all, align := d.dtype("u32 u64"), d.operands(2, 3), maxAccessBytes
	d.write(all[0], t)
	d.read(all[1], t)
	if len(all) == 3 {
		align = max(align, 1<<bits.Len64(max(d.literal(all[2], MaxLocalBytes), 1)-1))
	}
	return func(w *warp, in *instr, m mask) {
		var size uint64
		for lanes := m; lanes != 0; lanes = lanes.rest() {
			size = max(size, w.arg(in, 1)[lanes.first()]&t.ones)
		}
		start := alignUp(w.frame.top, align)
		w.growFrame(w.frame, start-w.frame.top+int(min(size, 1<<30)), in, m)
		w.arg(in, 0).fill(localStart+uint64(start), m)
	}
}

func decodeStackSave(d *decoder) action {
	d.bind(d.dtype("u32 u64"))
	return func(w *warp, in *instr, m mask) { w.arg(in, 0).fill(localStart+uint64(w.frame.top), m) }
}

func decodeStackRestore(d *decoder) action {
	d.read(d.operands(1, 1)[0], d.dtype("u32 u64"))
	return func(w *warp, in *instr, m mask) {
		f := w.frame
		if m != f.lanes { // the others may still need theirs
			return
		}
		top := f.base + f.fn.frameBytes
		for ; m != 0; m = m.rest() {
			top = max(top, int(int32(w.arg(in, 0)[m.first()]))-localStart)
		}
		f.top = min(f.top, top)
	}
}
