// Package interp runs PTX kernels on the host and reports the bugs they show.
//
// Load places a module's variables. Program.Kernel decodes a kernel and its
// callees, once, into closures that each run one instruction for the 32 lanes of
// a warp. Kernel.Run spreads the blocks over workers. A block stays on one
// worker, so only global memory is shared between goroutines.
//
// Decoding is in kernel.go, decode.go, scope.go and operand.go, and then flow.go
// and slots.go lay a function out. Scheduling goes from launch.go down through
// worker.go and block.go to warp.go. The checks are in address.go (bounds), race.go
// and ordering.go (races), and collective.go and taint.go (warp masks).
//
// Each op_*.go file holds one family of instructions, listed in opcodes.go.
// docs/interpreter.md says what is supported and what is checked.
package interp

// Limits on a kernel. Program.Kernel or Kernel.Run refuses one that passes them.
const (
	MaxInstructions    = 1 << 20   // in a kernel and its callees
	MaxConstants       = 1 << 17   // distinct immediates in a kernel and its callees
	MaxRegisters       = 1 << 15   // held at once by a thread, over all its calls
	MaxCallDepth       = 1024      // of device functions
	MaxLocalBytes      = 512 << 10 // of a thread's stack
	MaxSharedBytes     = 256 << 10 // static and dynamic together
	MaxSharedVariables = 4000      // used by one kernel
	MaxParamBytes      = 32764     // of a kernel
	MaxBlockThreads    = 1024
	MaxOutputBytes     = 16 << 20 // that one launch prints; the rest is dropped
)

// Poison is the byte that fills uninitialised memory and registers in a strict
// launch. Repeated, it is a large number in every type and never a valid address.
const Poison = 0xDB

const poisonWord = Poison * 0x0101010101010101
