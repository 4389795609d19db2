package gokernels

import "github.com/purecuda/purecuda/gpu"

// turn transposes through shared memory.
//
//purecuda:kernel block=32,8 shared=tile
func turn(t gpu.Thread, tile *[32 * 33]float32, dst, src gpu.Matrix[float32]) {
	staged := gpu.NewMatrix(tile[:], 32, 32, 33)
	x, row, col := t.ThreadIndex().X, 32*t.BlockIndex().X, 32*t.BlockIndex().Y
	for y := t.ThreadIndex().Y; y < 32; y += 8 {
		if row+x < src.Rows() && col+y < src.Cols() {
			staged.Set(x, y, src.At(row+x, col+y))
		}
	}
	t.Sync()
	for y := t.ThreadIndex().Y; y < 32; y += 8 {
		if col+x < dst.Rows() && row+y < dst.Cols() {
			dst.Set(col+x, row+y, staged.At(y, x))
		}
	}
}

// readViews reads element (i, j) of one matrix in each of its forms.
//
//purecuda:for i,j
func readViews(i, j int, got gpu.Matrix[[8]uint32], m gpu.Matrix[uint32], a gpu.Array[uint32], w gpu.Wrapping[uint32], p gpu.PtrAndStride[uint32]) {
	n := i + j*m.Rows()
	got.Set(i, j, [8]uint32{
		m.Range(i, m.Rows(), j, m.Cols()).Col(0)[0], *m.Linear(n), a.Range(0, j, j+1).At(0, i), *a.Linear(n),
		w.At(i-3*w.Rows(), j+w.Cols()), p.At(i, j), p.Matrix(m.Rows(), m.Cols()).At(i, j),
		gpu.Reinterpret[uint32](gpu.ReinterpretMatrix[uint16](m).Col(j))[i],
	})
}

// rotateLimbs moves each limb to the plane before.
//
//purecuda:for i,j
func rotateLimbs(i, j int, p gpu.Planar[uint64]) {
	var e [3]uint64
	p.Load(i, j, e[:])
	e = [3]uint64{e[1], e[2], e[0]}
	p.Store(i, j, e[:])
}

// flipTags turns each int16, which has tag 0, into a float64, and each float64 into an int16.
//
//purecuda:for i
func flipTags(i int, x gpu.Tagged) {
	if x.Tag(i) == 0 {
		gpu.TaggedSet(x, i, 1, float64(gpu.TaggedAt[int16](x, i, 0)))
	} else {
		gpu.TaggedSet(x, i, 0, int16(gpu.TaggedAt[float64](x, i, 1)))
	}
}
