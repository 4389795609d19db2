package views_test

import (
	"fmt"
	"math"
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

// ramp returns a dense matrix whose elements are their own offsets.
func ramp(t testing.TB, s *driver.Stream, rows, cols int) views.Matrix[uint32] {
	return Must(views.NewMatrix(Upload(t, s, Ramp(0, rows*cols)), rows, cols))
}

func values[T any](seq func(func(T, error) bool)) (all []T) {
	for value, err := range seq {
		all = append(all, Must(value, err))
	}
	return all
}

func TestStridedCopiesTouchOnlyTheView(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := dev.Stream(), rand.New(rand.NewPCG(1, 2))
		shapes := [][2]int{{1, 70_000}, {70_000, 3}, {300, 700}}
		for range 60 {
			shapes = append(shapes, [2]int{r.IntN(9), r.IntN(9)})
		}
		for _, shape := range shapes {
			rows, cols := shape[0], shape[1]
			offset, stride, hostStride := r.IntN(4), rows+r.IntN(3), rows+r.IntN(3)
			want := Ramp(0, offset+cols*stride+2)
			buffer := Upload(t, s, want)
			m := Must(views.NewMatrixStride(buffer.Range(offset, len(want)), rows, cols, stride))

			reach := max(0, (cols-1)*hostStride+rows)
			host, back, wantBack := Ramp(1e6, reach), make([]uint32, reach), make([]uint32, reach)
			for j := range cols {
				for i := range rows {
					want[offset+i+j*stride], wantBack[i+j*hostStride] = host[i+j*hostStride], host[i+j*hostStride]
				}
			}
			require.NoError(t, m.CopyFromStride(s, host, hostStride))
			require.NoError(t, m.CopyToStride(s, back, hostStride))
			require.True(t, slices.Equal(want, Must(buffer.Download(s))), "%v", m)
			require.True(t, slices.Equal(wantBack, back), "%v", m)
		}
	})
}

func TestMatrixCopiesWithPinnedMemoryInTheBackground(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		m, pinned := ramp(t, s, 4, 3), Keep(t, Must(devmem.AllocPinned[uint32](dev, 8)))
		release := Hold(t, s)
		require.NoError(t, m.Chunk(2, 2).CopyToSpan(s, pinned, 3))
		require.NoError(t, m.Range(0, 2, 1, 3).CopyFromSpan(s, pinned.Range(0, 5), 3))
		release()
		assert.Equal(t, []uint32{2, 3, 0, 6, 7, 0, 10, 11}, Must(pinned.Host(t.Context())))
		assert.Equal(t, []uint32{0, 1, 2, 3, 2, 3, 6, 7, 6, 7, 10, 11}, values(m.Values(s)))
	})
}

func TestMatrixCopiesWithinADeviceAtOddStrides(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		src, dst := Upload(t, s, []byte("_ab_cd_ef")), Upload(t, s, []byte("............."))
		require.NoError(t, Must(views.NewMatrixStride(dst.Range(1, 13), 2, 3, 5)).CopyFromSpan(s, src.Range(1, 9), 3))
		assert.Equal(t, ".ab...cd...ef", string(Must(dst.Download(s))))
	})
}

func TestOffsetsAndStridesPast2To31(t *testing.T) {
	const stride = 1<<31 + 5
	s := drivertest.RealGPU(t).Stream()
	buffer := Alloc[byte](t, s, 2*stride+2)
	m := Must(views.NewMatrixStride(buffer, 2, 3, stride))
	require.NoError(t, m.CopyFrom(s, []byte{1, 2, 3, 4, 5, 6}))
	assert.Equal(t, []byte{0, 5, 6}, Must(buffer.Range(2*stride-1, 2*stride+2).Download(s)))
	assert.Equal(t, []byte{2, 4, 6}, values(m.Chunk(1, 1).Values(s)))
}

func TestSlicingKeepsTheParentsStride(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	m := ramp(t, s, 5, 4)
	part := m.Range(1, 5, 1, 4).Chunk(1, 2)
	assert.Equal(t, "Matrix[uint32] 2x3 with stride 5 on emu", part.String())
	assert.Equal(t, []uint32{7, 8, 12, 13, 17, 18}, Must(part.Download(s)))
	assert.Equal(t, []uint32{12, 13}, Must(part.Col(1).Slice().Download(s)))

	v := m.Vector().Chunk(3, 10).Range(1, 4)
	assert.Equal(t, []int{3, 3, 1, 20}, []int{v.Len(), v.Rows(), v.Cols(), v.Stride()})
	assert.Equal(t, Ramp(4, 3), Must(v.Download(s)))
	require.NoError(t, v.Set(s, 2, 99))
	assert.Equal(t, []uint32{99, 99}, []uint32{Must(v.At(s, 2)), Must(m.At(s, 1, 1))})
	assert.Equal(t, "Vector[uint32] 3 on emu, read-only", v.ReadOnly().String())

	variable := Keep(t, Must(devmem.NewVar[uint32](s, 7)))
	assert.Equal(t, uint32(7), Must(Must(views.NewMatrix(variable, 1, 1)).At(s, 0, 0)))
	assert.Equal(t, uint32(7), Must(views.MatrixOf(views.NewVector(variable)).At(s, 0, 0)))
}

func TestIteration(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	m := ramp(t, s, 5, 2)
	var got []string
	for j, col := range m.Columns() {
		got = append(got, fmt.Sprint(j, values(col.Values(s))))
	}
	for offset, chunk := range m.Chunks(3) {
		got = append(got, fmt.Sprint(offset, values(chunk.Values(s))))
	}
	for offset, chunk := range m.Col(1).Chunks(math.MaxInt) {
		got = append(got, fmt.Sprint(offset, chunk.Len()))
	}
	assert.Equal(t, []string{"0 [0 1 2 3 4]", "1 [5 6 7 8 9]", "0 [0 1 2 5 6 7]", "3 [3 4 8 9]", "0 5"}, got)

	for _, shape := range [][2]int{{300_000, 2}, {1000, 600}} { // more than one batch
		assert.True(t, slices.Equal(Ramp(0, 600_000), values(ramp(t, s, shape[0], shape[1]).Values(s))))
	}

	var failures []error
	for _, col := range m.Chunk(0, 6).Columns() {
		failures = append(failures, col.Err())
	}
	for _, chunk := range m.Chunks(0) {
		failures = append(failures, chunk.Err())
	}
	for _, err := range m.Col(2).Values(s) {
		failures = append(failures, err)
	}
	require.Len(t, failures, 3)
	for _, err := range failures {
		Refused(t, err, devmem.ErrRange)
	}
}

func TestBadShapesAreRefused(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	m, x := ramp(t, s, 3, 4), Alloc[uint32](t, s, 12)
	for text, err := range map[string]error{
		"views.NewMatrix: shape 3x3 has 9 elements, but the memory has 12": Err(views.NewMatrix(x, 3, 3)),
		"-3x-4 has a negative size":                                        Err(views.NewMatrix(x, -3, -4)),
		"4294967296x4294967296 overflows":                                  Err(views.NewMatrix(x.Range(0, 0), 1<<32, 1<<32)),
		"stride 2 is less than the 3 rows":                                 Err(views.NewMatrixStride(x, 3, 4, 2)),
		"needs 13 elements, but the memory has 12":                         Err(views.NewMatrixStride(x, 3, 3, 5)),
		"with stride 4611686018427387904 overflows":                        Err(views.NewMatrixStride(x, 1, 5, 1<<62)),
		"4 rows from offset 0 on do not fit in 3":                          m.Chunk(0, 4).Col(0).Chunk(0, 0).Err(),
		"1 rows from offset 9223372036854775807":                           m.Chunk(math.MaxInt, 1).Err(),
		"[0:3, 2:5] is out of range for 3x4":                               m.Range(0, 3, 2, 5).Err(),
		"column 4 is out of range":                                         m.Col(4).Err(),
		"has stride 3, so it has gaps":                                     m.Chunk(0, 2).Vector().Err(),
		"Matrix.At: (3, 0) is out of range for 3x4":                        Err(m.At(s, 3, 0)),
		"Matrix.Set: (0, -1)":                                              m.Set(s, 0, -1, 1),
		"Matrix.CopyFrom: shape 3x4 has 12 elements":                       m.CopyFrom(s, make([]uint32, 13)),
		"Matrix.CopyFromStride: a 3x4 matrix with stride 4 needs 15":       m.CopyFromStride(s, make([]uint32, 14), 4),
	} {
		Refused(t, err, devmem.ErrRange, text)
	}
	_, _, err := views.AllocMatrix[uint64](s, 1<<31, 1<<31)
	Refused(t, err, devmem.ErrRange, "overflows")
	Refused(t, m.ReadOnly().Chunk(0, 1).Set(s, 0, 0, 1), devmem.ErrReadOnly)
	assert.Equal(t, Ramp(0, 12), values(m.Values(s)))

	freed, buffer, err := views.AllocMatrix[uint32](s, 2, 2)
	require.NoError(t, err)
	require.NoError(t, buffer.Free())
	Refused(t, freed.Col(0).Err(), devmem.ErrFreed)
	Refused(t, Err(views.NewMatrix(buffer, 2, 2)), devmem.ErrFreed)
}

func TestReinterpretRescalesTheRows(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	m := ramp(t, s, 6, 2)
	pairs := Must(views.Reinterpret[[2]uint32](m.Chunk(1, 4)))
	assert.Equal(t, []int{2, 2, 3}, []int{pairs.Rows(), pairs.Cols(), pairs.Stride()})
	assert.Equal(t, [][2]uint32{{1, 2}, {3, 4}, {7, 8}, {9, 10}}, values(pairs.Values(s)))
	assert.Equal(t, []uint16{5, 0, 11, 0}, values(Must(views.Reinterpret[uint16](m.Chunk(5, 1))).Values(s)))
	assert.Equal(t, 1, Must(views.Reinterpret[[4]uint32](m.Range(0, 4, 0, 1))).Rows())

	Refused(t, Err(views.Reinterpret[uint64](m.Chunk(0, 3))), devmem.ErrRange, "a column is 12 bytes")
	Refused(t, Err(views.Reinterpret[[4]uint32](m.Chunk(0, 4))), devmem.ErrRange, "the stride is 24 bytes")
	Refused(t, Err(views.Reinterpret[uint64](m.Chunk(1, 2))), devmem.ErrRange, "alignment")
}

// slicings makes views of every kind from m, and returns how many elements they have.
func slicings(m views.Matrix[uint32]) int {
	v, a := m.Vector(), m.Array(views.ColMajor)
	p, _ := views.PlanarOf(m, 2)
	again, _ := views.NewMatrix(v.Slice().Range(0, 6), 2, 3)
	bytes, _ := views.Reinterpret[byte](again.ReadOnly())
	return m.Chunk(1, 2).Range(0, 1, 1, 3).Col(1).Len() + v.Chunk(1, 5).Range(0, 2).Len() + bytes.Rows() +
		p.Chunk(0, 2).Col(1).Plane(1).Rows() + a.Reshape(2, -1, 2).Range(1, 0, 2).Index(1).Matrix().Cols()
}

func TestSlicingAllocatesNothing(t *testing.T) {
	m := ramp(t, driver.CPU().Stream(), 4, 4)
	require.Equal(t, 1+2+8+2+2, slicings(m))
	assert.Zero(t, testing.AllocsPerRun(10, func() { slicings(m) }))
}

func BenchmarkSlicing(b *testing.B) {
	m := ramp(b, driver.CPU().Stream(), 4, 4)
	b.ReportAllocs()
	for b.Loop() {
		slicings(m)
	}
}
