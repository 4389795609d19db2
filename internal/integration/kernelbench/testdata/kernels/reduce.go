package kernels

import (
	"math"

	"github.com/purecuda/purecuda/gpu"
)

//purecuda:for i reduce=+
func dot(i int, x, y []float32) float32 { return x[i] * y[i] }

func add(a, b float32) float32 { return a + b }

func larger(a, b float32) float32 { return max(a, b) }

//purecuda:kernel block=256 shared=scratch
func rowSums(t gpu.Thread, scratch *[32]float32, sums, x []float32, cols int) {
	row := t.BlockIndex().X
	var sum float32
	for j := range t.BlockStride(cols) {
		sum += x[row*cols+j]
	}
	if sum = gpu.BlockReduce(t, scratch, sum, add); t.ThreadIndex().X == 0 {
		sums[row] = sum
	}
}

//purecuda:kernel block=256 shared=scratch
func softmax(t gpu.Thread, scratch *[32]float32, y, x []float32, cols int) {
	row := t.BlockIndex().X
	in, out := x[row*cols:(row+1)*cols], y[row*cols:(row+1)*cols]
	top := float32(-math.MaxFloat32)
	for j := range t.BlockStride(cols) {
		top = max(top, in[j])
	}
	top = gpu.BlockReduce(t, scratch, top, larger)
	var sum float32
	for j := range t.BlockStride(cols) {
		sum += gpu.Exp(in[j] - top)
	}
	scale := 1 / gpu.BlockReduce(t, scratch, sum, add)
	for j := range t.BlockStride(cols) {
		out[j] = gpu.Exp(in[j]-top) * scale
	}
}

//purecuda:kernel block=256 shared=local
func histogram(t gpu.Thread, local *[256]uint32, counts []uint32, data []uint8, n int) {
	bin := t.ThreadIndex().X
	local[bin] = 0
	t.Sync()
	for i := range t.GridStride(n) {
		gpu.FetchAdd(&local[data[i]], 1)
	}
	t.Sync()
	gpu.FetchAdd(&counts[bin], local[bin])
}
