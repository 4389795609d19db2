package ops_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// The emulator reports two streams that touch a byte in no order, so it would see a wide load stray into the gaps.
func TestNothingOutsideTheViewsIsTouched(t *testing.T) {
	dev := drivertest.NewGPU(t)
	s, other := testkit.Stream(t, dev), testkit.Stream(t, dev)
	// chunk returns the middle rows of a matrix, whose other rows the other stream writes meanwhile.
	chunk := func(rows, cols int) views.Matrix[byte] {
		m := testkit.Must(views.NewMatrix(testkit.Alloc[byte](t, s, (rows+10)*cols), rows+10, cols))
		require.NoError(t, ops.Fill(other, m.Chunk(0, 3), 1))
		require.NoError(t, ops.Fill(other, m.Chunk(3+rows, 7), 1))
		return m.Chunk(3, rows)
	}
	for i, err := range []error{
		ops.Transpose(s, chunk(300, 290), chunk(290, 300)),
		ops.Transpose(s, chunk(40, 999), chunk(999, 40)),
		ops.Pad(s, chunk(9000, 3), chunk(8191, 2)),
		ops.RotatePad(s, chunk(900, 3), chunk(600, 3), 200),
		ops.Lift(s, chunk(9000, 3), 7),
		ops.Broadcast(s, chunk(1500, 3), chunk(700, 2)),
		ops.BitReverse(s, chunk(256, 9), chunk(256, 9)),
		ops.BitReverse(s, chunk(1<<16, 2), chunk(1<<16, 2)),
	} {
		assert.NoError(t, err, "call %d", i)
	}
	require.NoError(t, s.Sync())
	require.NoError(t, other.Sync())
}

func TestWarmCallsAllocateNothing(t *testing.T) {
	if dltest.Race() {
		t.Skip("calls into the driver allocate under the race detector")
	}
	const side = 96
	s := testkit.Stream(t, drivertest.RealGPU(t))
	square := func() views.Matrix[uint32] {
		return testkit.Must(views.NewMatrix(testkit.Alloc[uint32](t, s, side*side), side, side))
	}
	dst, src, rows := square(), square(), testkit.Upload(t, s, testkit.Ramp(0, side))
	cube := func(m views.Matrix[uint32]) views.Array[uint32] {
		return testkit.Must(views.NewArray(m.Vector().Slice(), views.RowMajor, side/2, 4, side/2))
	}
	dstCube, srcCube, wide := cube(dst), cube(src), triples(src).Range(0, side/3, 0, side/3)
	planes := testkit.Must(views.PlanarOf(dst.Chunk(0, side/3), 3))
	for name, call := range map[string]func() error{
		"Transpose":            func() error { return ops.Transpose(s, dst, src) },
		"Copy between chunks":  func() error { return ops.Copy(s, dst.Chunk(0, 8), dst.Chunk(8, 8)) },
		"Pad":                  func() error { return ops.Pad(s, dst, src.Col(0)) },
		"RotatePad":            func() error { return ops.RotatePad(s, dst, src, 4) },
		"Lift":                 func() error { return ops.Lift(s, dst, 4) },
		"Collapse":             func() error { return ops.Collapse(s, dst.Chunk(0, side/2), src, 2) },
		"SelectRows":           func() error { return ops.SelectRows(s, dst, src, rows) },
		"SelectRowsTransposed": func() error { return ops.SelectRowsTransposed(s, dst, src, rows.Slice()) },
		"Split":                func() error { return ops.Split(s, dst.Chunk(0, side/3), wide) },
		"JoinPlanar":           func() error { return ops.JoinPlanar(s, wide, planes) },
		"BitReverse":           func() error { return ops.BitReverse(s, dst.Chunk(0, 64), src.Chunk(0, 64)) },
		"Fill":                 func() error { return ops.Fill(s, dst, 7) },
		"Broadcast":            func() error { return ops.Broadcast(s, dst, src.Chunk(0, 5)) },
		"Permute":              func() error { return ops.Permute(s, dstCube, srcCube, 2, 1, 0) },
	} {
		require.NoError(t, call(), name)
		assert.Zero(t, testing.AllocsPerRun(100, func() { _ = call() }), name)
	}
	require.NoError(t, s.Sync())
}

func TestAFailingDriverCallLeaksNothing(t *testing.T) {
	dev := drivertest.NewGPU(t)
	b := newBoard(t, dev)
	for _, call := range []func(s *driver.Stream) error{
		func(s *driver.Stream) error { return ops.SelectRows(s, b.dst(2, 3), b.src(4, 3), list(3, 0)) },
		func(s *driver.Stream) error { return ops.Transpose(s, b.dst(4, 3), b.src(3, 4)) },
	} {
		for n, failed := 1, true; failed; n++ {
			var err error
			failed = drivertest.WithFailure(dev, n, func() { err = call(b.s) })
			require.True(t, failed || err == nil, "%v", err)
			require.NoError(t, b.s.Sync())
		}
	}
}
