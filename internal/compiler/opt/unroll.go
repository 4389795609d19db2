package opt

// The pass "unroll" unrolls loops whose count is a constant, which it finds by
// running the loop's test on constants. That many copies of the body replace
// the loop. Each keeps its other ways out, such as a break, so every path runs
// the same instructions as before.

import (
	"cmp"
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func unrollConstantLoops(f *ir.Func) bool {
	total := size(f.Blocks)
	unroll := func(l *loop) bool {
		n := size(l.blocks)
		limit := unrolledLoop
		if indexesLocalArray(l) {
			limit = unrolledArrays
		} else if !l.innermost {
			return false
		}
		trips := tripCount(l, min(maxTrips, max(limit/max(n, 1), 1)))
		if trips == 0 || total+n*trips > unrolledTotal || l.isKeptRolled() {
			return false
		}
		total += n * trips
		replicate(l, trips)
		return true
	}
	// An outer loop is judged once its inner ones are unrolled and cleaned up.
	return eachLoop(f, -1, func(l *loop) bool { return l.innermost && unroll(l) }) || eachLoop(f, 1, unroll)
}

// tripCount returns how often the loop's latch is reached, or 0 if that is unknown or above limit.
func tripCount(l *loop, limit int) int {
	side := l.exitSide(l.latch)
	if side < 0 {
		return 0
	}
	known := map[*ir.Value]*ir.Value{}
	var valueOf func(v *ir.Value) *ir.Value
	valueOf = func(v *ir.Value) *ir.Value {
		if x, ok := known[v]; ok || v.IsConst() {
			return cmp.Or(x, v)
		}
		if !l.defines(v) || !v.Op.IsPure() {
			return v
		}
		args := make([]*ir.Value, len(v.Args))
		for i, a := range v.Args {
			args[i] = valueOf(a)
		}
		known[v] = evaluate(l.header.Func, v.Op, v.Type, args)
		return cmp.Or(known[v], v)
	}
	from := l.preheader
	for trips := 1; trips <= limit; trips++ {
		next := map[*ir.Value]*ir.Value{}
		for _, phi := range l.header.Phis() {
			if x := valueOf(phi.Incoming(from)); x.IsConst() {
				next[phi] = x
			}
		}
		known, from = next, l.latch
		switch cond := valueOf(l.latch.Terminator().Args[0]); {
		case !cond.IsConst():
			return 0
		case cond.Aux == int64(1-side):
			return trips
		}
	}
	return 0
}

// indexesLocalArray reports whether the loop's counters alone give an index into an array that could be in registers.
func indexesLocalArray(l *loop) bool {
	return contains(l.blocks, func(v *ir.Value) bool {
		if v.Op != ir.OpAddPtr {
			return false
		}
		if array := object(v); array.Op != ir.OpAlloca || array.Aux > maxPromoted {
			return false
		}
		seen, counts := map[*ir.Value]bool{}, false
		var onlyCounters func(v *ir.Value) bool
		onlyCounters = func(v *ir.Value) bool {
			if seen[v] || v.Block == nil {
				return true
			}
			seen[v] = true
			counts = counts || v.Op == ir.OpPhi && v.Block == l.header
			return (v.Op == ir.OpPhi || v.Op == ir.OpLoad || v.Op.IsPure()) && len(v.Args) > 0 &&
				!slices.ContainsFunc(v.Args, func(a *ir.Value) bool { return !onlyCounters(a) })
		}
		return onlyCounters(v.Args[1]) && counts
	})
}

// replicate replaces a loop that ends after trips iterations by copies of its body.
func replicate(l *loop, trips int) {
	l.close()
	from, target := l.preheader, l.header
	values := l.incoming(from, newCloner(l.header.Func))
	for range trips {
		c := l.copyBody(values)
		header := c.block(l.header)
		header.Cold, header.Rolled, header.Parallel = false, false, false
		retarget(from, target, header)
		from, target, values = c.block(l.latch), header, l.incoming(l.latch, c)
	}
	endWith(from).Jump(l.latch.Succs()[l.exitSide(l.latch)])
}
