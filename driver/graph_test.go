package driver_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// adding returns a recorder of one launch for each amount.
func adding(x devmem.Mem[uint32], amounts ...int) func(*driver.Stream) error {
	return func(s *driver.Stream) (err error) {
		for _, amount := range amounts {
			err = errors.Join(err, Add(s, x, x, amount))
		}
		return err
	}
}

func TestGraphReplaysAndUpdates(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, other := Stream(t, dev), Stream(t, dev)
		x := Upload(t, s, Ramp(0, 100))
		g := Must(dev.Capture(adding(x, 1, 2)))
		assert.Equal(t, Ramp(0, 100), Must(x.Download(s)), "recording runs nothing")

		require.NoError(t, g.Launch(other))
		require.NoError(t, g.Launch(s)) // behind the first launch
		require.NoError(t, g.Update(adding(x, 10, 20)))
		require.NoError(t, g.Launch(s))
		require.NoError(t, g.Update(adding(x, 100, 200, 300)))
		Refused(t, g.Update(func(s *driver.Stream) error { return errors.Join(Add(s, x, x, 5), assert.AnError) }), assert.AnError)
		require.NoError(t, g.Launch(s))
		require.NoError(t, g.Update(adding(x)))
		require.NoError(t, g.Launch(s))
		Refused(t, g.Launch(drivertest.NewGPU(t).Stream()), driver.ErrWrongDevice)
		require.NoError(t, g.Close())
		assert.Equal(t, Ramp(3+3+30+600, 100), Must(x.Download(s)))
		Refused(t, g.Launch(s), driver.ErrClosed)
	})
}

func TestGraphKeepsWhatItUses(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		if dev.Kind() == driver.KindEmulated {
			dev = drivertest.NewGPU(t, drivertest.AllowLeaks())
		}
		s := Stream(t, dev)
		out, unrelated := Keep(t, Must(devmem.AllocPinned[uint32](dev, 100))), Upload(t, s, Ramp(0, 100))
		runtime.GC()
		require.NoError(t, devmem.Trim(dev))
		before := Must(devmem.Usage(dev)).InUse

		freed, forgotten, m := Must(devmem.Upload(s, Ramp(0, 100))), Must(devmem.Upload(s, Ramp(0, 100))), Must(dev.LoadModule([]byte(PTX)))
		g := Must(dev.Capture(func(s *driver.Stream) error {
			inner := Must(devmem.Alloc[uint32](s, 100))
			err := errors.Join(
				Must(m.Kernel("add")).Launch(s, driver.Linear(100), forgotten, freed, 100, 1),
				Add(s, inner, forgotten, 2),
				devmem.Copy[uint32](s, out, inner),
				inner.Free(), freed.Free(), m.Close(), unrelated.Free())
			forgotten = nil
			runtime.GC()
			return errors.Join(err, devmem.Trim(dev))
		}))
		Upload(t, s, make([]uint32, 100)) // would take the place of what was freed
		require.NoError(t, g.Launch(s))
		require.NoError(t, g.Close())
		assert.Equal(t, Ramp(3, 100), Must(out.Host(t.Context())))
		require.NoError(t, devmem.Trim(dev))
		assert.Equal(t, before, Must(devmem.Usage(dev)).InUse)
	})
}

func TestCaptureRefusesWhatNeedsTheHost(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		x, mirror := Upload(t, dev.Stream(), Ramp(0, 4)), Keep(t, Must(devmem.NewMirror(Ramp(0, 4))))
		lent, e := Must(mirror.Read(dev.Stream())), Keep(t, Must(dev.Stream().Record()))
		var recorder *driver.Stream
		g := Keep(t, Must(dev.Capture(func(s *driver.Stream) error {
			recorder = s
			for _, err := range []error{
				s.Sync(), Err(s.Record()), s.Wait(e), s.HostFunc(func() {}), s.Close(), x.CopyFrom(s, Ramp(9, 4)),
				Err(x.Download(s)), Err(devmem.Upload(s, Ramp(0, 4))), Err(mirror.Read(s)), Add(s, x, lent, 0),
			} {
				Refused(t, err, driver.ErrUnsupported, "cannot be part of a graph")
			}
			return Add(s, x, x, 1)
		})))
		Refused(t, Add(recorder, x, x, 1), driver.ErrClosed)
		require.NoError(t, g.Launch(dev.Stream()))
		assert.Equal(t, Ramp(1, 4), Must(x.Download(dev.Stream())))
	})
}

func TestCaptureLeavesOtherGoroutinesAlone(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		x := Upload(t, s, Ramp(0, 4))
		g := Keep(t, Must(dev.Capture(func(recorder *driver.Stream) error {
			var wg sync.WaitGroup
			wg.Go(func() {
				y := Keep(t, Must(devmem.AllocShared[uint32](s, 4)))
				assert.NoError(t, errors.Join(Add(s, y, x, 5), Add(recorder, x, x, 1)))
				assert.Equal(t, Ramp(5, 4), Must(y.Download(s)))
			})
			wg.Wait()
			return nil
		})))
		require.NoError(t, g.Launch(s))
		assert.Equal(t, Ramp(1, 4), Must(x.Download(s)))
	})
}

func TestCaptureSurvivesAPanic(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		x := Upload(t, dev.Stream(), Ramp(0, 4))
		assert.PanicsWithValue(t, "mine", func() {
			_, _ = dev.Capture(func(s *driver.Stream) error {
				require.NoError(t, Add(s, x, x, 1))
				panic("mine")
			})
		})
		assert.Equal(t, Ramp(0, 4), Must(x.Download(dev.Stream())))
	})
}
