package devmem_test

import (
	"context"
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func TestPinnedCopiesRunInTheBackground(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		x, p := Upload(t, s, Ramp(1, 100)), Keep(t, Must(devmem.AllocPinned[uint32](dev, 100)))
		early := Must(p.Host(t.Context()))
		release := Hold(t, s)
		require.NoError(t, devmem.Copy[uint32](s, p, x))
		assert.Equal(t, make([]uint32, 100), early)
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		Refused(t, Err(p.Host(ctx)), context.Canceled)
		release()

		Hold(t, s) // Host waits for the copy, not for the stream
		assert.Equal(t, Ramp(1, 100), Must(p.Host(t.Context())))
		require.NoError(t, p.Free())
		Refused(t, Err(p.Host(t.Context())), devmem.ErrFreed)
		Refused(t, p.Free(), devmem.ErrFreed)
	})
}

func TestPinsMayNotOverlap(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, host := dev.Stream(), make([]uint32, 1<<15)
		p := Must(devmem.Pin(dev, host))
		Refused(t, Err(devmem.Pin(dev, host[100:200])), driver.ErrArgument, "pinned already")
		require.NoError(t, devmem.Copy(s, p.Range(0, 3), Upload(t, s, Ramp(1, 3))))
		require.NoError(t, p.Free())

		again := Keep(t, Must(devmem.Pin(dev, host))) // waits for the copy
		assert.Equal(t, Ramp(1, 3), Must(again.Host(t.Context()))[:3])
		Refused(t, Err(devmem.Pin(dev, Ramp(0, 1), devmem.WriteCombined)), driver.ErrUnsupported, "AllocPinned")
		Refused(t, Err(devmem.AllocPinned[byte](dev, 1, 64)), driver.ErrArgument, "unknown flags")
	})
}

func TestNeighbouringSlicesPinSeparately(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, host := dev.Stream(), Ramp(0, 30) // all in one page
		first, second := Keep(t, Must(devmem.Pin(dev, host[:10]))), Keep(t, Must(devmem.Pin(dev, host[10:20])))
		x := Alloc[uint32](t, s, 10)
		require.NoError(t, first.Free())
		require.NoError(t, devmem.Copy[uint32](s, x, second))
		assert.Equal(t, Ramp(10, 10), Must(x.Download(s)))
	})
}

func TestAForgottenPinDoesNotEndTheProcess(t *testing.T) {
	dev := drivertest.NewGPU(t, drivertest.AllowLeaks())
	host := Ramp(0, 10)
	Must(devmem.Pin(dev, host))
	runtime.GC()
	runtime.GC()
	Refused(t, Err(devmem.Pin(dev, host)), driver.ErrArgument, "pinned already")
}

func TestKernelsUseMappedMemory(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		src, dst := Keep(t, Must(devmem.Pin(dev, Ramp(0, 1<<14), devmem.Mapped))), Keep(t, Must(devmem.AllocPinned[uint32](dev, 50, devmem.Mapped)))
		require.NoError(t, Add(dev.Stream(), dst.Mapped(), src.Mapped(), 3))
		assert.Equal(t, Ramp(3, 50), Must(dst.Host(t.Context())))
		Refused(t, Keep(t, Must(devmem.AllocPinned[uint32](dev, 1))).Mapped().Err(), driver.ErrArgument, "Mapped flag")
	})
}

func TestOnlyPortableMemoryServesOtherDevices(t *testing.T) {
	devs := drivertest.NewGPUs(t, 2)
	s := devs[1].Stream()
	x, portable := Upload(t, s, Ramp(0, 4)), Keep(t, Must(devmem.AllocPinned[uint32](devs[0], 4, devmem.Portable)))
	require.NoError(t, devmem.Copy[uint32](s, portable, x))
	assert.Equal(t, Ramp(0, 4), Must(portable.Host(t.Context())))
	Refused(t, devmem.Copy[uint32](s, Keep(t, Must(devmem.AllocPinned[uint32](devs[0], 4))), x), driver.ErrWrongDevice, "Portable")
}

func TestWriteCombiningIsOptIn(t *testing.T) {
	dev := drivertest.RealGPU(t)
	for want, flags := range map[uint32][]devmem.PinFlag{0: nil, cu.MemhostallocWritecombined: {devmem.WriteCombined}} {
		host := Must(Keep(t, Must(devmem.AllocPinned[byte](dev, 1, flags...))).Host(t.Context()))
		require.NoError(t, dev.Stream().Do(func(uintptr) error {
			var got uint32
			assert.Equal(t, cu.Success, cu.MemHostGetFlags(&got, unsafe.Pointer(&host[0])))
			assert.Equal(t, want, got&cu.MemhostallocWritecombined)
			return nil
		}))
	}
}

func TestManagedMemory(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		x := Keep(t, Must(devmem.AllocManaged[uint32](s, 5000)))
		host := Must(devmem.ManagedHost(t.Context(), x))
		require.Equal(t, make([]uint32, 5000), host)
		copy(host, Ramp(0, 5000))
		for _, advice := range []devmem.Advice{devmem.ReadMostly, devmem.PreferHost, devmem.PreferDevice, devmem.AccessedByDevice, devmem.NoAdvice} {
			require.NoError(t, devmem.Advise(dev, x, advice))
			require.NoError(t, devmem.Prefetch(s, x))
			require.NoError(t, Add(s, x, x, 1))
			require.NoError(t, devmem.PrefetchToHost(s, x.Range(1, 3000)))
		}
		assert.Equal(t, Ramp(15, 10), Must(devmem.ManagedHost(t.Context(), x.Range(10, 20))))

		unmanaged := Alloc[uint32](t, s, 1)
		Refused(t, devmem.Prefetch(s, unmanaged), driver.ErrArgument, "not managed")
		Refused(t, Err(devmem.ManagedHost(t.Context(), unmanaged)), driver.ErrArgument, "cannot address")
		Refused(t, devmem.Advise(dev, x, 99), driver.ErrArgument, "99")
	})
}

func TestACopyBetweenSlicesFollowsTheStream(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, host, got := dev.Stream(), make([]uint32, 3), make([]uint32, 3)
		require.NoError(t, devmem.Copy[uint32](s, Keep(t, Must(devmem.Pin(dev, host))), Upload(t, s, Ramp(1, 3))))
		require.NoError(t, devmem.Copy(s, devmem.HostOf(got), devmem.HostOf(host)))
		assert.Equal(t, Ramp(1, 3), got)
	})
}
