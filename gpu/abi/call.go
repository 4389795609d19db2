package abi

import (
	"unsafe"

	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/kernel/simt"
)

// A Call is one goroutine's share of a launch on the CPU.
type Call struct {
	// Index is where a loop keeps the indices that it is at, for the report of a panic.
	Index *[3]int

	part        *simt.Part
	args        []argument
	mem         [][]byte
	sharedBytes int
}

// Range returns where an index of a loop starts, and where it ends.
func (c *Call) Range(axis int) (start, end int) { return c.part.Start[axis], c.part.End[axis] }

// Unrolled announces a loop that takes n indices a turn and notes only the first, since a store for each would
// make the shortest kernels half again as slow. The line of a panic's call then tells the index. marker is
// a function literal on the line before the loop; the loop's first line notes the index, and each of the next n has one call.
func (c *Call) Unrolled(n int, marker func()) { c.part.Unrolled, c.part.Marker = n, marker }

// An argument is the bytes of a parameter. If it refers to memory, the first word stands for the address.
type argument struct {
	bytes   []byte
	use     int  // the index of that memory, or -1
	hasTags bool // the second word is a device address too, in the same allocation
}

// nothing is what an empty slice or array points to, since an argument is never nil.
var nothing uint64

// Arg returns argument i, counting those that were given to the [Launch], as the kernel's function takes it.
func Arg[T any](c *Call, i int) T {
	var v T
	arg, to := &c.args[i], elem.BytesOf(&v)
	if arg.use < 0 {
		copy(to, arg.bytes)
		return v
	}
	data := unsafe.Pointer(&nothing)
	if mem := c.mem[arg.use]; len(mem) > 0 {
		data = unsafe.Pointer(&mem[0])
	}
	pointers := 1
	*(*unsafe.Pointer)(unsafe.Pointer(&v)) = data
	if arg.hasTags {
		pointers = 2
		*(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(&v), wordBytes)) = unsafe.Add(data, arg.tagsOffset(c.mem[arg.use]))
	}
	copy(to[pointers*wordBytes:], arg.bytes[pointers*wordBytes:])
	return v
}

// tagsOffset returns how far a Tagged's tags are from its data.
func (a *argument) tagsOffset(data []byte) uint64 {
	var addresses [2]uint64
	if len(data) > 0 {
		copy(elem.BytesOf(&addresses), a.bytes)
	}
	return addresses[1] - addresses[0]
}

// SharedSlice returns new dynamic shared memory for a block.
func SharedSlice[T any](c *Call) []T {
	if size := elem.Size[T](); size > 0 && c.sharedBytes >= size {
		words := make([]uint64, intmath.CeilDiv(c.sharedBytes, wordBytes)) // aligned for any reinterpretation
		return unsafe.Slice((*T)(unsafe.Pointer(&words[0])), c.sharedBytes/size)
	}
	return []T{}
}
