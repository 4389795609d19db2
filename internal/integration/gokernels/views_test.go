package gokernels

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

func TestTransposeThroughSharedMemory(t *testing.T) {
	const rows, cols = 45, 70
	each(t, func(t *testing.T, s *driver.Stream) {
		src := Must(views.NewMatrix(Upload(t, s, tabulate(rows*cols, func(n int) float32 { return float32(n) })), rows, cols))
		dst := newMatrix[float32](t, s, cols+3, rows).Chunk(2, cols)
		require.NoError(t, Turn(s, driver.LaunchConfig{Grid: driver.Dim3{X: 2, Y: 3}}, dst, src.ReadOnly()))
		assert.Equal(t, tabulate(rows*cols, func(n int) float32 { return float32(n/cols + n%cols*rows) }), Must(dst.Download(s)))

		row := newMatrix[float32](t, s, 1, rows)
		require.NoError(t, Turn(s, driver.LaunchConfig{Grid: driver.Dim3{X: 2}}, row, src.Col(0)))
		assert.Equal(t, Must(src.Col(0).Download(s)), Must(row.Download(s)), "a Vector is a View too")
	})
}

func TestEveryViewOfAMatrixReadsAlike(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		m := Must(views.NewMatrix(Upload(t, s, Ramp(0, 60)), 10, 6)).Range(2, 9, 1, 5)
		got := newMatrix[[8]uint32](t, s, 7, 4)
		require.NoError(t, ReadViews(s, 7, 4, got, m, m.Array(views.RowMajor), m.Wrapping(), m.PtrAndStride()))
		want := tabulate(7*4, func(n int) [8]uint32 { return [8]uint32(slices.Repeat([]uint32{uint32(2 + n%7 + 10*(1+n/7))}, 8)) })
		assert.Equal(t, want, Must(got.Download(s)))

		require.NoError(t, ReadViews(s, 7, 4, got, m, m.Array(views.RowMajor), m.Wrapping(), m.Range(0, 7, 0, 3).PtrAndStride()))
		Refused(t, s.Sync(), driver.ErrPanic, "27 elements")
	})
}

func TestPlanar(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		host := tabulate(4*2*3, func(n int) uint64 { return uint64(n) })
		x := Upload(t, s, host)
		require.NoError(t, RotateLimbs(s, 4, 2, Must(views.NewPlanar(x, 4, 2, 3))))
		assert.Equal(t, slices.Concat(host[8:], host[:8]), Must(x.Download(s)))

		require.NoError(t, RotateLimbs(s, 1, 1, Must(views.NewPlanar(x, 4, 3, 2))))
		Refused(t, s.Sync(), driver.ErrPanic, "got 3 limbs for an element of 2")
	})
}

func TestTagged(t *testing.T) {
	union := Must(views.NewUnion(int16(0), float64(0)))
	each(t, func(t *testing.T, s *driver.Stream) {
		x, values := Must(views.NewTagged(Alloc[byte](t, s, 4*9), union, 4)), []any{int16(1), int16(-2), 3.5, 4.0}
		require.NoError(t, x.CopyFrom(s, values))
		require.NoError(t, FlipTags(s, 2, x.Chunk(1, 2)))
		require.NoError(t, x.CopyTo(s, values))
		assert.Equal(t, []any{int16(1), -2.0, int16(3), 4.0}, values)
	})
}
