// Package launch has what the algorithms share to enqueue kernels: untyped arguments, and scratch memory.
package launch

import (
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/views"
)

func bytesOf(w core.Window) devmem.Slice[byte] {
	return unwrap.Slice[byte](core.Span{Mem: w, Len: w.Size()})
}

// Args is a launch, on a GPU, of a kernel that has no launcher. Its first error sticks, and Run returns it.
type Args struct {
	launch abi.Launch
}

// Begin begins a launch of k.
func (a *Args) Begin(k *abi.Kernel, s *core.Stream) { a.launch.Begin(k, (*driver.Stream)(s)) }

// Read gives w to a parameter that is a pointer.
func (a *Args) Read(w core.Window) {
	abi.Pointer(&a.launch, "src", bytesOf(w), w.Size(), driver.Read)
}

// Write is Read for memory that the kernel writes.
func (a *Args) Write(w core.Window) {
	abi.Pointer(&a.launch, "dst", bytesOf(w), w.Size(), driver.Write)
}

// ReadMatrix gives m to a parameter that is a gpu.Matrix. Unlike with Read, the gaps between its columns are not used.
func (a *Args) ReadMatrix(m *core.Matrix) {
	abi.View(&a.launch, "src", core.Seal[views.Matrix[byte]](*m), driver.Read) // m knows the size of its elements
}

// WriteMatrix is ReadMatrix for a matrix that the kernel writes.
func (a *Args) WriteMatrix(m *core.Matrix) {
	abi.View(&a.launch, "dst", core.Seal[views.Matrix[byte]](*m), driver.Write)
}

// Int gives an int.
func (a *Args) Int(n int) { abi.Value(&a.launch, n) }

// Value gives a pointer-free value.
func Value[T any](a *Args, v T) { abi.Value(&a.launch, v) }

// Run enqueues that many blocks, each with sharedBytes of dynamic shared memory.
func (a *Args) Run(blocks, sharedBytes int) error { return a.RunBlocks(blocks, 0, sharedBytes) }

// RunBlocks is Run for a kernel whose block is not fixed.
func (a *Args) RunBlocks(blocks, threads, sharedBytes int) error {
	return a.launch.RunThreads(driver.LaunchConfig{Grid: driver.Dim3{X: blocks}, Block: driver.Dim3{X: threads}, SharedBytes: sharedBytes}, nil)
}

// RunGrid is Run for a grid of several rows of blocks.
func (a *Args) RunGrid(grid driver.Dim3, sharedBytes int) error {
	return a.launch.RunThreads(driver.LaunchConfig{Grid: grid, SharedBytes: sharedBytes}, nil)
}
