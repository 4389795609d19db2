package devmem_test

import (
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// eachLeaky is drivertest.Each for tests that leave memory to the collector.
func eachLeaky(t *testing.T, test func(*testing.T, *driver.Device)) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		if dev.Kind() == driver.KindEmulated {
			dev = drivertest.NewGPU(t, drivertest.AllowLeaks())
		}
		test(t, dev)
	})
}

// statsAfterTrim returns the device's figures once all that can be freed has been.
func statsAfterTrim(t *testing.T, dev *driver.Device) devmem.Stats {
	runtime.GC()
	require.NoError(t, devmem.Trim(dev))
	return Must(devmem.Usage(dev))
}

type freer interface{ Free() error }

func TestMemoryOutlivesTheWorkOfEveryStream(t *testing.T) {
	const n = 10000
	for name, drop := range map[string]func(freer) error{
		"freed":     freer.Free,
		"collected": func(freer) error { return nil },
	} {
		t.Run(name, func(t *testing.T) {
			eachLeaky(t, func(t *testing.T, dev *driver.Device) {
				home, reader := Stream(t, dev), Stream(t, dev)
				first, second := Alloc[uint32](t, reader, n), Alloc[uint32](t, reader, n)
				x, p := Must(devmem.Upload(home, Ramp(1, n))), Must(devmem.AllocPinned[uint32](dev, n))
				require.NoError(t, devmem.Copy[uint32](home, p, x))
				require.NoError(t, Add(home, x, x, 1))
				require.NoError(t, home.Sync())
				statsAfterTrim(t, dev)

				release := Hold(t, reader)
				require.NoError(t, Add(reader, first, x, 0))
				require.NoError(t, devmem.Copy[uint32](reader, second, p))
				require.NoError(t, drop(x))
				require.NoError(t, drop(p))
				for range 3 {
					runtime.GC()
					Alloc[uint32](t, home, n) // would take its place
				}
				require.NoError(t, home.Sync()) // the free added no order
				release()
				assert.Equal(t, Ramp(2, n), Must(first.Download(reader)))
				assert.Equal(t, Ramp(1, n), Must(second.Download(reader)))
			})
		})
	}
}

func TestMemoryOutlivesAnotherDevicesCopy(t *testing.T) {
	devs := drivertest.NewGPUs(t, 2)
	s := devs[1].Stream()
	src, dst := Upload(t, devs[0].Stream(), Ramp(0, 100)), Alloc[uint32](t, s, 100)
	release := Hold(t, s)
	require.NoError(t, devmem.Copy[uint32](s, dst, src))
	require.NoError(t, src.Free())
	require.NoError(t, devs[0].Stream().Sync())
	release()
	assert.Equal(t, Ramp(0, 100), Must(dst.Download(s)))
	assert.Zero(t, statsAfterTrim(t, devs[0]).Reserved)
}

func TestASliceKeepsItsMemoryFromTheCollector(t *testing.T) {
	eachLeaky(t, func(t *testing.T, dev *driver.Device) {
		before := statsAfterTrim(t, dev).InUse
		part := Must(devmem.Upload(dev.Stream(), Ramp(0, 100))).Range(10, 20)
		assert.Equal(t, before+400, statsAfterTrim(t, dev).InUse)
		assert.Equal(t, Ramp(10, 10), Must(part.Download(dev.Stream())))
		assert.Equal(t, before, statsAfterTrim(t, dev).InUse)
	})
}

func TestNewMemoryIsReadyForEveryStream(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		home := Must(dev.NewStream())
		zeroed, uploaded := Alloc[uint32](t, home, 1<<18), Upload(t, home, Ramp(0, 1<<18))
		require.NoError(t, home.Close())
		for range 20 { // more streams than the memory goes on listing
			s := Must(dev.NewStream())
			assert.Equal(t, []uint32{0}, Must(zeroed.Range(1<<18-1, 1<<18).Download(s)))
			assert.Equal(t, Ramp(1<<18-1, 1), Must(uploaded.Range(1<<18-1, 1<<18).Download(s)))
			require.NoError(t, s.Close())
		}
	})
}

func TestAllocationCollectsDroppedBuffers(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	eachLeaky(t, func(t *testing.T, dev *driver.Device) {
		const size = 1 << 20
		require.NoError(t, devmem.SetLimit(dev, statsAfterTrim(t, dev).InUse+4*size))
		defer func() { require.NoError(t, devmem.SetLimit(dev, 0)) }()
		for range 20 {
			require.NoError(t, Err(devmem.AllocUninit[byte](dev.Stream(), size)))
		}
	})
	s := drivertest.NewGPU(t, drivertest.MemoryLimit(1000), drivertest.AllowLeaks()).Stream()
	for range 20 {
		require.NoError(t, Err(devmem.Alloc[byte](s, 600)))
	}
}

func TestAFullDeviceSaysSoAndGoesOn(t *testing.T) {
	for name, open := range map[string]func(*testing.T) *driver.Device{
		"emu":  func(t *testing.T) *driver.Device { return drivertest.NewGPU(t, drivertest.MemoryLimit(1<<20)) },
		"cuda": func(t *testing.T) *driver.Device { return drivertest.RealGPU(t) },
	} {
		t.Run(name, func(t *testing.T) {
			dev := open(t)
			if dev.Kind() == driver.KindCUDA && !*Alone {
				t.Skip("needs a GPU that nothing else uses; say so with -gpu-alone")
			}
			s, size := dev.Stream(), dev.Properties().TotalMemory/7
			kept := Upload(t, s, Ramp(0, 10))
			var all []*devmem.Buffer[byte]
			b, err := devmem.AllocUninit[byte](s, size)
			for ; err == nil; b, err = devmem.AllocUninit[byte](s, size) {
				all = append(all, Keep(t, b))
			}
			Refused(t, err, driver.ErrOutOfMemory, "cannot allocate", "in use", "free", "CUDA_ERROR_OUT_OF_MEMORY (2)")
			require.NoError(t, all[0].Free())
			require.NoError(t, all[1].Free())
			Alloc[byte](t, Stream(t, dev), 2*size)
			assert.Equal(t, Ramp(0, 10), Must(kept.Download(s)))
			t.Cleanup(func() { require.NoError(t, devmem.Trim(dev)) })
		})
	}
}

func TestUsageCountsWhatIsHeld(t *testing.T) {
	const size = 64 << 20
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, start := dev.Stream(), statsAfterTrim(t, dev)
		require.NoError(t, devmem.ResetPeak(dev))
		first, second := Must(devmem.AllocUninit[byte](s, size)), Must(devmem.AllocUninit[byte](s, 2*size))
		assert.GreaterOrEqual(t, Must(devmem.Usage(dev)).Reserved, start.InUse+3*size)
		require.NoError(t, second.Free())

		require.NoError(t, devmem.SetLimit(dev, start.InUse+size+10))
		Refused(t, Err(devmem.Alloc[byte](s, 11)), driver.ErrOutOfMemory, "11 bytes", "under a limit")
		now := Must(devmem.Usage(dev))
		require.NoError(t, devmem.SetLimit(dev, 0))
		assert.Equal(t, []int{size, 3 * size, size + 10}, []int{now.InUse - start.InUse, now.Peak - start.InUse, now.Limit - start.InUse})

		require.NoError(t, first.Free())
		end := statsAfterTrim(t, dev)
		assert.Equal(t, []int{start.InUse, start.Reserved}, []int{end.InUse, end.Reserved})
		Refused(t, devmem.SetLimit(dev, -1), driver.ErrArgument)
	})
}

func TestARefusalUnderTheLimitWaitsForNoStream(t *testing.T) {
	dev := drivertest.NewGPU(t)
	slow := Stream(t, dev)
	Hold(t, slow)
	require.NoError(t, Alloc[byte](t, slow, 10).Free())
	require.NoError(t, devmem.SetLimit(dev, 100))
	Alloc[byte](t, dev.Stream(), 60)
	Refused(t, Err(devmem.Alloc[byte](dev.Stream(), 41)), driver.ErrOutOfMemory, "41 bytes", "60 bytes are in use, under a limit of 100 bytes")
}
