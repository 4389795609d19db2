package interp

import "slices"

// frame is one call of a function, by the lanes that made it together.
type frame struct {
	fn     *function
	regs   []vec
	preds  []mask
	taints []taint // by slot; empty until a shuffle leaves a value undefined
	lanes  mask    // those that have not returned

	caller   *frame
	call     *instr
	site     *callSite
	returnPC int
	depth    int
	slots    int // of this frame and its callers

	base, top int // of its part of each lane's stack
}

// stack is the local memory of a warp: stride bytes for each lane.
type stack struct {
	data   []byte
	stride int
	taints []taint // by word of a lane's part
}

func (s *stack) lane(lane int) []byte { return s.data[lane*s.stride:][:s.stride] }

func (s *stack) reserve(size int) {
	if size <= s.stride {
		return
	}
	grown := stack{stride: alignUp(max(size, min(2*s.stride, MaxLocalBytes)), maxAccessBytes), taints: s.taints}
	grown.data = make([]byte, warpSize*grown.stride)
	for lane := range warpSize {
		copy(grown.lane(lane), s.lane(lane))
	}
	*s = grown
}

var poisonVec = func() (v vec) {
	v.fill(poisonWord, allLanes)
	return v
}()

// newFrame makes a frame for the kernel, or for a call from the current frame.
func (w *warp) newFrame(fn *function, call *instr, lanes mask) *frame {
	var f *frame
	if idle := &w.block.frames[fn.id]; len(*idle) > 0 {
		f, *idle = (*idle)[len(*idle)-1], (*idle)[:len(*idle)-1]
	} else {
		f = &frame{fn: fn, regs: make([]vec, fn.slots), preds: make([]mask, fn.preds)}
	}
	f.lanes, f.taints, f.call, f.slots = lanes, f.taints[:0], call, fn.slots
	if call != nil {
		f.caller, f.returnPC, f.depth = w.frame, w.pc, w.frame.depth+1
		f.base, f.slots = alignUp(w.frame.top, fn.frameAlign), w.frame.slots+fn.slots
		if f.depth > MaxCallDepth || f.slots > MaxRegisters {
			w.fail(StackOverflow, call, lanes.first(), "calls nest %d deep and hold %d registers; the limits are %d and %d",
				f.depth, f.slots, MaxCallDepth, MaxRegisters)
		}
	}
	f.top = f.base
	w.growFrame(f, fn.frameBytes, call, lanes)
	if w.block.launch.Strict {
		for i := range fn.longLived {
			f.regs[i] = poisonVec
		}
		for i := range f.preds {
			f.preds[i] = poisonWord & (1<<warpSize - 1)
		}
	}
	f.preds[truePredicate] = allLanes
	return f
}

// growFrame adds size bytes of local memory to the top of f.
func (w *warp) growFrame(f *frame, size int, in *instr, lanes mask) {
	if size == 0 {
		return
	}
	start := f.top
	if f.top += size; f.top > MaxLocalBytes {
		w.fail(StackOverflow, in, lanes.first(), "the stack needs %d bytes, more than the limit of %d", f.top, MaxLocalBytes)
	}
	w.stack.reserve(f.top)
	for m := lanes; m != 0 && w.block.launch.Strict; m = m.rest() {
		fillPoison(w.stack.lane(m.first())[start:f.top])
	}
}

// release takes lanes out of a frame, and keeps the frame for reuse once it is empty.
func (b *block) release(f *frame, lanes mask) {
	if f.lanes &^= lanes; f.lanes == 0 {
		b.frames[f.fn.id] = append(b.frames[f.fn.id], f)
	}
}

var poisonBytes = slices.Repeat([]byte{Poison}, 1024)

func fillPoison(data []byte) {
	for len(data) > 0 {
		data = data[copy(data, poisonBytes):]
	}
}
