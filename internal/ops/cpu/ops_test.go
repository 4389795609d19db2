package cpu

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	elements "github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/ops/inplace"
)

func TestTranspose(t *testing.T) {
	property(t, func(t *rapid.T, elem int) {
		rows, cols := shape(t, elem)
		dst, src := draw(t, elem, cols, rows), draw(t, elem, rows, cols)
		dst.expect(t, func() { Transpose(dst.Matrix, src.Matrix) }, func(i, j int) []byte { return src.element(j, i) })
	})
}

func TestCopyAndCollapse(t *testing.T) {
	property(t, func(t *rapid.T, elem int) {
		rows, cols := shape(t, elem)
		step := length(t, "step", 20)
		src, same, dst := draw(t, elem, rows, cols), draw(t, elem, rows, cols), draw(t, elem, (rows+step-1)/step, cols)
		same.expect(t, func() { Copy(same.Matrix, src.Matrix) }, src.element)
		dst.expect(t, func() { Collapse(dst.Matrix, src.Matrix, step) }, func(i, j int) []byte { return src.element(i*step, j) })
	})
}

func TestPad(t *testing.T) {
	property(t, func(t *rapid.T, elem int) {
		rows, cols := shape(t, elem)
		dst := draw(t, elem, rows, cols)
		src := draw(t, elem, length(t, "src rows", rows+1)-1, length(t, "src cols", cols+1)-1)
		dst.expect(t, func() { Pad(dst.Matrix, src.Matrix) }, func(i, j int) []byte {
			if i < src.Rows && j < src.Cols {
				return src.element(i, j)
			}
			return nil
		})
	})
}

func TestRotatePad(t *testing.T) {
	property(t, func(t *rapid.T, elem int) {
		domain, blocks, cols := length(t, "domain", 20), length(t, "blocks", 20), length(t, "cols", 10)
		padded := domain + length(t, "padding", 20) - 1
		dst, src := draw(t, elem, blocks*padded, cols), draw(t, elem, blocks*domain, cols)
		dst.expect(t, func() { RotatePad(dst.Matrix, src.Matrix, domain) }, func(i, j int) []byte {
			if i%padded < domain {
				return src.element((i/padded*domain+i%padded+1)%src.Rows, j)
			}
			return nil
		})
	})
}

func TestBroadcastFillAndLift(t *testing.T) {
	property(t, func(t *rapid.T, elem int) {
		rows, cols := shape(t, elem)
		dst, src := draw(t, elem, rows, cols), draw(t, elem, length(t, "src rows", rows+2), length(t, "src cols", cols+2))
		dst.expect(t, func() { Lift(dst.Matrix, src.Rows) }, func(i, j int) []byte { return dst.element(i%src.Rows, j) })
		dst.expect(t, func() { Broadcast(dst.Matrix, src.Matrix) }, func(i, j int) []byte { return src.element(i%src.Rows, j%src.Cols) })
		dst.expect(t, func() { Fill(dst.Matrix, src.element(0, 0)) }, func(int, int) []byte { return src.element(0, 0) })
	})
}

func TestSelectRows(t *testing.T) {
	property(t, func(t *rapid.T, elem int) {
		count, cols := shape(t, elem)
		src := draw(t, elem, length(t, "src rows", 30)-1, cols)
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		past := rapid.SampledFrom([]int{0, 0, 1, 1 << 31}).Draw(t, "past the end")
		var bad *BadIndex
		rows := make([]uint32, count)
		for k := range rows {
			if rows[k] = uint32(random.IntN(max(1, src.Rows+past))); int(rows[k]) >= src.Rows && bad == nil {
				bad = &BadIndex{k, rows[k]}
			}
		}
		want := func(k, j int) []byte {
			if int(rows[k]) < src.Rows {
				return src.element(int(rows[k]), j)
			}
			return nil
		}
		dst, turned, list := draw(t, elem, count, cols), draw(t, elem, cols, count), elements.Bytes(rows)
		dst.expect(t, func() { require.Equal(t, bad, SelectRows(dst.Matrix, src.Matrix, list)) }, want)
		turned.expect(t, func() { require.Equal(t, bad, SelectRowsTransposed(turned.Matrix, src.Matrix, list)) },
			func(j, k int) []byte { return want(k, j) })
	})
}

func TestSplitAndJoin(t *testing.T) {
	property(t, func(t *rapid.T, elem int) {
		n := length(t, "limbs", 12)
		rows, cols := shape(t, 2*n*elem)
		whole, joined := draw(t, n*elem, rows, cols), draw(t, n*elem, rows, cols)
		limb := func(i, j, k int) []byte { return whole.element(i, j)[k*elem:][:elem] }

		limbs := draw(t, elem, rows, n*cols)
		limbs.expect(t, func() { Split(limbs.Matrix, whole.Matrix) }, func(i, j int) []byte { return limb(i, j/n, j%n) })
		joined.expect(t, func() { Join(joined.Matrix, limbs.Matrix) }, whole.element)

		planar := Planar{limbs.sub(0, 0, rows, cols), n, cols * limbs.Stride}
		joined = draw(t, n*elem, rows, cols)
		limbs.expect(t, func() { SplitPlanar(planar, whole.Matrix) }, func(i, j int) []byte { return limb(i, j%cols, j/cols) })
		joined.expect(t, func() { JoinPlanar(joined.Matrix, planar) }, whole.element)
	})
}

func TestBitReverse(t *testing.T) {
	property(t, func(t *rapid.T, elem int) {
		bits := length(t, "bits", 13) - 1
		cols := length(t, "cols", max(2, 200>>bits))
		dst, src := draw(t, elem, 1<<bits, cols), draw(t, elem, 1<<bits, cols)
		want := func(i, j int) []byte {
			reversed := 0
			for bit := range bits {
				reversed = 2*reversed + i>>bit&1
			}
			return src.element(reversed, j)
		}
		dst.expect(t, func() { BitReverse(dst.Matrix, src.Matrix) }, want)
		src.expect(t, func() { BitReverse(src.Matrix, src.Matrix) }, want)
	})
}

// drawArray returns an array of either order, perhaps with gaps, and the memory round it.
func drawArray(t *rapid.T, elem int, dims []int) (Array, []byte) {
	a := Array{Elem: elem, Dims: dims, Strides: make([]int, len(dims))}
	rowMajor, gapAfter, size := rapid.Bool().Draw(t, "row-major"), rapid.IntRange(-3, len(dims)).Draw(t, "gap after"), 1
	for k := range dims {
		if rowMajor {
			k = len(dims) - 1 - k
		}
		if a.Strides[k], size = size, size*dims[k]; k == gapAfter {
			size += 3
		}
	}
	var memory []byte
	a.Data, memory = noise(t, size*elem)
	return a, memory
}

func TestPermute(t *testing.T) {
	property(t, func(t *rapid.T, elem int) {
		rank, count := length(t, "rank", maxAxes+1)-1, 1
		dims, permuted := make([]int, rank), make([]int, rank)
		for k := range dims {
			dims[k] = length(t, "dim", max(2, min(200/(rank*rank), 30000/(count*elem))))
			count *= dims[k]
		}
		axes := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "order"), 0)).Perm(rank)
		for k, from := range axes {
			permuted[k] = dims[from]
		}
		src, _ := drawArray(t, elem, dims)
		dst, memory := drawArray(t, elem, permuted)
		expectBytes(t, memory, func() { Permute(dst, src, axes) }, func() {
			for n := range count {
				to, from := 0, 0
				for k, dim := range permuted {
					to, from, n = to+n%dim*dst.Strides[k], from+n%dim*src.Strides[axes[k]], n/dim
				}
				copy(dst.Data[to*elem:][:elem], src.Data[from*elem:])
			}
		})
	})
}

func TestTransposeSquare(t *testing.T) {
	property(t, func(t *rapid.T, elem int) {
		n := length(t, "side", 20+150/elem)
		m := draw(t, elem, n, n)
		m.expect(t, func() { TransposeSquare(m.Matrix) }, func(i, j int) []byte { return m.element(j, i) })
	})
}

func TestFollow(t *testing.T) {
	property(t, func(t *rapid.T, elem int) {
		rows, cols := shape(t, elem)
		data, memory := noise(t, rows*cols*elem)
		plan := inplace.New(rows, cols, elem, max(elem, len(data)/length(t, "share", 20)))
		before := sample{Matrix: Matrix{bytes.Clone(data), elem, rows, cols, rows}}
		sample{Matrix{data, elem, cols, rows, cols}, memory}.expect(t,
			func() { RunPlan(plan, data, make([]byte, plan.Scratch)) }, func(i, j int) []byte { return before.element(j, i) })
	})
}

func TestEmptyDstMeansNoWork(t *testing.T) {
	for _, m := range []Matrix{{}, {Elem: 4, Cols: 4, Stride: 9}, {Elem: 4, Rows: 4, Stride: 4}, {Rows: 4, Cols: 4, Stride: 4}} {
		require.NotPanics(t, func() { // it has no memory to touch
			for _, op := range []func(dst, src Matrix){Copy, Transpose, Pad, Split, Join, Broadcast, BitReverse} {
				op(m, m)
			}
			RotatePad(m, m, 2)
			Collapse(m, m, 2)
			Lift(m, 1)
			Fill(m, make([]byte, m.Elem))
			TransposeSquare(m)
			require.Nil(t, SelectRows(m, m, nil))
			require.Nil(t, SelectRowsTransposed(m, m, nil))
		}, "%+v", m)
	}
}

func TestTransposeOfPlanesAndPixels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		elem, few, many := rapid.IntRange(1, 2).Draw(t, "elem"), rapid.IntRange(2, 8).Draw(t, "planes"), rapid.IntRange(1000, 1100).Draw(t, "pixels")
		pixels, planes := draw(t, elem, few, many), draw(t, elem, many, few)
		planes.expect(t, func() { Transpose(planes.Matrix, pixels.Matrix) }, func(i, j int) []byte { return pixels.element(j, i) })
		planes = draw(t, elem, many, few)
		pixels.expect(t, func() { Transpose(pixels.Matrix, planes.Matrix) }, func(i, j int) []byte { return planes.element(j, i) })
	})
}
