package views_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

// inside returns the offsets, in a dense array of dims, of the box from lo up to hi. All three list the slowest axis first.
func inside(dims, lo, hi []int) (offsets []uint32) {
	for offset := range product(dims) {
		in := true
		for axis, rest := len(dims)-1, offset; axis >= 0; axis, rest = axis-1, rest/dims[axis] {
			in = in && lo[axis] <= rest%dims[axis] && rest%dims[axis] < hi[axis]
		}
		if in {
			offsets = append(offsets, uint32(offset))
		}
	}
	return offsets
}

func product(dims []int) int {
	n := 1
	for _, dim := range dims {
		n *= dim
	}
	return n
}

// factors returns up to four sizes whose product is n.
func factors(r *rand.Rand, n int) (dims []int) {
	for range r.IntN(4) {
		dim := 1 + r.IntN(n)
		for n%dim != 0 {
			dim--
		}
		dims, n = append(dims, dim), n/dim
	}
	return append(dims, n)
}

func TestArrayPartsHoldTheRightElements(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r, reshaped := dev.Stream(), rand.New(rand.NewPCG(3, 4)), 0
		for range 150 {
			rank, order := r.IntN(9), views.Order(r.IntN(2))
			dims, lo, hi := make([]int, rank), make([]int, rank), make([]int, rank)
			for k := range dims {
				dims[k] = 1 + r.IntN(2+8/rank)
				if hi[k] = dims[k]; r.IntN(3) == 0 {
					lo[k] = r.IntN(dims[k])
					hi[k] = lo[k] + 1 + r.IntN(dims[k]-lo[k])
				}
			}
			want, all := inside(dims, lo, hi), Ramp(0, product(dims))
			if order == views.ColMajor {
				slices.Reverse(dims)
				slices.Reverse(lo)
				slices.Reverse(hi)
			}
			buffer := Upload(t, s, all)
			a := Must(views.NewArray(buffer, order, dims...))
			for axis := range dims {
				a = a.Range(axis, lo[axis], hi[axis])
			}
			require.Equal(t, want, values(a.Values(s)), "%v", a)
			if m := a.Matrix(); m.Err() == nil {
				require.Equal(t, want, values(m.Array(order).Values(s)), "%v", a)
			}
			if b := a.Reshape(factors(r, len(want))...); b.Err() == nil {
				require.Equal(t, want, Must(b.Download(s)), "%v as %v", a, b)
				reshaped++
			} else {
				require.Less(t, len(want), len(all), "a dense array takes any shape")
			}

			require.NoError(t, a.CopyFrom(s, Ramp(1e6, len(want))))
			for i, offset := range want {
				all[offset] = uint32(1e6 + i)
			}
			require.Equal(t, all, Must(buffer.Download(s)), "%v", a)
		}
		assert.Greater(t, reshaped, 75)
	})
}

func TestArrayCopiesWithSpans(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, want := dev.Stream(), inside([]int{3, 4, 5}, []int{1, 1, 2}, []int{3, 3, 5})
		for _, span := range []devmem.Span[uint32]{
			Keep(t, Must(devmem.AllocPinned[uint32](dev, len(want)))), Alloc[uint32](t, s, len(want)), devmem.HostOf(make([]uint32, len(want))),
		} {
			all := Ramp(0, 60)
			buffer := Upload(t, s, all)
			a := Must(views.NewArray(buffer, views.RowMajor, 3, 4, 5)).Range(0, 1, 3).Range(1, 1, 3).Range(2, 2, 5)
			assert.Equal(t, buffer.Ptr()+4*uint64(want[0]), a.Ptr())

			got := make([]uint32, len(want))
			require.NoError(t, a.CopyToSpan(s, span))
			require.NoError(t, devmem.Copy(s, devmem.HostOf(got), span))
			assert.Equal(t, want, got)

			require.NoError(t, devmem.Copy(s, span, devmem.HostOf(Ramp(100, len(want)))))
			require.NoError(t, a.CopyFromSpan(s, span))
			for i, offset := range want {
				all[offset] = uint32(100 + i)
			}
			// Only the last step of these would find the overlap.
			Refused(t, a.CopyToSpan(s, buffer.Range(48, 60)), devmem.ErrOverlap)
			Refused(t, a.CopyFromSpan(s, buffer.Range(48, 60)), devmem.ErrOverlap)
			Refused(t, a.CopyToSpan(s, buffer.Range(0, 12).ReadOnly()), devmem.ErrReadOnly, "dst")
			Refused(t, a.CopyFromSpan(s, buffer.Range(0, 11)), devmem.ErrRange, "2x2x3 has 12 elements, but the memory has 11")
			assert.Equal(t, all, Must(buffer.Download(s)))
		}
	})
}

func TestArrayCopiesWithPinnedMemoryInTheBackground(t *testing.T) {
	dev := drivertest.NewGPU(t)
	s, pinned := Stream(t, dev), Keep(t, Must(devmem.AllocPinned[uint32](dev, 8)))
	a := Must(views.NewArray(Upload(t, s, Ramp(0, 27)), views.ColMajor, 3, 3, 3)).Range(0, 0, 2).Range(1, 0, 2).Range(2, 1, 3)
	release := Hold(t, s)
	require.NoError(t, a.CopyToSpan(s, pinned))
	require.NoError(t, a.CopyFromSpan(s, pinned))
	release()
	assert.Equal(t, []uint32{9, 10, 12, 13, 18, 19, 21, 22}, Must(pinned.Host(t.Context())))
}

func TestArraySlice(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	a := Must(views.NewArray(Upload(t, s, Ramp(0, 24)), views.RowMajor, 2, 3, 4))
	assert.Equal(t, Ramp(16, 8), Must(a.Range(0, 1, 2).Range(1, 1, 3).Slice().Download(s)))
	assert.Equal(t, Ramp(23, 1), Must(a.Index(1).Index(2).Index(3).Slice().Download(s)))
	assert.True(t, a.ReadOnly().Slice().IsReadOnly())
	for _, empty := range []views.Array[uint32]{a.Range(2, 1, 1), {}} {
		assert.Empty(t, Must(empty.Slice().Download(s)))
	}
	Refused(t, a.Range(1, 0, 2).Slice().Err(), devmem.ErrRange, "2x2x4 has strides [12 4 1]")
	Refused(t, a.Index(2).Slice().Err(), devmem.ErrRange, "index 2 is out of range")
}

func TestArrayIndexesByItsOrder(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	x := Upload(t, s, Ramp(0, 24))
	row, col := Must(views.NewArray(x, views.RowMajor, 2, 3, 4)), Must(views.NewArray(x, views.ColMajor, 2, 3, 4))
	assert.Equal(t, [][]int{{12, 4, 1}, {1, 2, 6}}, [][]int{row.Strides(), col.Strides()})
	assert.Equal(t, []uint32{14, 13}, []uint32{Must(row.At(s, 1, 0, 2)), Must(col.At(s, 1, 0, 2))})
	assert.Equal(t, "Array[uint32] 3x4 row-major on emu", row.Index(1).String())
	assert.Equal(t, []string{"Matrix[uint32] 4x6 on emu", "Matrix[uint32] 2x12 on emu"}, []string{row.Matrix().String(), col.Matrix().String()})
	assert.Equal(t, []int{4, 6}, row.Reshape(-1, 6).Dims())
	assert.Equal(t, []int{6, 2}, row.Range(2, 1, 3).Reshape(6, 2).Dims())

	var firsts []uint32
	for i, part := range col.All() {
		require.NoError(t, part.Set(s, uint32(100+i), 1, 2))
		firsts = append(firsts, Must(part.Index(0).Index(0).At(s)))
	}
	assert.Equal(t, []uint32{0, 6, 12, 18}, firsts)
	assert.Equal(t, uint32(103), Must(row.At(s, 1, 2, 3)))
}

func TestReinterpretArrayRescalesTheFastestDimension(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	x := Upload(t, s, Ramp(0, 24))
	pairs := Must(views.ReinterpretArray[[2]uint32](Must(views.NewArray(x, views.RowMajor, 2, 3, 4)).Range(1, 1, 2)))
	assert.Equal(t, []int{2, 1, 2}, pairs.Dims())
	assert.Equal(t, [][2]uint32{{4, 5}, {6, 7}, {16, 17}, {18, 19}}, values(pairs.Values(s)))
	assert.Equal(t, []int{8, 3, 4}, Must(views.ReinterpretArray[byte](Must(views.NewArray(x, views.ColMajor, 2, 3, 4)))).Dims())
}

func TestBadArraysAreRefused(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	a, x, err := views.AllocArray[uint32](s, views.RowMajor, 2, 3, 4)
	require.NoError(t, err)
	defer x.Free()
	for text, err := range map[string]error{
		"up to 8 dimensions, not 9":          Err(views.NewArray(x, views.RowMajor, 1, 1, 1, 1, 1, 1, 2, 3, 4)),
		"5x5 has 25 elements":                a.Reshape(5, 5).Err(),
		"-1x-1 has a negative size":          a.Reshape(-1, -1).Err(),
		"2x3x2 has gaps":                     a.Range(2, 0, 2).Reshape(12).Err(),
		"not evenly spaced":                  a.Range(1, 0, 2).Matrix().Err(),
		"axis 3 is out of range":             a.Range(3, 0, 0).Reshape(0).Err(),
		"[2:5] is out of range for axis 2":   a.Range(2, 2, 5).Matrix().Err(),
		"index [0 3 0] is out of range":      Err(a.At(s, 0, 3, 0)),
		"index [0 0] is out of range":        a.Set(s, 1, 0, 0),
		"the fastest dimension is 16 bytes":  Err(views.ReinterpretArray[[3]uint32](a)),
		"Array.CopyTo: shape 2x3x4 has 24":   a.CopyTo(s, make([]uint32, 23)),
		"the strides of shape 0x4294967296x": Err(views.NewArray(x.Range(0, 0), views.RowMajor, 0, 1<<32, 1<<32)),
	} {
		Refused(t, err, devmem.ErrRange, text)
	}
	Refused(t, Err(views.NewArray(x, 2, 24)), driver.ErrArgument, "order 2")
	Refused(t, a.ReadOnly().Reshape(24).CopyFrom(s, Ramp(0, 24)), devmem.ErrReadOnly)
}
