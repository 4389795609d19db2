package interp

import (
	"math"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// benchmark reports the PTX instructions that one core runs in a second, counting
// each once for every thread that reaches it. The usual checks are on.
func benchmark(b *testing.B, k *Kernel, l *Launch) {
	var instructions int64
	for b.Loop() {
		run := &launch{Launch: *l, kernel: k}
		run.execute()
		require.Nil(b, run.fault)
		instructions += run.instructions.Load()
	}
	b.ReportMetric(float64(instructions)/1e6/b.Elapsed().Seconds()/float64(runtime.GOMAXPROCS(0)), "Minstr/s/core")
}

// eachSpeedCase runs a benchmark for each kernel of speed.cu. touched is the bytes of global memory that its launch touches.
func eachSpeedCase(b *testing.B, run func(b *testing.B, k *Kernel, l *Launch, touched int)) {
	const side, n = 1024, 1024 * 1024
	var d device
	p := d.load(b, readFile(b, "speed.ptx"))
	floats := func(i int) int { return int(math.Float32bits(1 / float32(i+3))) }
	x, y, z := d.words(n, floats).Base, d.words(n, floats).Base, d.fresh(n).Base
	for _, c := range []struct {
		name, kernel string
		grid, block  [3]int
		args         []uint64
		touched      int
	}{
		{"saxpy", "saxpy", [3]int{n / 256, 1, 1}, [3]int{256, 1, 1}, []uint64{n, uint64(math.Float32bits(0.3)), x, y}, 8 * n},
		{"matmul", "matmul", [3]int{8, 8, 1}, [3]int{16, 16, 1}, []uint64{128, x, y, z}, 12 * 128 * 128},
		{"naive matmul", "naive_matmul", [3]int{8, 8, 1}, [3]int{16, 16, 1}, []uint64{128, x, y, z}, 12 * 128 * 128},
		{"stencil", "stencil", [3]int{side / 32, side / 8, 1}, [3]int{32, 8, 1}, []uint64{side, x, z}, 8 * n},
		{"transpose", "transpose", [3]int{side / 32, side / 8, 1}, [3]int{32, 8, 1}, []uint64{side, x, z}, 8 * n},
		{"bytes", "scramble_bytes", [3]int{n / 256, 1, 1}, [3]int{256, 1, 1}, []uint64{n, y}, n},
		{"sum", "sum", [3]int{n / 256, 1, 1}, [3]int{256, 1, 1}, []uint64{n, x, y}, 4 * n},
		{"one warp", "saxpy", [3]int{1, 1, 1}, [3]int{32, 1, 1}, []uint64{32, 0, x, y}, 256},
	} {
		b.Run(c.name, func(b *testing.B) {
			k, l := d.prepare(b, p, c.kernel, 0, 0, c.args...)
			l.Grid, l.Block = c.grid, c.block
			run(b, k, l, c.touched)
		})
	}
}

func BenchmarkKernels(b *testing.B) {
	eachSpeedCase(b, func(b *testing.B, k *Kernel, l *Launch, _ int) { benchmark(b, k, l) })
}

// BenchmarkStrict reports the speed of a strict launch over that of one with the usual checks,
// and the bytes of its shadow for each that it touches.
func BenchmarkStrict(b *testing.B) {
	eachSpeedCase(b, func(b *testing.B, k *Kernel, l *Launch, touched int) {
		took := map[bool]time.Duration{}
		for b.Loop() {
			for _, l.Strict = range []bool{false, true} {
				start := time.Now()
				_, err := k.Run(l)
				took[l.Strict] += time.Since(start)
				require.NoError(b, err)
			}
		}
		b.ReportMetric(float64(took[false])/float64(took[true]), "strict/usual")
		b.ReportMetric(float64(shadowBytes(b, k, l))/float64(touched), "shadow/byte")
	})
}

// shadowBytes returns the heap that a strict launch's shadow holds when the launch ends.
func shadowBytes(t testing.TB, k *Kernel, l *Launch) int {
	run := &launch{Launch: *l, kernel: k}
	run.Strict = true
	run.execute()
	require.Nil(t, run.fault)
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	with := heap()
	clear(run.shadows)
	defer runtime.KeepAlive(run)
	return with - heap()
}
