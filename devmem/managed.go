package devmem

import (
	"context"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// AllocManaged returns n zeroed elements of managed memory, which the driver moves between the host
// and the GPUs as they touch it. The streams of every GPU can use it, and [ManagedHost] gives it to Go.
func AllocManaged[T any](s *driver.Stream, n int) (*Buffer[T], error) {
	return allocate[T]("devmem.AllocManaged", s, n, core.Request{Kind: core.Managed, Zero: true})
}

// ManagedHost is [Pinned.Host] for managed memory.
// On Windows and Jetson, the CPU must not touch managed memory while any kernel runs.
func ManagedHost[T any](ctx context.Context, mem Mem[T]) ([]T, error) {
	return hostSlice[T](ctx, "devmem.ManagedHost", SliceOf(mem).core())
}

// Prefetch enqueues the move of managed memory to the stream's device, which spares kernels the page faults.
func Prefetch[T any](s *driver.Stream, mem Mem[T]) error {
	return result(s, "devmem.Prefetch", core.Prefetch((*core.Stream)(s), SliceOf(mem).core().Mem, false))
}

// PrefetchToHost enqueues the move of managed memory to the host.
func PrefetchToHost[T any](s *driver.Stream, mem Mem[T]) error {
	return result(s, "devmem.PrefetchToHost", core.Prefetch((*core.Stream)(s), SliceOf(mem).core().Mem, true))
}

// Advice tells the driver how managed memory will be used. It changes speed, never results.
type Advice int

const (
	// NoAdvice takes back all earlier advice.
	NoAdvice = Advice(backend.NoAdvice)
	// ReadMostly keeps a copy wherever the memory is read, and makes writes slow.
	ReadMostly = Advice(backend.ReadMostly)
	// PreferDevice keeps the memory on the device where it can.
	PreferDevice = Advice(backend.PreferDevice)
	// PreferHost keeps the memory on the host where it can.
	PreferHost = Advice(backend.PreferHost)
	// AccessedByDevice keeps the memory mapped for the device, wherever it is.
	AccessedByDevice = Advice(backend.AccessedByDevice)
)

// Advise gives advice on how dev will use managed memory.
func Advise[T any](dev *driver.Device, mem Mem[T], advice Advice) error {
	return errs.In("devmem.Advise", (*core.Device)(dev).Advise(SliceOf(mem).core().Mem, backend.Advice(advice)))
}
