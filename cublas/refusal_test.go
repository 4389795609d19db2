package cublas_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/cublas"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

func TestGemmRefuses(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		c, a, b := filled[float32](t, s, 2, 4, 7), filled[float32](t, s, 2, 3, 1), filled[float32](t, s, 3, 4, 1)
		square, bytes, ints := filled[float32](t, s, 4, 4, 7), filled[int8](t, s, 8, 8, 1), filled[int32](t, s, 4, 4, 7)
		halves, aligned := zeros[half.Float16](t, s, 4, 4), bytes.Range(0, 4, 0, 4)
		freed := Must(devmem.Alloc[float32](s, 6))
		require.NoError(t, freed.Free())
		elsewhere := zeros[float32](t, drivertest.NewGPU(t).Stream(), 2, 3)
		shifted := Must(devmem.Reinterpret[complex64](Alloc[float32](t, s, 3).Range(1, 3)))
		one := zeros[complex64](t, s, 1, 1)

		for _, test := range []struct {
			err, kind error
			text      string
		}{
			{cublas.Gemm(nil, c, a, b), driver.ErrArgument, "the stream is nil"},
			{cublas.Gemm(s, c, nil, b), driver.ErrArgument, "a: the view is nil"},
			{cublas.Gemm(s, c, a, b.Chunk(1, 8)), devmem.ErrRange, "b: "},
			{cublas.Gemm(s, c.ReadOnly(), a, b), devmem.ErrReadOnly, "c: it is read-only"},
			{cublas.Gemm(s, c, freed.Slice(), b), devmem.ErrFreed, "a: its 24 bytes"},
			{cublas.Gemm(s, c, elsewhere, b), driver.ErrWrongDevice, "a: it belongs to"},

			{cublas.Gemm(s, c, a, square), cublas.ErrShape, "a is 2x3 and b is 4x4, but the 3 columns of the one must match the 4 rows of the other"},
			{cublas.Gemm(s, c, a, b, cublas.TransA()), ops.ErrShape, "the transpose of a is 3x2 and b is 3x4"},
			{cublas.Gemm(s, square, a, b), cublas.ErrShape, "c is 4x4, want 2x4: a is 2x3 and b is 3x4"},
			{cublas.Gemm(s, c, a, b, cublas.BatchAxis(0)), driver.ErrArgument, "BatchAxis is for GemmBatched"},

			{cublas.Gemm(s, square, square, zeros[float32](t, s, 4, 4)), devmem.ErrOverlap, "c overlaps a, which starts +0 bytes from it"},
			{cublas.Gemm(s, square.Chunk(0, 2), a, square.Chunk(1, 3)), devmem.ErrOverlap, "c overlaps b, which starts +4 bytes from it"},

			{cublas.Gemm(s, halves, square, square), devmem.ErrElemType, "cannot multiply float32 into half.Float16"},
			{cublas.Gemm(s, zeros[half.BFloat16](t, s, 4, 4), halves, halves), devmem.ErrElemType, "half.Float16 into half.BFloat16"},
			{cublas.Gemm(s, zeros[int32](t, s, 4, 4), ints, ints), devmem.ErrElemType, "int32 into int32"},
			{cublas.Gemm(s, zeros[int8](t, s, 4, 4), aligned, aligned), devmem.ErrElemType, "int8 into int8"},
			{cublas.Gemm(s, square, aligned, aligned), devmem.ErrElemType, "int8 into float32"},
			{cublas.Gemm(s, views.Matrix[uint32]{}, views.Matrix[uint32]{}, views.Matrix[uint32]{}), devmem.ErrElemType, "uint32 into uint32"},

			{cublas.Gemm(s, c, a, b, cublas.Scale(1i, 0)), driver.ErrArgument, "alpha is (0+1i), but the matrices are real"},
			{cublas.Gemm(s, c, a, b, cublas.Scale(1, 1e39)), driver.ErrArgument, "beta has a magnitude of 1e+39, which overflows float32"},
			{cublas.Gemm(s, ints, aligned, aligned, cublas.Scale(0.5, 0)), driver.ErrArgument, "alpha is 0.5, but for matrices of int8 it must be an int32"},
			{cublas.Gemm(s, ints, aligned, aligned, cublas.Scale(1, math.MaxInt32+1.0)), driver.ErrArgument, "beta is 2.147483648e+09"},
			{cublas.Gemm(s, ints, aligned, aligned, cublas.Scale(math.NaN(), 0)), driver.ErrArgument, "alpha is NaN"},

			{cublas.Gemm(s, shifted, one, one), driver.ErrArgument, "c starts 4 bytes past a multiple of 8"},
		} {
			Refused(t, test.err, test.kind, "cublas.Gemm: ", test.text)
		}
		assert.Equal(t, slices.Repeat([]float32{7}, 8), Must(c.Download(s)))
		assert.Equal(t, slices.Repeat([]float32{7}, 16), Must(square.Download(s)))
		assert.Equal(t, slices.Repeat([]int32{7}, 16), Must(ints.Download(s)))
	})
}

func TestGemmBatchedRefuses(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		array := func(order views.Order, dims ...int) views.Array[float32] {
			a, buffer, err := views.AllocArray[float32](s, order, dims...)
			require.NoError(t, err)
			Keep(t, buffer)
			return a
		}
		c, a, b := array(views.RowMajor, 5, 2, 4), array(views.RowMajor, 5, 2, 3), array(views.RowMajor, 5, 3, 4)
		cube := array(views.RowMajor, 2, 2, 2)
		for _, test := range []struct {
			err, kind error
			text      string
		}{
			{cublas.GemmBatched(s, c, a.Range(0, 0, 9), b), devmem.ErrRange, "a: Array.Range"},
			{cublas.GemmBatched(s, c.ReadOnly(), a, b), devmem.ErrReadOnly, "c: "},
			{cublas.GemmBatched(s, c, a.Index(0), views.Array[float32]{}), cublas.ErrShape, "c is 5x2x4, a is 2x3 and b is the zero Array, but each needs 3 axes"},
			{cublas.GemmBatched(s, c, a, array(views.ColMajor, 5, 3, 4)), cublas.ErrShape, "a is row-major and b is column-major, but they need one order"},
			{cublas.GemmBatched(s, c, a, b, cublas.BatchAxis(3)), cublas.ErrShape, "the batch axis is 3, want 0 to 2"},
			{cublas.GemmBatched(s, c, a, b, cublas.BatchAxis(-1)), cublas.ErrShape, "the batch axis is -1"},
			{cublas.GemmBatched(s, c, a, b, cublas.BatchAxis(2)), cublas.ErrShape, "the fastest of row-major arrays"},
			{cublas.GemmBatched(s, c, b, a), cublas.ErrShape, "a is 3x4 and b is 2x3"},
			{cublas.GemmBatched(s, c, a, b.Range(0, 0, 2)), cublas.ErrShape, "c has 5 matrices, so a and b need as many or one, but they have 5 and 2"},
			{cublas.GemmBatched(s, c.Range(0, 0, 1), a, b), cublas.ErrShape, "c has 1 matrices"},
			{cublas.GemmBatched(s, cube, array(views.RowMajor, 2, 2, 2), cube.Range(0, 1, 2)), devmem.ErrOverlap, "c overlaps b, which starts +16 bytes"},
		} {
			Refused(t, test.err, test.kind, "cublas.GemmBatched: ", test.text)
		}
	})
}

// The emulator gives memory its bytes only when they are used.
func TestSizesPastInt32AreRefused(t *testing.T) {
	s := drivertest.NewGPU(t, drivertest.MemoryLimit(1<<40)).Stream()
	long := Keep(t, Must(devmem.AllocUninit[int8](s, 1<<31+4)))
	c, two := zeros[int32](t, s, 1, 1), zeros[int8](t, s, 2, 1)
	Refused(t, cublas.Gemm(s, c, long.Slice(), long.Slice(), cublas.TransA()), cublas.ErrShape, "a has a size or a stride of 2147483652, but cuBLAS takes at most 2147483647")
	Refused(t, cublas.Gemm(s, c, Must(views.NewMatrixStride(long, 1, 2, 1<<31)), two), cublas.ErrShape, "a has a size or a stride of 2147483648")

	one := Must(views.NewMatrixStride(Upload(t, s, []int8{3, 0, 0, 0}), 4, 1, 1<<40+1))
	require.NoError(t, cublas.Gemm(s, c, one, one, cublas.TransA()), "a stride that leads nowhere")
	assert.EqualValues(t, 9, Must(c.At(s, 0, 0)))
	require.NoError(t, cublas.Gemm(s, zeros[int32](t, s, 1<<40, 0), zeros[int8](t, s, 1<<40, 0), zeros[int8](t, s, 0, 0)), "empty is fine")
}

func TestDoNeedsAGPU(t *testing.T) {
	for _, dev := range []*driver.Device{driver.CPU(), drivertest.NewGPU(t)} {
		Refused(t, cublas.Do(dev.Stream(), func(uintptr) error { panic("called") }), driver.ErrUnsupported, "cublas.Do: ", "has no cuBLAS handle")
		Refused(t, cublas.Do(dev.Stream(), nil), driver.ErrArgument, "the function is nil")
	}
}
