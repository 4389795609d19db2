package interp

import (
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// benchmark reports the PTX instructions that one core runs in a second, counting
// each once for every thread that reaches it. Every check is on.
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

func BenchmarkKernels(b *testing.B) {
	const side, n = 1024, 1024 * 1024
	var d device
	p := d.load(b, readFile(b, "speed.ptx"))
	floats := func(i int) int { return int(math.Float32bits(1 / float32(i+3))) }
	x, y, z := d.words(n, floats).Base, d.words(n, floats).Base, d.words(n, nil).Base
	for _, c := range []struct {
		name, kernel string
		grid, block  [3]int
		args         []uint64
	}{
		{"saxpy", "saxpy", [3]int{n / 256, 1, 1}, [3]int{256, 1, 1}, []uint64{n, uint64(math.Float32bits(0.3)), x, y}},
		{"matmul", "matmul", [3]int{8, 8, 1}, [3]int{16, 16, 1}, []uint64{128, x, y, z}},
		{"transpose", "transpose", [3]int{side / 32, side / 8, 1}, [3]int{32, 8, 1}, []uint64{side, x, z}},
		{"sum", "sum", [3]int{n / 256, 1, 1}, [3]int{256, 1, 1}, []uint64{n, x, z}},
		{"one warp", "saxpy", [3]int{1, 1, 1}, [3]int{32, 1, 1}, []uint64{32, 0, x, y}},
	} {
		b.Run(c.name, func(b *testing.B) {
			k, l := d.prepare(b, p, c.kernel, 0, 0, c.args...)
			l.Grid, l.Block = c.grid, c.block
			benchmark(b, k, l)
		})
	}
}
