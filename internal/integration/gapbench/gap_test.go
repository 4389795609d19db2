package gapbench

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/optable/verify"
	"github.com/purecuda/purecuda/internal/testing/testkit"
)

var (
	seeds = flag.String("seeds", "1", "the seeds of the sweeps, with commas between them")
	sweep = flag.Int("sweep", 300, "the cases in each sweep")
)

const (
	sector = 32
	// longestColumn is the most bytes in a column whose two ends are a tenth of its sectors.
	longestColumn = 20 * sector
	calls         = 3 // in one timing
)

// touch enqueues the kernel on the matrix l in dst.
func touch(s *driver.Stream, dst devmem.Mem[byte], l optable.Layout, src devmem.Slice[uint32], prefetch bool) error {
	end := l.Start + l.Extent()
	c := kernelColumns{First: uint32(l.Start), Length: uint32(l.Rows * l.Elem), Stride: uint32(l.Stride * l.Elem), End: uint32(end)}
	return kernelTouch(s, driver.Linear(2*intmath.CeilDiv(end, sector)), dst, c, src, src.Len()/4, prefetch)
}

func TestTouchWritesEverySectorOfTheColumnsAndNothingElse(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	l := optable.Layout{Elem: 1, Rows: 70, Cols: 9, Stride: 75, Start: 3}
	const blank = 0xee
	dst := testkit.Upload(t, s, slices.Repeat([]byte{blank}, l.Start+l.Extent()))
	require.NoError(t, touch(s, dst, l, testkit.Alloc[uint32](t, s, 400).Slice(), true))
	reached, written := map[int]bool{}, map[int]bool{}
	for at, b := range testkit.Must(dst.Download(s)) {
		inside := at >= l.Start && (at-l.Start)%l.Stride < l.Rows
		assert.True(t, inside || b == blank, "byte %d is in a gap", at)
		reached[at/sector], written[at/sector] = reached[at/sector] || inside, written[at/sector] || b != blank
	}
	assert.Equal(t, reached, written)
}

// sharesSectors reports whether the case has short columns in dst that share sectors with gaps, and reads nothing there.
func sharesSectors(c optable.Case, l optable.Layout) bool {
	length, stride := l.Rows*l.Elem, l.Stride*l.Elem
	return c.Op.Operation().Src != optable.InPlace && l.Cols > 1 && l.BufferSize() <= math.MaxInt32 &&
		stride > length && length <= longestColumn && (l.Start|length|stride)%sector != 0
}

// BenchmarkPartialSectors reports two times over the case's floor: writes for the kernel that only writes,
// and bound for the one that also reads as many bytes as the floor counts for src.
func BenchmarkPartialSectors(b *testing.B) {
	s := drivertest.RealGPU(b).Stream()
	for seed := range strings.SplitSeq(*seeds, ",") {
		for _, c := range optable.Large.Sweep(*sweep, testkit.Must(strconv.ParseUint(seed, 10, 64))) {
			if plan := testkit.Must(c.Plan()); sharesSectors(c, plan.Dst) {
				b.Run(fmt.Sprintf("seed=%s/%s", seed, c.Name), func(b *testing.B) { benchmarkCase(b, s, plan) })
			}
		}
	}
}

func benchmarkCase(b *testing.B, s *driver.Stream, plan optable.Plan) {
	half, read := intmath.RoundUp(plan.Floor/2, sector), (plan.Floor-plan.Dst.Touched())/4
	dst := testkit.Keep(b, testkit.Must(devmem.AllocUninit[byte](s, max(plan.Dst.BufferSize(), half))))
	src := testkit.Keep(b, testkit.Must(devmem.AllocUninit[byte](s, 2*half+sector)))
	require.NoError(b, verify.Source.Fill(s, src.Slice()))
	words := testkit.Must(devmem.Reinterpret[uint32](src))
	seconds := func(call func() error) float64 {
		require.NoError(b, call())
		require.NoError(b, s.Sync())
		start := time.Now()
		for range calls {
			require.NoError(b, call())
		}
		require.NoError(b, s.Sync())
		return time.Since(start).Seconds()
	}
	// The better of the kernel with and without prefetching counts.
	best := func(src devmem.Slice[uint32]) float64 {
		return min(seconds(func() error { return touch(s, dst, plan.Dst, src, false) }), seconds(func() error { return touch(s, dst, plan.Dst, src, true) }))
	}
	var writes, bounds []float64
	for b.Loop() {
		floor := seconds(func() error { return devmem.Copy[byte](s, dst.Range(0, half), src.Range(0, half)) })
		writes, bounds = append(writes, best(words.Range(0, 0))/floor), append(bounds, best(words.Range(0, read))/floor)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slices.Min(writes), "writes/floor")
	b.ReportMetric(slices.Min(bounds), "bound/floor")
}
