package core_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/internal/unwrap"
)

// newExternal returns an object, and whether it has been given back.
func newExternal(dev *driver.Device) (*core.External, *atomic.Bool) {
	back := new(atomic.Bool)
	return (*core.Device)(dev).NewExternal("handle", func() { back.Store(true) }), back
}

func useExternal(g *core.External, s *driver.Stream) error {
	hold, err := g.Hold((*core.Stream)(s))
	hold.Release()
	return err
}

func TestExternalOutlivesItsWork(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	g, back := newExternal(s.Device())
	release := testkit.Hold(t, s)
	require.NoError(t, useExternal(g, s))

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, g.Await(ctx), context.DeadlineExceeded)
	require.NoError(t, g.Close(ctx))
	assert.False(t, back.Load())
	for _, err := range []error{g.Check(), g.Await(ctx), g.Close(ctx), useExternal(g, s)} {
		testkit.Refused(t, err, driver.ErrClosed, "the handle is closed")
	}
	release()
	assert.Eventually(t, back.Load, time.Minute, time.Millisecond)
}

func TestGraphKeepsExternal(t *testing.T) {
	dev := drivertest.NewGPU(t)
	g, back := newExternal(dev)
	graph := testkit.Must(dev.Capture(func(s *driver.Stream) error { return useExternal(g, s) }))
	require.NoError(t, g.Close(t.Context()))
	assert.False(t, back.Load())
	require.NoError(t, graph.Close())
	assert.Eventually(t, back.Load, time.Minute, time.Millisecond)
}

func TestPausedHoldLetsRecordingEnd(t *testing.T) {
	dev := drivertest.NewGPU(t)
	g, back := newExternal(dev)
	var hold core.Hold
	graph := testkit.Must(dev.Capture(func(s *driver.Stream) error {
		hold = testkit.Must(g.Hold((*core.Stream)(s)))
		hold.Pause()
		require.NoError(t, hold.Resume())
		hold.Pause()
		return nil
	}))
	require.ErrorIs(t, hold.Resume(), driver.ErrClosed)
	hold.Release()
	require.NoError(t, errors.Join(graph.Close(), g.Close(t.Context())))
	assert.True(t, back.Load())
}

func TestPendingErrorIsReportedOnceUnlessCleared(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	x, lost := testkit.Alloc[uint32](t, s, 1), errors.New("lost")
	pending := core.NewPendingError(func() error { return lost })
	attach := func(s *driver.Stream) error {
		pending.AttachToStream((*core.Stream)(s))
		pending.AttachToMemory((*core.Stream)(s), unwrap.Mem(x).Mem)
		return nil
	}
	expect := func(want error) {
		t.Helper()
		assert.ErrorIs(t, s.Sync(), want)
		assert.ErrorIs(t, testkit.Err(x.Download(s)), want)
	}
	require.NoError(t, attach(s))
	expect(lost)
	expect(nil)

	graph := testkit.Keep(t, testkit.Must(s.Device().Capture(attach)))
	expect(nil)
	require.NoError(t, graph.Launch(s))
	expect(lost)

	require.NoError(t, attach(s))
	pending.Clear()
	expect(nil)
}
