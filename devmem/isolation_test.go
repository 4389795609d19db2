package devmem_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func expectPending(t *testing.T, dev *driver.Device, bytes int) {
	t.Helper()
	assert.EventuallyWithT(t, func(t *assert.CollectT) { assert.Equal(t, bytes, Must(devmem.Usage(dev)).Pending) }, 5*time.Second, time.Millisecond)
}

// usedOn returns memory that each of the streams has used.
func usedOn(size int, streams ...*driver.Stream) *devmem.Buffer[byte] {
	x := Must(devmem.AllocUninit[byte](streams[0], size))
	for _, s := range streams {
		Must(0, s.Do(func(uintptr) error { return nil }, x))
	}
	return x
}

func TestEachFreeWaitsForItsOwnUsersAlone(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		runtime.GC()
		require.NoError(t, devmem.Trim(dev))
		a, b, c, d, closed := Stream(t, dev), Stream(t, dev), Stream(t, dev), Stream(t, dev), Must(dev.NewStream())
		Preload(t, dev)
		behind := []*devmem.Buffer[byte]{usedOn(1, a), usedOn(10, c, a), usedOn(100, c, a, b), usedOn(1000, closed)}
		releaseA, releaseB, releaseClosed := Stall(t, a), Stall(t, b), Stall(t, closed)
		require.NoError(t, closed.Close())
		for _, x := range behind {
			require.NoError(t, x.Free())
		}
		for range 50 {
			x := usedOn(1<<20, c, d)
			require.NoError(t, errors.Join(c.Sync(), d.Sync(), x.Free()))
		}
		expectPending(t, dev, 1111)
		releaseA()
		require.NoError(t, a.Sync())
		expectPending(t, dev, 1100)
		releaseB()
		expectPending(t, dev, 1000)
		releaseClosed()
		expectPending(t, dev, 0)
	})
}

func TestManyWaitingFreesTakeOneGoroutine(t *testing.T) {
	dev := drivertest.NewGPU(t)
	a, b := Stream(t, dev), Stream(t, dev)
	releaseA, releaseB := Hold(t, a), Hold(t, b)
	before := runtime.NumGoroutine()
	for range 1000 {
		require.NoError(t, errors.Join(usedOn(1, a, b).Free()))
	}
	assert.Less(t, runtime.NumGoroutine(), before+10)
	expectPending(t, dev, 1000)
	releaseA()
	releaseB()
	expectPending(t, dev, 0)
}

func TestFreeOfHostMemoryHoldsUpNoStream(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		x := Upload(t, s, Ramp(0, 4))
		all := []interface{ Free() error }{
			Must(devmem.AllocPinned[byte](dev, 1<<16)), Must(devmem.Pin(dev, make([]byte, 1<<16))),
			Must(devmem.AllocManaged[byte](s, 1<<16)), Must(devmem.AllocShared[byte](s, 1<<16)),
		}
		require.NoError(t, s.Sync())
		Stall(t, Stream(t, dev)) // it fails the test if anything waits for it
		for _, memory := range all {
			require.NoError(t, memory.Free())
		}
		for range 30 {
			time.Sleep(5 * time.Millisecond)
			require.NoError(t, Add(s, x, x, 1))
			Must(x.Download(s))
		}
		assert.Equal(t, Ramp(30, 4), Must(x.Download(s)))
	})
}

func TestUploadThatCanBeStagedDoesNotWait(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		Preload(t, dev)
		for _, n := range []int{1, 40_000, 1 << 18, 1 << 20} {
			x, host := Alloc[uint32](t, s, n), Ramp(0, n)
			release := Stall(t, s)
			require.NoError(t, x.CopyFrom(s, host))
			clear(host)
			release()
			require.Equal(t, Ramp(0, n), Must(x.Download(s)))
		}
	})
}

func TestMirrorFreeDoesNotWaitForACall(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, m := Stream(t, dev), Must(devmem.NewMirror(Ramp(0, 3)))
		x := Must(m.Write(s))
		release := Stall(t, s)
		var reader sync.WaitGroup
		reader.Go(func() { assert.Equal(t, Ramp(0, 3), Must(m.ReadHost())) })
		require.Eventually(t, func() bool { return x.Err() != nil }, time.Minute, time.Millisecond, "the reader has the Mirror")

		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		require.ErrorIs(t, dev.Run(ctx, func(s *driver.Stream) error { return Err(m.Read(s)) }), context.DeadlineExceeded)
		require.NoError(t, m.Free())
		Refused(t, Err(m.Read(s)), devmem.ErrFreed)
		release()
		reader.Wait()
	})
}

func TestRefusalThatNoCollectionCanChangeForcesNone(t *testing.T) {
	dev := drivertest.NewGPU(t)
	require.NoError(t, devmem.SetLimit(dev, 1000))
	forced := func() uint32 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.NumForcedGC
	}
	before := forced()
	Refused(t, Err(devmem.Alloc[byte](dev.Stream(), 1001)), driver.ErrOutOfMemory, "limit of 1000 bytes")
	Refused(t, dev.Run(t.Context(), func(s *driver.Stream) error {
		devmem.Make[byte](s, 600)
		return devmem.Make[byte](s, 600).Err()
	}), driver.ErrOutOfMemory, "600 bytes are in use")
	assert.Equal(t, before, forced())
}

func TestRunDoesNotWaitPastItsContextForACallOnAMirrorsSlice(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, m := Stream(t, dev), Keep(t, Must(devmem.NewMirror(Ramp(0, 3))))
		x := Must(m.Write(s))
		entered, resume := make(chan struct{}), make(chan struct{})
		var writer sync.WaitGroup
		writer.Go(func() {
			assert.NoError(t, s.Do(func(uintptr) error {
				close(entered)
				select {
				case <-resume:
					return nil
				case <-time.After(10 * time.Second):
					return errors.New("a Run waited for this call")
				}
			}, x))
		})
		<-entered
		for range 2 { // the second finds the slice ended, and must still wait for the call
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			assert.ErrorIs(t, dev.Run(ctx, func(s *driver.Stream) error { return Err(m.Read(s)) }), context.DeadlineExceeded)
			cancel()
		}
		close(resume)
		assert.Equal(t, Ramp(0, 3), Must(m.ReadHost()))
		writer.Wait()
	})
}
