package histogram

import (
	"sync/atomic"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/parallel"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
)

// A cpuCounter adds the numbers of src to counts.
type cpuCounter func(j *job, counts []int64, src []byte) error

func (j *job) runOnCPU(count cpuCounter) error {
	return core.RunGoKernel(j.s, func(mem [][]byte) error { return count(j, elem.Slice[int64](mem[0]), mem[1]) },
		core.Use{Name: "counts", Mem: j.counts, Access: core.Write}, core.Use{Name: "src", Mem: j.src, Access: core.Read})
}

// part returns the i-th of n parts of x.
func part[T any](x []T, i, n int) []T { return x[len(x)*i/n : len(x)*(i+1)/n] }

func countBytesOnCPU(j *job, counts []int64, src []byte) error {
	workers := parallel.Workers(len(src))
	return parallel.For(workers, func(worker int) {
		var totals [4][256]int64 // so that a run of one value is not one chain of stores and loads
		for i, x := range part(src, worker, workers) {
			totals[i&3][x]++
		}
		for x := range 256 {
			if bin, ok := find[uint64](&j.bins, integer[uint8]{}.value(uint8(x), uint8(j.sign))); ok {
				atomic.AddInt64(&counts[bin], totals[0][x]+totals[1][x]+totals[2][x]+totals[3][x])
			}
		}
	})
}

// countOnCPU gives each worker its own counts, and has no more workers than keep those within 5% of the bytes of src.
func countOnCPU[W keys.Word, F format[W]](j *job, counts []int64, src []byte) error {
	workers := min(parallel.Workers(len(src)), len(src)/20/j.counts.Size())
	if workers <= 1 {
		countRun[W, F](j, counts, elem.Slice[W](src))
		return nil
	}
	return parallel.For(workers, func(worker int) {
		own := make([]int64, len(counts))
		countRun[W, F](j, own, part(elem.Slice[W](src), worker, workers))
		for bin, n := range own {
			atomic.AddInt64(&counts[bin], n)
		}
	})
}

func countRun[W keys.Word, F format[W]](j *job, counts []int64, run []W) {
	var f F
	for _, x := range run {
		if bin, ok := find[uint64](&j.bins, f.value(x, W(j.sign))); ok {
			counts[bin]++
		}
	}
}
