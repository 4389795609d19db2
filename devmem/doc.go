// Package devmem is typed memory on a device: who owns it, and how it is copied.
//
// A [Buffer] owns device memory, and a [Slice] is a window on it. [Pinned] is host memory that can be
// copied in the background, and a [Mirror] keeps one vector on the host and on any number of devices.
//
// # Rules
//
// These come on top of those in package driver.
//
// Elements are pointer-free Go types of any size, and are moved bit for bit. Other types are refused
// with [ErrElemType].
//
// Free takes effect behind every stream that used the memory, without blocking. Use after Free is an error.
// The garbage collector frees what is forgotten, never what is in use, and an allocation that finds
// the device full collects before it fails.
//
// New memory is ready for every stream: one that uses it first waits for the allocation and its first
// contents. All other order between streams is the program's to give.
//
// A copy with a plain Go slice is done with that slice when it returns. Only pinned memory is copied
// in the background, and it stays alive until the copy ends.
//
// A slicing method returns a value that carries its error, which Err and the first use return.
// Range is half-open, as in Go. Read-only is a flag on the value.
package devmem
