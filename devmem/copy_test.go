package devmem_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func TestCopyBetweenAnyTwoSides(t *testing.T) {
	const n = 100
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		sides := map[string]func() devmem.Span[uint32]{
			"device":  func() devmem.Span[uint32] { return Alloc[uint32](t, s, n+2).Range(1, n+1) },
			"managed": func() devmem.Span[uint32] { return Keep(t, Must(devmem.AllocManaged[uint32](s, n))) },
			"plain":   func() devmem.Span[uint32] { return devmem.HostOf(make([]uint32, n)) },
			"pinned":  func() devmem.Span[uint32] { return Keep(t, Must(devmem.AllocPinned[uint32](dev, n+3))).Range(3, n+3) },
			"in place": func() devmem.Span[uint32] {
				return Keep(t, Must(devmem.Pin(dev, make([]uint32, 1<<14)))).Range(0, n)
			},
			"write-combined": func() devmem.Span[uint32] {
				return Keep(t, Must(devmem.AllocPinned[uint32](dev, n, devmem.WriteCombined, devmem.Portable)))
			},
		}
		for from, newSrc := range sides {
			for to, newDst := range sides {
				src, dst, got := newSrc(), newDst(), make([]uint32, n)
				require.NoError(t, devmem.Copy(s, src, devmem.HostOf(Ramp(1, n))))
				require.NoError(t, devmem.Copy(s, dst, src))
				require.NoError(t, devmem.Copy(s, devmem.HostOf(got), dst))
				require.Equal(t, Ramp(1, n), got, "from %s to %s", from, to)
			}
		}
	})
}

func TestCopyBetweenDevices(t *testing.T) {
	pairs := map[string]func(*testing.T) []*driver.Device{
		"peers":        func(t *testing.T) []*driver.Device { return drivertest.NewGPUs(t, 2) },
		"no peers":     func(t *testing.T) []*driver.Device { return drivertest.NewGPUs(t, 2, drivertest.NoPeerAccess()) },
		"emu and cpu":  func(t *testing.T) []*driver.Device { return []*driver.Device{drivertest.NewGPU(t), driver.CPU()} },
		"cuda and cpu": func(t *testing.T) []*driver.Device { return []*driver.Device{drivertest.RealGPU(t), driver.CPU()} },
		"two real GPUs": func(t *testing.T) []*driver.Device {
			all := Must(driver.Devices())
			if len(all) < 2 {
				t.Skip("needs two NVIDIA GPUs")
			}
			return all
		},
	}
	for name, pair := range pairs {
		t.Run(name, func(t *testing.T) {
			const n = 70001
			devs := pair(t)
			s, far := Stream(t, devs[0]), Stream(t, devs[1])
			here, there, back := Upload(t, s, Ramp(0, n)), Alloc[uint32](t, far, n), Alloc[uint32](t, s, n)
			require.NoError(t, Add(s, here, here, 1))
			require.NoError(t, devmem.Copy[uint32](s, there, here))
			require.NoError(t, devmem.Copy[uint32](s, back, there))
			assert.Equal(t, Ramp(1, n), Must(back.Download(s)))
			assert.Equal(t, Ramp(1, n), Must(there.Download(far)))
			Refused(t, devmem.Copy[uint32](drivertest.NewGPU(t).Stream(), there, here), driver.ErrWrongDevice)
		})
	}
}

func TestPlainSliceIsFreeOnReturn(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		// Below and above a small slot, one piece, and all the pieces of the staging pool.
		sizes := []int{1, 32 << 10, 32<<10 + 1, 200_003, 2_000_003}
		if dev.Kind() == driver.KindCUDA {
			sizes = append(sizes, 60_000_011)
		}
		for _, n := range sizes {
			host := Ramp(7, n)
			x := Upload(t, s, host)
			clear(host)
			require.NoError(t, x.CopyTo(s, host))
			require.True(t, slices.Equal(Ramp(7, n), host), "%d elements", n)
			require.NoError(t, x.Free())
		}
	})
}

func TestMoreCopiesThanTheStagingPoolHasSlots(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		x := Alloc[uint32](t, s, 500)
		for i := range 500 {
			require.NoError(t, x.Range(i, i+1).CopyFrom(s, Ramp(i, 1)))
		}
		assert.Equal(t, Ramp(0, 500), Must(x.Download(s)))

		var wg sync.WaitGroup
		for g := range 20 {
			s := Stream(t, dev)
			wg.Go(func() {
				want := Ramp(g, 300_000)
				assert.True(t, slices.Equal(want, Must(Upload(t, s, want).Download(s))), fmt.Sprint("goroutine ", g))
			})
		}
		wg.Wait()
	})
}

func TestAStreamThatIsHeldUpDelaysNoOtherCopy(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		slow, fast := Stream(t, dev), Stream(t, dev)
		x, y := Alloc[uint32](t, slow, 100_000), Alloc[uint32](t, fast, 100_000)
		release := Hold(t, slow)
		var wg sync.WaitGroup
		wg.Go(func() { assert.NoError(t, x.CopyFrom(slow, Ramp(1, 100_000))) })
		require.NoError(t, y.CopyFrom(fast, Ramp(2, 100_000)))
		assert.Equal(t, Ramp(2, 100_000), Must(y.Download(fast)))
		release()
		wg.Wait()
		assert.Equal(t, Ramp(1, 100_000), Must(x.Download(slow)))
	})
}

func TestCopyPast4GiB(t *testing.T) {
	const n = 5<<30 + 3
	s := drivertest.RealGPU(t).Stream()
	x := Alloc[byte](t, s, n)
	require.NoError(t, x.Range(n-2, n).CopyFrom(s, []byte{1, 2}))
	require.NoError(t, devmem.Copy(s, x.Range(1<<31, 1<<31+3), x.Range(n-3, n)))
	assert.Equal(t, []byte{0, 1, 2}, Must(x.Range(1<<31, 1<<31+3).Download(s)))
}
