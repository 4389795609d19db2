package opt

// The pass "widen" gives each thread of a streaming `for` kernel several
// adjacent indices, so that "coalesce" can join their accesses into wide ones.
//
// The calls for those indices, its lanes, run in lockstep: the first instruction
// of each, then the second, and so on. Only the branching middle of a body runs
// lane after lane. Calls may run in any order and at once, and each keeps its own
// order, so this is sound even if arguments overlap.
//
// The wide loop runs if the slices are aligned and the affine checks hold for
// every index. That depends on the arguments alone, so all threads agree on who
// takes which index. The original loop takes the few that are left, or else all.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A stream is an address in an argument that moves by a constant for each index.
type stream struct {
	base          *ir.Value // its accesses are at constant offsets from this
	first         *ir.Value
	stride        int64
	accesses      []int // their places in the body
	read, written bool
	buffer        *ir.Global // if it is staged
}

func widen(u *unit) {
	// Without their checks, the arms of a branch often become selects.
	if eachLoop(u.kernel, 1, dropBranchChecks) {
		u.run(cleanup(), u.kernel)
	}
	eachLoop(u.kernel, 1, func(l *loop) bool {
		c := asParallel(l)
		if c == nil || slices.ContainsFunc(l.blocks, func(b *ir.Block) bool { return b != l.latch && l.exitSide(b) >= 0 }) {
			return false
		}
		e := overAllIndices(c)
		streams := findStreams(e)
		lanes := chooseLanes(streams, size(l.blocks))
		if lanes == 0 {
			return false
		}
		u.perThread = int(lanes)
		addWideLoop(c, e, streams, lanes)
		return true
	})
}

// asParallel returns l if it is a `for` kernel's loop whose iterations can run in lockstep. Lanes would share an alloca,
// and a body with vectors is wide already.
func asParallel(l *loop) *counted {
	mustStay := func(v *ir.Value) bool {
		return v.Op == ir.OpAlloca || v.Op == ir.OpCall || v.Op == ir.OpPrint || v.Op == ir.OpYield || isConvergent(v) ||
			v.Op == ir.OpLoadVector || v.Op == ir.OpStoreVector
	}
	if !l.header.Parallel || !l.innermost || len(l.header.Phis()) != 1 || size(l.blocks) > widenedBody || contains(l.header.Func.Blocks, mustStay) {
		return nil
	}
	if c := asCounted(l); c != nil && c.bias == 0 && c.test.op() == ir.OpLtU {
		return c
	}
	return nil
}

// overAllIndices returns the evolution in which t is the index, whichever thread has it.
func overAllIndices(c *counted) *evolution {
	e := newEvolution(c.loop)
	e.known[c.counter] = &affine{e.b.Const(ir.I64, 0), e.b.Const(ir.I64, 1)}
	e.span = withConst(e.b, ir.OpAdd, c.limit, -1)
	return e
}

func dropBranchChecks(l *loop) bool {
	c := asParallel(l)
	if c == nil || len(l.blocks) == 1 || size(l.blocks) > unrollBody {
		return false
	}
	checks, guard := overAllIndices(c).guardChecks(l.blocks)
	if len(checks) > 0 {
		copyWithout(l, checks, guard)
	}
	return len(checks) > 0
}

func findStreams(e *evolution) []*stream {
	var streams []*stream
	var values []*ir.Value
	for _, b := range e.blocks {
		values = append(values, b.Values...)
	}
	for place, v := range values {
		if v.Op != ir.OpLoad && v.Op != ir.OpStore {
			continue
		}
		l := locationOf(v)
		a := e.of(l.base)
		if a == nil || !isArgument(l.object) || !a.slope.IsConst() || a.slope.Aux <= 0 || a.slope.Aux > 1<<20 {
			continue
		}
		i := slices.IndexFunc(streams, func(s *stream) bool { return s.base == l.base })
		if i < 0 {
			i, streams = len(streams), append(streams, &stream{base: l.base, first: a.first, stride: a.slope.Aux})
		}
		streams[i].accesses = append(streams[i].accesses, place)
		streams[i].read, streams[i].written = streams[i].read || v.Op == ir.OpLoad, streams[i].written || v.Op == ir.OpStore
	}
	return streams
}

// chooseLanes returns the fewest lanes that give the widest stream whole vectors, or 0 if nothing is gained.
func chooseLanes(streams []*stream, bodySize int) int64 {
	widest, lanes := int64(0), int64(1)
	for _, s := range streams {
		widest = max(widest, s.stride)
	}
	for lanes*widest%vectorBytes != 0 && 2*lanes*widest <= streamBytes && 2*lanes*int64(bodySize) <= widenedBody {
		lanes *= 2
	}
	if lanes == 1 && !slices.ContainsFunc(streams, func(s *stream) bool { return len(s.accesses) > 1 }) {
		return 0
	}
	return lanes
}

// alignment returns what the stream's address is a multiple of in every turn, if it is at first.
func (s *stream) alignment(lanes int64) int64 {
	n := lanes * s.stride
	return min(n&-n, vectorBytes)
}

func addWideLoop(c *counted, e *evolution, streams []*stream, lanes int64) {
	checks, guard := e.guardChecks(slices.Compact([]*ir.Block{c.header, c.latch}))
	for _, s := range streams {
		misalignment := withConst(e.b, ir.OpAnd, asInteger(e.b, s.first), s.alignment(lanes)-1)
		guard = all(e.b, guard, withConst(e.b, ir.OpEq, misalignment, 0))
	}
	staged := len(c.blocks) == 1 && chooseStaged(c.header, streams, lanes, checks)
	disjoint := separation(e.b, streams)
	if disjoint != nil {
		guard = all(e.b, guard, disjoint)
	}
	c.close()
	f, thread, exit := c.header.Func, c.counter.Incoming(c.preheader), c.latch.Succs()[c.exitSide(c.latch)]
	enter, wide, tail := f.NewBlock(), f.NewBlock(), f.NewBlock()
	wide.Rolled, wide.Unrolled, c.header.Cold, c.header.Parallel = true, lanes > 1, true, false

	b := endWith(c.preheader)
	b.If(guard, enter, c.header)
	b.Block = enter
	groups := withConst(b, ir.OpDivU, c.limit, lanes)
	if staged {
		groups = withConst(b, ir.OpAnd, groups, -warpSize) // a warp takes a turn together or not at all
	}
	b.If(b.Op(ir.OpLtU, thread, groups), wide, tail)

	b.Block = wide
	group := b.Phi(ir.I64)
	inLockstep(b, c, withConst(b, ir.OpMul, group, lanes), lanes, streams, checks, disjoint != nil)
	next := b.Op(ir.OpAdd, group, c.step)
	group.AddIncoming(enter, thread)
	group.AddIncoming(b.Block, next)
	b.If(b.Op(ir.OpLtU, next, groups), wide, tail)
	b.Block.Terminator().Aux = nextWideTurn

	b.Block = tail
	if lanes == 1 {
		b.Jump(exit)
		return
	}
	left := b.Op(ir.OpAdd, withConst(b, ir.OpMul, groups, lanes), thread)
	c.counter.AddIncoming(tail, left)
	b.If(b.Op(ir.OpLtU, left, c.limit), c.header, exit)
}

// inLockstep writes the loop's body, less some checks, for the indices from first on.
func inLockstep(b *ir.Builder, c *counted, first *ir.Value, lanes int64, streams []*stream, checks []*ir.Value, disjoint bool) {
	cloners := make([]*cloner, lanes)
	for lane := range cloners {
		cloners[lane] = newCloner(b.Func)
		cloners[lane].values[c.counter] = withConst(b, ir.OpAdd, first, int64(lane))
	}
	// The addresses first, since staged streams are read before all else.
	inMemory, atFirst := make([]*ir.Value, len(streams)), map[*ir.Value]bool{}
	for i, s := range streams {
		inMemory[i] = b.Op(ir.OpAligned, b.Index(s.first, first, s.stride))
		if inMemory[i].Aux = s.alignment(lanes); disjoint {
			inMemory[i].Off = int64(object(s.base).ID) + 1
		}
		base := inMemory[i]
		if s.buffer != nil {
			if base = s.slot(b, lanes); s.read {
				s.copyRows(b, inMemory[i], lanes, false)
			}
		}
		for lane, cl := range cloners {
			cl.values[s.base], atFirst[s.base] = b.Offset(base, int64(lane)*s.stride), true
		}
	}
	syncIfStaged := func() {
		if slices.ContainsFunc(streams, func(s *stream) bool { return s.buffer != nil }) {
			b.Op(ir.OpSyncWarp)
		}
	}
	syncIfStaged()
	together := func(block *ir.Block) {
		for _, v := range body(block) {
			for _, cl := range cloners {
				if !atFirst[v] && !slices.Contains(checks, v) {
					cl.instruction(b, v)
				}
			}
		}
	}
	together(c.header)
	if c.latch != c.header {
		for _, cl := range cloners {
			copyMiddle(b, c.loop, cl)
		}
		together(c.latch)
	}
	syncIfStaged()
	for i, s := range streams {
		if s.buffer != nil && s.written {
			s.copyRows(b, inMemory[i], lanes, true)
			b.Op(ir.OpSyncWarp) // before the next turn fills the buffer
		}
	}
}

// copyMiddle writes the blocks between a loop's header and its latch, and leaves b where they meet.
func copyMiddle(b *ir.Builder, l *loop, c *cloner) {
	c.blocks[l.header], c.blocks[l.latch] = b.Block, b.Func.NewBlock()
	c.region(slices.DeleteFunc(slices.Clone(l.blocks), func(b *ir.Block) bool { return b == l.header || b == l.latch }))
	c.instruction(b, l.header.Terminator())
	b.Block = c.blocks[l.latch]
	for _, phi := range l.latch.Phis() {
		c.instruction(b, phi)
	}
}

// separation returns whether each written stream's argument overlaps no other's. It
// returns nil if that is not known, or is not needed because no stream's accesses have another's between them.
func separation(b *ir.Builder, streams []*stream) *ir.Value {
	needed := false
	var conds []*ir.Value
	for _, s := range streams {
		for _, t := range streams {
			x, y := object(s.base), object(t.base)
			if x == y || !s.written && !t.written {
				continue
			}
			extent := extentOf(y)
			if extent == nil {
				return nil
			}
			needed = needed || slices.ContainsFunc(t.accesses, func(place int) bool { return s.accesses[0] < place && place < slices.Max(s.accesses) })
			conds = append(conds, b.Op(ir.OpLeU, withConst(b, ir.OpMul, extent.Args[1], extent.Aux), b.Op(ir.OpSub, asInteger(b, x), asInteger(b, y))))
		}
	}
	if !needed {
		return nil
	}
	return all(b, conds...)
}

// extentOf returns the OpExtent of a kernel's argument, or nil.
func extentOf(p *ir.Value) *ir.Value {
	if isArgument(p) {
		for _, v := range p.Block.Func.Entry().Values {
			if v.Op == ir.OpExtent && v.Args[0] == p {
				return v
			}
		}
	}
	return nil
}
