package ops_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	"github.com/purecuda/purecuda/internal/testing/opstest"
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
	s := testkit.Stream(t, drivertest.RealGPU(t))
	requireNoAllocations := func(name any, call func() error) {
		require.NoError(t, call(), name)
		assert.Zero(t, testing.AllocsPerRun(100, func() { _ = call() }), name)
	}
	for _, op := range deviceOperations() {
		for _, factor := range []float64{1, 9} {
			c := testkit.Keep(t, opstest.New(op.Example(0).Scaled(factor)).Prepare(t, s))
			requireNoAllocations(c.Case, func() error { return c.Enqueue(s) })
		}
	}
	// The table passes matrices, in separate buffers, and a Slice of indices.
	b := newFixture(t, s.Device())
	dst, src, rows := b.dst(32, 32), b.src(32, 32), testkit.Upload(t, s, testkit.Ramp(0, 32))
	requireNoAllocations("between chunks", func() error { return ops.Copy(s, dst.Chunk(0, 8), dst.Chunk(8, 8)) })
	requireNoAllocations("from a Vector", func() error { return ops.Pad(s, dst, src.Col(0)) })
	requireNoAllocations("by a Buffer", func() error { return ops.SelectRows(s, dst, src, rows) })
	require.NoError(t, s.Sync())
}

func TestAFailingDriverCallLeaksNothing(t *testing.T) {
	dev := drivertest.NewGPU(t)
	b := newFixture(t, dev)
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
