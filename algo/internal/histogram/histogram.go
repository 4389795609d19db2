package histogram

import (
	"math/bits"
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/launch"
	"github.com/purecuda/purecuda/algo/internal/tally"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// A job is a call whose arguments have been checked.
type job struct {
	s           *core.Stream
	counts, src core.Window
	size        int // of an element
	bins        Bins
	sign        uint64 // see format
}

// Count sets each int64 of counts to how many numbers of src, which are of type T, are in its bin.
func Count[T any](s *core.Stream, counts, src core.Window, bins Bins) error {
	var zero T
	order := keys.OrderOf[T](false)
	j := &job{s, counts, src, elem.Size[T](), bins, order.Flip}
	if err := core.Zero(s, counts); err != nil || src.Size() == 0 {
		return err
	}
	switch unsafe.Sizeof(zero) { // a constant, so the linker drops the kernels of other sizes
	case 1:
		return j.count8()
	case 2:
		return j.count16(zero)
	case 4:
		return j.count32(order.IsFloat())
	}
	return j.count64(order.IsFloat())
}

func (j *job) count8() error {
	if j.s.Device().RunsGo() {
		return j.runOnCPU(countBytesOnCPU)
	}
	var a launch.Args
	j.begin(&a, countBytesKernel)
	return a.RunGrid(j.grid(1), 0)
}

func (j *job) count16(zero any) error {
	switch zero.(type) {
	case half.Float16:
		return j.count(countInSharedUint16Binary16Kernel, countInGlobalUint16Binary16Kernel, countOnCPU[uint16, binary16])
	case half.BFloat16:
		return j.count(countInSharedUint16Brain16Kernel, countInGlobalUint16Brain16Kernel, countOnCPU[uint16, brain16])
	}
	return j.count(countInSharedUint16Int16sKernel, countInGlobalUint16Int16sKernel, countOnCPU[uint16, int16s])
}

func (j *job) count32(isFloat bool) error {
	if isFloat {
		return j.count(countInSharedUint32Binary32Kernel, countInGlobalUint32Binary32Kernel, countOnCPU[uint32, binary32])
	}
	return j.count(countInSharedUint32Int32sKernel, countInGlobalUint32Int32sKernel, countOnCPU[uint32, int32s])
}

func (j *job) count64(isFloat bool) error {
	if isFloat {
		return j.count(countInSharedUint64Binary64Kernel, countInGlobalUint64Binary64Kernel, countOnCPU[uint64, binary64])
	}
	return j.count(countInSharedUint64Int64sKernel, countInGlobalUint64Int64sKernel, countOnCPU[uint64, int64s])
}

// count enqueues the one of its arguments that suits the device and the number of bins.
func (j *job) count(inShared, inGlobal *abi.Kernel, onCPU cpuCounter) error {
	if j.s.Device().RunsGo() {
		return j.runOnCPU(onCPU)
	}
	const counterBytes = 4
	var a launch.Args
	windows := intmath.CeilDiv(j.bins.count, j.s.Device().Properties().MaxSharedPerBlock/counterBytes&^3)
	if windows > tuning.HistogramMaxWindows || j.bins.count > max(j.len()/tuning.HistogramMinPerBin, tuning.HistogramCacheSlots) {
		j.begin(&a, inGlobal)
		return a.RunGrid(j.grid(1), 0)
	}
	bins := intmath.CeilDiv(j.bins.count, windows)
	copies := min(1<<(bits.Len(uint(tuning.HistogramCopiesBytes/counterBytes/bins|1))-1), warp.Size)
	j.begin(&a, inShared)
	launch.Value(&a, window{uint32(bins), uint32(copies)})
	return a.RunGrid(j.grid(windows), intmath.RoundUp(bins*copies, 4)*counterBytes)
}

func (j *job) len() int { return j.src.Size() / j.size }

// begin begins a launch with the arguments that all kernels take.
func (j *job) begin(a *launch.Args, k *abi.Kernel) {
	a.Begin(k, j.s)
	a.Write(j.counts)
	a.Read(j.src)
	a.Int(j.len())
	launch.Value(a, j.sign)
	launch.Value(a, j.bins)
}

// grid returns one in which each of so many rows of blocks reads all elements.
func (j *job) grid(rows int) driver.Dim3 {
	limit := max(j.s.Device().Properties().Multiprocessors*tuning.HistogramBlocks/rows, 1)
	return driver.Dim3{X: tally.Blocks(j.len(), j.size, tuning.HistogramBlockBytes, limit), Y: rows}
}
