package driver_test

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func TestWaitOrdersTwoStreams(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		first, second := Stream(t, dev), Keep(t, Must(dev.NewStream(driver.Priority(1<<40))))
		x := Upload(t, first, Ramp(0, 1000))
		require.NoError(t, Add(first, x, x, 0)) // loads the module, which may wait for the device
		release := Hold(t, first)
		require.NoError(t, Add(first, x, x, 1))
		require.NoError(t, Order(first, second))
		require.NoError(t, Add(second, x, x, 10))
		end := Keep(t, Must(second.Record()))
		assert.False(t, Must(end.Done()))

		release()
		require.NoError(t, end.Sync())
		assert.True(t, Must(end.Done()))
		assert.Equal(t, Ramp(11, 1000), Must(x.Download(first)))
	})
}

func TestWaitOrdersDevicesOfDifferentKinds(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		from, to := Stream(t, dev), drivertest.NewGPU(t).Stream()
		var order []string
		require.NoError(t, from.HostFunc(func() {
			time.Sleep(time.Millisecond)
			order = append(order, "from")
		}))
		require.NoError(t, Order(from, to))
		done := make(chan struct{})
		require.NoError(t, to.HostFunc(func() {
			order = append(order, "to")
			close(done)
		}))
		<-done
		assert.Equal(t, []string{"from", "to"}, order)
	})
}

func TestPollingAnEventGetsItDone(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		x := Upload(t, dev.Stream(), Ramp(0, 10))
		require.NoError(t, Add(dev.Stream(), x, x, 5))
		for e := Keep(t, Must(dev.Stream().Record())); !Must(e.Done()); {
			time.Sleep(100 * time.Microsecond)
		}
		assert.Equal(t, Ramp(5, 10), Must(x.Download(Stream(t, dev))))
	})
}

func TestCancellingEndsTheWaitAndNotTheWork(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		x := Upload(t, s, Ramp(0, 10))
		require.NoError(t, Add(s, x, x, 0))
		release := Hold(t, s)
		require.NoError(t, Add(s, x, x, 1))
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		Refused(t, s.SyncContext(ctx), context.DeadlineExceeded, "Stream.SyncContext")
		Refused(t, Keep(t, Must(s.Record())).SyncContext(ctx), context.DeadlineExceeded)

		release()
		require.NoError(t, s.SyncContext(t.Context()))
		assert.Equal(t, Ramp(1, 10), Must(x.Download(s)))
	})
}

func TestHostFunctionsRunInOrder(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		const n = 3000 // more than a process can have C callbacks
		s, got := Stream(t, dev), make(chan uint32, n)
		for i := range uint32(n) {
			require.NoError(t, s.HostFunc(func() { got <- i }))
		}
		require.NoError(t, s.Sync())
		require.Len(t, got, n)
		for i := range uint32(n) {
			require.Equal(t, i, <-got)
		}
	})
}

func TestTimedEventsMeasureTheWorkBetweenThem(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		start := Keep(t, Must(s.RecordTimed()))
		require.NoError(t, s.HostFunc(func() { time.Sleep(5 * time.Millisecond) }))
		end := Keep(t, Must(s.RecordTimed()))
		assert.Greater(t, Must(end.Since(start)), 4*time.Millisecond)

		Refused(t, Err(end.Since(Keep(t, Must(s.Record())))), driver.ErrArgument, "RecordTimed")
		foreign := Keep(t, Must(drivertest.NewGPU(t).Stream().RecordTimed()))
		Refused(t, Err(end.Since(foreign)), driver.ErrWrongDevice)
	})
}

func TestClosingAStreamLetsItsWorkFinish(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Must(dev.NewStream())
		x := Upload(t, s, Ramp(0, 10))
		require.NoError(t, Add(s, x, x, 0))
		release := Hold(t, s)
		require.NoError(t, Add(s, x, x, 7))
		e := Must(s.Record())
		require.NoError(t, s.Close())
		require.NoError(t, dev.Stream().Wait(e))
		require.NoError(t, e.Close())
		release()
		assert.Equal(t, Ramp(7, 10), Must(x.Download(dev.Stream())))

		for _, err := range []error{s.Sync(), s.Close(), Err(s.Record()), Add(s, x, x, 1), e.Sync(), e.Close(), dev.Stream().Wait(e)} {
			Refused(t, err, driver.ErrClosed)
		}
		assert.Zero(t, s.Handle())
		Refused(t, dev.Stream().Close(), driver.ErrArgument, "own stream")
	})
}

func TestAHostFunctionMayEndItsGoroutine(t *testing.T) {
	for _, dev := range []*driver.Device{driver.CPU(), drivertest.NewGPU(t)} {
		s := Stream(t, dev)
		require.NoError(t, s.HostFunc(runtime.Goexit))
		assert.Equal(t, Ramp(0, 3), Must(Upload(t, s, Ramp(0, 3)).Download(s)))
	}
}
