//go:build !nocuda && !android && !purego

package dl

import "unsafe"

// These are the addresses of the functions in the assembly file.
var trampolineAddr, trampoline24Addr, storeResultAddr, runBatchAddr uintptr

//go:linkname cgocall runtime.cgocall
//go:noescape
func cgocall(fn uintptr, arg unsafe.Pointer) int32

// run enters C as purego does, but without its pools and its 40 arguments, which cost a twentieth of a launch.
// c may be on the stack: trampoline has read it before a callback could move that.
func (c *call12) run() uintptr { return uintptr(uint32(cgocall(trampolineAddr, unsafe.Pointer(c)))) }

// runWide is run for a result of 64 bits. That comes back through c, which must therefore be on the heap.
func (c *call12) runWide() uintptr {
	cgocall(storeResultAddr, unsafe.Pointer(c))
	return c[0]
}

func (c *call24) run() uintptr { return uintptr(uint32(cgocall(trampoline24Addr, unsafe.Pointer(c)))) }

// run enters C once. b is on the heap, as that of a Batch is.
func (b *batch) run() { cgocall(runBatchAddr, unsafe.Pointer(b)) }
