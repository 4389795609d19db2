package interp

import (
	"strings"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// axisRegisters are the special registers with an x, y and z that a whole block shares.
// Each block is a cluster of its own.
var axisRegisters = map[string]func(b *block) [3]int{
	"%ntid":           func(b *block) [3]int { return b.shape },
	"%ctaid":          func(b *block) [3]int { return b.coords },
	"%nctaid":         func(b *block) [3]int { return b.launch.Grid },
	"%clusterid":      func(b *block) [3]int { return b.coords },
	"%nclusterid":     func(b *block) [3]int { return b.launch.Grid },
	"%cluster_ctaid":  func(*block) [3]int { return [3]int{} },
	"%cluster_nctaid": func(*block) [3]int { return [3]int{1, 1, 1} },
}

var laneRegisters = map[string]func(lane int) mask{
	"%laneid":      func(lane int) mask { return mask(lane) },
	"%lanemask_eq": laneMask,
	"%lanemask_lt": func(lane int) mask { return laneMask(lane) - 1 },
	"%lanemask_le": func(lane int) mask { return laneMask(lane)<<1 - 1 },
	"%lanemask_gt": func(lane int) mask { return -(laneMask(lane) << 1) },
	"%lanemask_ge": func(lane int) mask { return -laneMask(lane) },
}

var warpRegisters = map[string]func(w *warp) uint64{
	"%warpid":            func(w *warp) uint64 { return uint64(w.index) },
	"%nwarpid":           func(*warp) uint64 { return 64 },
	"%smid":              func(*warp) uint64 { return 0 },
	"%nsmid":             func(*warp) uint64 { return 1 },
	"%gridid":            func(*warp) uint64 { return 1 },
	"%cluster_ctarank":   func(*warp) uint64 { return 0 },
	"%cluster_nctarank":  func(*warp) uint64 { return 1 },
	"%dynamic_smem_size": func(w *warp) uint64 { return uint64(w.block.launch.SharedBytes) },
	"%total_smem_size":   func(w *warp) uint64 { return uint64(w.block.launch.SharedBytes + w.block.launch.kernel.sharedBytes) },
	"%envreg1":           func(w *warp) uint64 { return w.block.launch.workspace.Base >> 32 },
	"%envreg2":           func(w *warp) uint64 { return w.block.launch.workspace.Base },
	"%clock":             (*warp).tick,
	"%clock64":           (*warp).tick,
	"%clock_hi":          func(w *warp) uint64 { return w.tick() >> 32 },
	"%globaltimer":       (*warp).tick,
	"%globaltimer_lo":    (*warp).tick,
	"%globaltimer_hi":    func(w *warp) uint64 { return w.tick() >> 32 },
}

// tick reads the warp's clock. It moves only when read, and by a long step, so a
// kernel that waits for time to pass ends soon and gives the same result each run.
func (w *warp) tick() uint64 {
	w.clock += 1000
	return w.clock
}

// special returns the action that reads a special register into the first argument.
func (d *decoder) special(o syntax.Operand) action {
	axis := strings.Index("xyz", o.Selector)
	hasAxis := len(o.Selector) == 1 && axis >= 0
	switch shared, ofLane, ofWarp := axisRegisters[o.Name], laneRegisters[o.Name], warpRegisters[o.Name]; {
	case o.Value.Bits != 0 || o.Negated || o.Minus || o.Index != nil:
	case hasAxis && o.Name == "%tid":
		return func(w *warp, in *instr, m mask) { w.arg(in, 0).assign(&w.tid[axis], m) }
	case hasAxis && shared != nil:
		return func(w *warp, in *instr, m mask) { w.arg(in, 0).fill(uint64(shared(w.block)[axis]), m) }
	case o.Selector != "":
	case o.Name == "%reserved_smem_offset_1":
		addr := d.sharedAddress(reservedShared)
		return func(w *warp, in *instr, m mask) { w.arg(in, 0).fill(addr, m) }
	case ofWarp != nil:
		return func(w *warp, in *instr, m mask) { w.arg(in, 0).fill(ofWarp(w), m) }
	case ofLane != nil:
		var values vec
		for lane := range values {
			values[lane] = uint64(ofLane(lane))
		}
		return func(w *warp, in *instr, m mask) { w.arg(in, 0).assign(&values, m) }
	}
	return d.unsupported("of %s, which is neither declared nor a supported special register", strings.TrimSuffix(o.Name+"."+o.Selector, "."))
}
