package algo_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

func TestReducePast32Bits(t *testing.T) {
	const n, at = 1<<32 + 3000, 1<<32 + 2000
	s, sum := Stream(t, drivertest.RealGPU(t)), algo.Sum[uint8]()
	src, dst, index := Alloc[uint8](t, s, n).Slice(), Alloc[uint8](t, s, n/2).Slice(), Alloc[int64](t, s, 1).Slice()
	require.NoError(t, ops.Fill(s, src, 1))
	require.NoError(t, src.Range(at, at+1).CopyFrom(s, []uint8{8}))
	largest := func(s *driver.Stream, x views.View[uint8]) int64 {
		require.NoError(t, algo.ArgMax(s, index, x))
		return Must(index.At(s, 0))
	}
	assert.EqualValues(t, at, largest(s, src))
	Refused(t, algo.ArgMax(s, Alloc[uint32](t, s, 1), src), devmem.ErrRange, "4294970296 rows", "use int64")

	require.NoError(t, algo.Reduce(s, dst.Range(0, 1), src, sum))
	assert.EqualValues(t, (n+7)%256, Must(dst.At(s, 0)))

	wide, tall := Must(views.NewMatrix(src, 2, n/2)), Must(views.NewMatrix(src, n/2, 2))
	require.NoError(t, algo.ReduceRows(s, dst.Range(0, 2), wide, sum))
	assert.Equal(t, []uint8{(n/2 + 7) % 256, n / 2 % 256}, Must(dst.Range(0, 2).Download(s)))

	require.NoError(t, algo.Reduce(s, dst, wide, sum))
	assert.EqualValues(t, at/2, largest(s, dst))
	assert.Equal(t, []uint8{2, 9, 2}, Must(dst.Range(at/2-1, at/2+2).Download(s)))

	require.NoError(t, algo.ReduceRows(s, dst, tall, sum))
	assert.Equal(t, []uint8{2, 9, 2}, Must(dst.Range(at-n/2-1, at-n/2+2).Download(s)))
}
