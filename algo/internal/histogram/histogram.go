package histogram

import (
	"math/bits"
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/launch"
	"github.com/purecuda/purecuda/algo/internal/tally"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// A job is a call whose arguments have been checked.
type job struct {
	counts, src core.Window
	bins        Bins
	sign        uint64 // see format
}

// Count sets each int64 of counts to how many numbers of src, which are of type T, are in its bin.
func Count[T any](s *core.Stream, counts, src core.Window, bins Bins) error {
	var zero T
	order := keys.OrderOf[T](false)
	j := &job{counts, src, bins, order.Flip}
	if err := core.Zero(s, counts); err != nil || src.Size() == 0 {
		return err
	}
	switch unsafe.Sizeof(zero) { // a constant, so the linker drops the kernels of other sizes
	case 1:
		return j.countBytes(s)
	case 2:
		switch any(zero).(type) {
		case half.Float16:
			return count[uint16, binary16](s, j, CountInSharedUint16Binary16, CountInGlobalUint16Binary16)
		case half.BFloat16:
			return count[uint16, brain16](s, j, CountInSharedUint16Brain16, CountInGlobalUint16Brain16)
		}
		return count[uint16, int16s](s, j, CountInSharedUint16Int16s, CountInGlobalUint16Int16s)
	case 4:
		if order.IsFloat() {
			return count[uint32, binary32](s, j, CountInSharedUint32Binary32, CountInGlobalUint32Binary32)
		}
		return count[uint32, int32s](s, j, CountInSharedUint32Int32s, CountInGlobalUint32Int32s)
	}
	if order.IsFloat() {
		return count[uint64, binary64](s, j, CountInSharedUint64Binary64, CountInGlobalUint64Binary64)
	}
	return count[uint64, int64s](s, j, CountInSharedUint64Int64s, CountInGlobalUint64Int64s)
}

func (j *job) countBytes(s *core.Stream) error {
	if s.Device().RunsGo() {
		return j.runOnCPU(s, func(counts []int64, src []byte) error { return countBytesOnCPU(j, counts, src) })
	}
	n := j.src.Size()
	return CountBytes((*driver.Stream)(s), config(s, n, 1, 1), launch.Slice[int64](j.counts), launch.Slice[uint8](j.src), n, j.sign, j.bins)
}

func count[W keys.Word, F format[W]](s *core.Stream, j *job,
	inShared func(*driver.Stream, driver.LaunchConfig, devmem.Mem[int64], devmem.Mem[W], int, uint64, Bins, window) error,
	inGlobal func(*driver.Stream, driver.LaunchConfig, devmem.Mem[int64], devmem.Mem[W], int, uint64, Bins) error,
) error {
	if s.Device().RunsGo() {
		return j.runOnCPU(s, func(counts []int64, src []byte) error { return countOnCPU[W, F](j, counts, src) })
	}
	const counterBytes = 4
	counts, src, size := launch.Slice[int64](j.counts), launch.Slice[W](j.src), elem.Size[W]()
	n := src.Len()
	windows := intmath.CeilDiv(j.bins.count, s.Device().Properties().MaxSharedPerBlock/counterBytes&^3)
	if windows > tuning.HistogramMaxWindows || j.bins.count > max(n/tuning.HistogramMinPerBin, tuning.HistogramCacheSlots) {
		return inGlobal((*driver.Stream)(s), config(s, n, size, 1), counts, src, n, j.sign, j.bins)
	}
	bins := intmath.CeilDiv(j.bins.count, windows)
	copies := min(1<<(bits.Len(uint(tuning.HistogramCopiesBytes/counterBytes/bins|1))-1), warp.Size)
	cfg := config(s, n, size, windows)
	cfg.SharedBytes = intmath.CeilDiv(bins*copies, 4) * 4 * counterBytes
	return inShared((*driver.Stream)(s), cfg, counts, src, n, j.sign, j.bins, window{uint32(bins), uint32(copies)})
}

// config returns a grid in which each of so many rows of blocks reads all n elements.
func config(s *core.Stream, n, size, rows int) driver.LaunchConfig {
	limit := max(s.Device().Properties().Multiprocessors*tuning.HistogramBlocks/rows, 1)
	return driver.LaunchConfig{Grid: driver.Dim3{X: tally.Blocks(n, size, tuning.HistogramBlockBytes, limit), Y: rows}}
}
