package driver_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func inUse(dev *driver.Device) int { return Must(devmem.Usage(dev)).InUse }

func nothing(*driver.Stream) error { return nil }

func TestRunOwnsWhatItMakesAndNothingElse(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		var (
			stream *driver.Stream
			made   devmem.Slice[uint32]
			kept   *devmem.Buffer[uint32]
		)
		require.NoError(t, dev.Run(t.Context(), func(s *driver.Stream) error {
			stream, made, kept = s, devmem.MakeFrom(s, Ramp(0, 3)), Alloc[uint32](t, s, 3)
			assert.Equal(t, make([]uint32, 2), Must(devmem.Make[uint32](s, 2).Download(s)))
			assert.Equal(t, uint32(2), Must(made.At(s, 2)))
			return Add(s, kept, made, 10)
		}))
		assert.Equal(t, Ramp(10, 3), Must(kept.Download(dev.Stream())), "Run has waited for the work")
		Refused(t, made.Err(), devmem.ErrFreed)
		for _, err := range []error{stream.Sync(), stream.Err(), stream.Close(), devmem.Make[byte](stream, 1).Err()} {
			Refused(t, err, driver.ErrClosed)
		}
		Refused(t, devmem.Make[byte](dev.Stream(), 1).Err(), driver.ErrArgument, "devmem.Make", "not that of a Run", "use Alloc")
		assert.NoError(t, dev.Stream().Err())
	})
}

func TestFirstErrorOfARunSticks(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		x, own := Alloc[uint32](t, dev.Stream(), 3), errors.New("the function's own")
		for name, result := range map[string]func(first error) error{
			"nil":     func(error) error { return nil },
			"wrapped": func(first error) error { return fmt.Errorf("%w: %w", own, first) },
			"another": func(error) error { return own },
		} {
			var first error
			err := dev.Run(t.Context(), func(s *driver.Stream) error {
				other, e := Must(devmem.Alloc[byte](s, 1)), Must(s.Record())
				first = x.CopyFrom(s, Ramp(0, 2))
				Refused(t, first, devmem.ErrRange)
				for _, err := range []error{s.Err(), x.CopyFrom(s, Ramp(1, 3)), Add(s, x, x, 1), s.Sync(), devmem.Make[byte](s, -1).Err()} {
					assert.Same(t, first, err)
				}
				assert.NoError(t, errors.Join(other.Free(), e.Close(), s.Close()))
				return result(first)
			})
			require.ErrorIs(t, err, first, name)
			assert.Equal(t, name != "nil", errors.Is(err, own), name)
		}
		assert.Equal(t, make([]uint32, 3), Must(x.Download(dev.Stream())))
		assert.NoError(t, dev.Run(t.Context(), nothing), "the next request starts afresh")
	})
}

func TestRunFreesAndGivesItsPlaceBackHoweverItsFunctionEnds(t *testing.T) {
	dev := drivertest.NewGPU(t)
	pool := Keep(t, Must(dev.NewStreamPool(1)))
	run := func(end func()) {
		_ = pool.Run(t.Context(), func(s *driver.Stream) error {
			devmem.Make[byte](s, 100)
			end()
			return nil
		})
	}
	assert.PanicsWithValue(t, "mine", func() { run(func() { panic("mine") }) })
	var wg sync.WaitGroup
	wg.Go(func() { run(runtime.Goexit) })
	wg.Wait()
	assert.Zero(t, inUse(dev))
	assert.NoError(t, pool.Run(t.Context(), nothing))
}

func TestEveryWaitOfARunEndsWithItsContext(t *testing.T) {
	const n = 40 << 20 // elements: more than can be staged
	for name, wait := range map[string]func(s *driver.Stream, x devmem.Slice[uint32], host []uint32) error{
		"Run":  func(*driver.Stream, devmem.Slice[uint32], []uint32) error { return nil },
		"Sync": func(s *driver.Stream, _ devmem.Slice[uint32], _ []uint32) error { return s.Sync() },
		"small download": func(s *driver.Stream, x devmem.Slice[uint32], host []uint32) error {
			return x.Range(0, 9).CopyTo(s, host[:9])
		},
		"large download": func(s *driver.Stream, x devmem.Slice[uint32], host []uint32) error { return x.CopyTo(s, host) },
		"large upload":   func(s *driver.Stream, x devmem.Slice[uint32], host []uint32) error { return x.CopyFrom(s, host) },
		"Event.Sync": func(s *driver.Stream, _ devmem.Slice[uint32], _ []uint32) error {
			e, err := s.Record()
			if err != nil {
				return err
			}
			defer e.Close()
			return e.Sync()
		},
	} {
		t.Run(name, func(t *testing.T) {
			drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
				x, host := Alloc[uint32](t, dev.Stream(), n), make([]uint32, n)
				require.NoError(t, dev.Stream().Sync())
				pool := Keep(t, Must(dev.NewStreamPool(1)))
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				var release func()
				host[0], host[n-1] = 1, 1
				err := pool.Run(ctx, func(s *driver.Stream) error {
					release = Stall(t, s)
					time.AfterFunc(20*time.Millisecond, cancel)
					return wait(s, x.Slice(), host)
				})
				require.ErrorIs(t, err, context.Canceled)

				short, stop := context.WithTimeout(t.Context(), 10*time.Millisecond)
				defer stop()
				Refused(t, pool.Run(short, nothing), context.DeadlineExceeded, "waiting for a free stream")
				release()
				require.NoError(t, pool.Run(t.Context(), nothing), "the place comes back when the work has ended")
				assert.Equal(t, []uint32{1, 1, 0}, []uint32{host[0], host[n-1], Must(x.Slice().At(dev.Stream(), n-1))}, "the slice was left alone")
			})
		})
	}
}

func TestRunRefusesWhatItCannotStart(t *testing.T) {
	dev := drivertest.NewGPU(t)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	called := func(*driver.Stream) error { return errors.New("it was called") }
	Refused(t, dev.Run(ended, called), context.Canceled, "Device.Run")
	Refused(t, dev.Run(nil, called), driver.ErrArgument, "context is nil") //nolint:staticcheck // that is the test
	Refused(t, dev.Run(t.Context(), nil), driver.ErrArgument, "function is nil")
	Refused(t, Err(dev.NewStreamPool(0)), driver.ErrArgument, "n is 0")
}

func TestPoolBoundsTheRequestsAtOnce(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		const places = 3
		pool := Keep(t, Must(dev.NewStreamPool(places)))
		var (
			inside, refused atomic.Int32
			wg              sync.WaitGroup
		)
		leave := make(chan struct{})
		for range 20 {
			wg.Go(func() {
				err := pool.Run(t.Context(), func(s *driver.Stream) error {
					inside.Add(1)
					<-leave
					return s.Sync()
				})
				if err != nil && assert.ErrorIs(t, err, driver.ErrClosed) {
					refused.Add(1)
				}
			})
		}
		require.Eventually(t, func() bool { return inside.Load() == places }, time.Minute, time.Millisecond)
		require.NoError(t, pool.Close())
		require.Eventually(t, func() bool { return refused.Load() == 20-places }, time.Minute, time.Millisecond)
		close(leave)
		wg.Wait()
		assert.Equal(t, []int32{places, 20 - places}, []int32{inside.Load(), refused.Load()})
		Refused(t, pool.Close(), driver.ErrClosed, "the pool is closed")
	})
}

func TestRunUnderALimitWaitsForPendingMemory(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		const size = 1 << 20
		runtime.GC()
		require.NoError(t, devmem.Trim(dev))
		require.NoError(t, devmem.SetLimit(dev, inUse(dev)+size+size/2))
		defer devmem.SetLimit(dev, 0) //nolint:errcheck // 0 is valid
		makeOne := func(s *driver.Stream) error { return devmem.Make[byte](s, size).Err() }

		var release func()
		ctx, cancel := context.WithCancel(t.Context())
		require.ErrorIs(t, dev.Run(ctx, func(s *driver.Stream) error {
			defer cancel()
			err := makeOne(s)
			release = Stall(t, s)
			return err
		}), context.Canceled)
		assert.Equal(t, size, Must(devmem.Usage(dev)).Pending)

		short, stop := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer stop()
		Refused(t, dev.Run(short, makeOne), context.DeadlineExceeded, "waiting for freed memory")
		require.NoError(t, dev.Run(t.Context(), func(s *driver.Stream) error { return devmem.Make[byte](s, size/2).Err() }))

		time.AfterFunc(10*time.Millisecond, release)
		require.NoError(t, dev.Run(t.Context(), makeOne))
		assert.Zero(t, Must(devmem.Usage(dev)).Pending)
	})
}

func TestMemoryThatOutlivesARunDoesNotWaitForLaterOnes(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		require.NoError(t, devmem.Trim(dev))
		var x *devmem.Buffer[byte]
		require.NoError(t, dev.Run(t.Context(), func(s *driver.Stream) (err error) {
			x, err = devmem.Alloc[byte](s, 100)
			return err
		}))
		require.NoError(t, dev.Run(t.Context(), func(s *driver.Stream) error {
			defer Stall(t, s)()
			require.NoError(t, x.Free())
			assert.Eventually(t, func() bool { return Must(devmem.Usage(dev)).Pending == 0 }, 5*time.Second, time.Millisecond)
			return nil
		}))
	})
}

func TestFaultOfAnAbandonedRunOnTheCPUReachesNoOther(t *testing.T) {
	dev := driver.CPU()
	pool := Keep(t, Must(dev.NewStreamPool(1)))
	ctx, cancel := context.WithCancel(t.Context())
	var release func()
	require.ErrorIs(t, pool.Run(ctx, func(s *driver.Stream) error {
		defer cancel()
		release = Hold(t, s)
		return Kernel(dev, "poke").Launch(s, One, uint64(0), 0, uint32(1))
	}), context.Canceled)
	release()
	assert.NoError(t, pool.Run(t.Context(), nothing))
}

func TestHostFunctionsThatDoNotReturn(t *testing.T) {
	drivertest.Each(t, checkHostFunctionsThatDoNotReturn)
}

func checkHostFunctionsThatDoNotReturn(t *testing.T, dev *driver.Device) {
	s := Stream(t, dev)
	x := Upload(t, s, Ramp(0, 2))
	require.NoError(t, errors.Join(s.HostFunc(runtime.Goexit), s.Sync()))
	require.NoError(t, s.HostFunc(func() { panic("out of ideas") }))
	Refused(t, Err(x.Download(s)), driver.ErrPanic)
	require.NoError(t, dev.Stream().Sync())
	Refused(t, s.Sync(), driver.ErrPanic, "a host function panicked: out of ideas", "run_test.go")
	require.NoError(t, s.Sync())
	assert.Equal(t, Ramp(0, 2), Must(x.Download(s)))
}

func TestWritesRefusesReadOnlyMemory(t *testing.T) {
	dev := drivertest.NewGPU(t)
	s, count := dev.Stream(), Kernel(dev, "count")
	x, do := Alloc[uint32](t, s, 1), func(uintptr) error { return nil }
	using := func(arg driver.Arg) driver.LaunchConfig {
		cfg := One
		cfg.Uses = []driver.Arg{arg}
		return cfg
	}
	for arg, want := range map[driver.Arg]error{
		driver.Writes(x): nil, driver.Writes(x.ReadOnly()): devmem.ErrReadOnly, driver.Writes(nil): driver.ErrArgument,
	} {
		assert.ErrorIs(t, count.Launch(s, One, arg), want)
		assert.ErrorIs(t, count.Launch(s, using(arg), x.Ptr()), want)
		assert.ErrorIs(t, s.Do(do, arg), want)
	}
	assert.Equal(t, []uint32{2}, Must(x.Download(s)))
}

func TestLoadHoldsUpOnlyItsCaller(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		Preload(t, dev)
		s := Stream(t, dev)
		x, release := Alloc[uint32](t, s, 1), Stall(t, Stream(t, dev))
		var loader sync.WaitGroup
		loader.Go(func() { assert.NoError(t, Err(driver.NewLazyModule(PTX).Kernel("count").On(dev))) })
		for range 50 {
			time.Sleep(5 * time.Millisecond)
			require.NoError(t, Add(s, x, x, 1))
			Must(x.Download(s))
		}
		release()
		loader.Wait()
		assert.Equal(t, []uint32{50}, Must(x.Download(s)))
	})
}

func TestPreloadLoadsEveryKernel(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		module, s := driver.NewLazyModule(PTX), Stream(t, dev)
		x := Alloc[uint32](t, s, 1)
		require.NoError(t, errors.Join(dev.Preload(t.Context(), module, driver.NewLazyModule(PTX)), dev.Preload(t.Context())))
		Stall(t, Stream(t, dev)) // a load would wait for this
		require.NoError(t, Must(module.Kernel("count").On(dev)).Launch(s, One, x))
		assert.Equal(t, []uint32{1}, Must(x.Download(s)))

		ended, cancel := context.WithCancelCause(t.Context())
		cancel(errors.New("a cause of the program's own"))
		Refused(t, dev.Preload(ended, driver.NewLazyModule(PTX)), context.Canceled, "Device.Preload")
		Refused(t, dev.Preload(t.Context(), module, nil), driver.ErrArgument, "nil")
	})
}

func TestPoolNeedsNoNewStreamBesideARunningKernel(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		const places = 100
		pool := Keep(t, Must(dev.NewStreamPool(places)))
		require.NoError(t, devmem.Trim(dev))
		Stall(t, Stream(t, dev)) // it fails the test if anything waits for it
		var inside, all sync.WaitGroup
		inside.Add(places)
		for range places {
			all.Go(func() {
				assert.NoError(t, pool.Run(t.Context(), func(*driver.Stream) error {
					inside.Done()
					inside.Wait()
					return nil
				}))
			})
		}
		all.Wait()
	})
}
