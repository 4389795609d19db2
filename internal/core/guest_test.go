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

// newGuest returns a guest, and whether it has been given back.
func newGuest(dev *driver.Device) (*core.External, *atomic.Bool) {
	back := new(atomic.Bool)
	return (*core.Device)(dev).NewExternal("visitor", func() { back.Store(true) }), back
}

func useGuest(g *core.External, s *driver.Stream) error {
	hold, err := g.Hold((*core.Stream)(s))
	hold.Release()
	return err
}

func TestGuestOutlivesItsWork(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	g, back := newGuest(s.Device())
	release := testkit.Hold(t, s)
	require.NoError(t, useGuest(g, s))

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, g.Await(ctx), context.DeadlineExceeded)
	require.NoError(t, g.Close(ctx))
	assert.False(t, back.Load())
	for _, err := range []error{g.Check(), g.Await(ctx), g.Close(ctx), useGuest(g, s)} {
		testkit.Refused(t, err, driver.ErrClosed, "the visitor is closed")
	}
	release()
	assert.Eventually(t, back.Load, time.Minute, time.Millisecond)
}

func TestGraphKeepsGuest(t *testing.T) {
	dev := drivertest.NewGPU(t)
	g, back := newGuest(dev)
	graph := testkit.Must(dev.Capture(func(s *driver.Stream) error { return useGuest(g, s) }))
	require.NoError(t, g.Close(t.Context()))
	assert.False(t, back.Load())
	require.NoError(t, graph.Close())
	assert.Eventually(t, back.Load, time.Minute, time.Millisecond)
}

func TestPausedHoldLetsRecordingEnd(t *testing.T) {
	dev := drivertest.NewGPU(t)
	g, back := newGuest(dev)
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

func TestDoubtIsReportedOnceUnlessSettled(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	x, lost := testkit.Alloc[uint32](t, s, 1), errors.New("lost")
	doubt := core.NewPendingError(func() error { return lost })
	cast := func(s *driver.Stream) error {
		doubt.AttachToStream((*core.Stream)(s))
		doubt.AttachToMemory((*core.Stream)(s), unwrap.Mem(x).Mem)
		return nil
	}
	expect := func(want error) {
		t.Helper()
		assert.ErrorIs(t, s.Sync(), want)
		assert.ErrorIs(t, testkit.Err(x.Download(s)), want)
	}
	require.NoError(t, cast(s))
	expect(lost)
	expect(nil)

	graph := testkit.Keep(t, testkit.Must(s.Device().Capture(cast)))
	expect(nil)
	require.NoError(t, graph.Launch(s))
	expect(lost)

	require.NoError(t, cast(s))
	doubt.Clear()
	expect(nil)
}
