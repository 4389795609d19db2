package codegen

import "github.com/purecuda/purecuda/internal/compiler/ir"

// allLanes is the mask of every warp operation. Lanes that have exited take no part.
const allLanes = "0xffffffff"

var axisRegisters = map[ir.Op]string{ir.OpThreadIdx: "%tid.", ir.OpBlockIdx: "%ctaid.", ir.OpBlockDim: "%ntid.", ir.OpGridDim: "%nctaid."}

var axes = [3]string{"x", "y", "z"}

// shuffleModes has, for each mode, the farthest lane that it may read.
var shuffleModes = [...]struct {
	name     string
	lastLane int
}{ir.ShuffleIndex: {"idx", 31}, ir.ShuffleUp: {"up", 0}, ir.ShuffleDown: {"down", 31}, ir.ShuffleXor: {"bfly", 31}}

func (e *function) thread(v *ir.Value) {
	switch v.Op {
	case ir.OpFence:
		e.emit("membar.gl")
	case ir.OpLane:
		e.set(v, "mov.u32", "%laneid")
	case ir.OpSharedBytes:
		e.set(v, "mov.u32", "%dynamic_smem_size")
	case ir.OpBarrier:
		e.emit("bar.sync 0")
	case ir.OpBarrierCount:
		e.set(v, "bar.red.popc.u32", 0, e.compute(pred, "setp.eq.u32", 0, 0))
	case ir.OpSyncWarp:
		e.emit("bar.warp.sync %s", allLanes)
	case ir.OpBallot:
		e.set(v, "vote.sync.ballot.b32", e.operand(v.Args[0]), allLanes)
	case ir.OpShuffle:
		mode := shuffleModes[v.Aux]
		e.set(v, "shfl.sync."+mode.name+".b32", e.register(v.Args[0]), e.operand(v.Args[1]), mode.lastLane, allLanes)
	default:
		e.set(v, "mov.u32", axisRegisters[v.Op]+axes[v.Aux])
	}
}
