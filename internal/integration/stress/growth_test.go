package stress

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
)

// mostBlocked returns how many of n streams a test may leave waiting behind a kernel.
// With many of them, a GPU's driver waits for that kernel before it makes or destroys another.
func mostBlocked(dev *driver.Device, n int) int {
	if dev.Kind() == driver.KindCUDA {
		return 3
	}
	return n
}

// If each of these asked the driver about all the earlier ones, it would make hundreds of calls.
func TestDriverCallsAreLinear(t *testing.T) {
	const n = 400
	for _, c := range []struct {
		name      string
		callsEach int
		prepare   func(t *testing.T, r *rig) (one func(i int))
	}{
		{"live allocations", 8, func(t *testing.T, r *rig) func(int) {
			return func(int) { Alloc[word](t, r.setup, 1) }
		}},
		{"pins", 8, func(t *testing.T, r *rig) func(int) {
			const page = 4096
			pages := make([]byte, n*page)
			return func(i int) { Keep(t, Must(devmem.Pin(r.dev, pages[i*page:][:1]))) }
		}},
		{"streams that are closed before their work has ended", 30, func(t *testing.T, r *rig) func(int) {
			Stall(t, r.setup)
			stalled := Keep(t, Must(r.setup.Record()))
			return func(i int) {
				s := Must(r.dev.NewStream())
				if i < mostBlocked(r.dev, n) {
					require.NoError(t, s.Wait(stalled))
				}
				require.NoError(t, errors.Join(s.Do(func(uintptr) error { return nil }, r.table), s.Close()))
			}
		}},
		{"frees behind a stalled stream", 8, func(t *testing.T, r *rig) func(int) {
			Stall(t, r.setup)
			return func(int) { require.NoError(t, Must(devmem.AllocUninit[word](r.setup, 1)).Free()) }
		}},
		{"small writes", 80, func(t *testing.T, r *rig) func(int) { // each may ask about every staging buffer
			x := Alloc[word](t, r.setup, n)
			return func(i int) { require.NoError(t, x.Range(i, i+1).CopyFrom(r.setup, []word{1})) }
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
				r := newRig(t, dev)
				before := r.spy.calls.Load()
				t.Cleanup(func() { assert.LessOrEqual(t, int(r.spy.calls.Load()-before), n*c.callsEach) }) // after the frees
				one := c.prepare(t, r)
				for i := range n {
					one(i)
				}
			})
		})
	}
}

// serve runs requests that succeed, that have a bad row index, and that are abandoned.
func serve(t *testing.T, r *rig, pool *driver.StreamPool, pinned *devmem.Pinned[word], requests int) {
	for i := range requests {
		ctx, cancel := context.WithCancel(t.Context())
		row, abandon := word(i%20), i%7 == 0
		err := pool.Run(ctx, func(s *driver.Stream) error {
			picked := devmem.MakeUninit[word](s, 1)
			_ = ops.SelectRows(s, picked, r.table.Slice(), devmem.MakeFrom(s, []word{row})) // its error sticks
			if abandon {
				cancel()
			}
			return devmem.Copy(s, pinned, picked)
		})
		switch cancel(); {
		case abandon:
			require.ErrorIs(t, err, context.Canceled)
		case int(row) >= r.table.Len():
			require.ErrorIs(t, err, devmem.ErrRange)
		default:
			require.NoError(t, err)
			require.Equal(t, []word{row}, Must(pinned.Host(t.Context())))
		}
	}
}

func TestRequestsLeaveNothingBehind(t *testing.T) {
	const mostBytesEach = 200
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		requests := 800
		if dev.Kind() == driver.KindCUDA {
			requests *= 8 // the lists that are bounded take longer to fill there
		}
		r := newRig(t, dev)
		pool, pinned := Keep(t, Must(r.dev.NewStreamPool(4))), Keep(t, Must(devmem.AllocPinned[word](r.dev, 1)))
		serve(t, r, pool, pinned, requests/8)
		runtime.GC() // the one in measure then empties the sync.Pools
		start := measure(t, r.dev)
		live, mostHeap := r.spy.live.Load(), start.heap+requests*mostBytesEach
		if dev.Kind() == driver.KindEmulated {
			mostHeap += 1 << 20 // it forgets old accesses only every thousand requests or so
		}

		serve(t, r, pool, pinned, requests)
		assert.Less(t, r.spy.live.Load()-live, int64(400), "allocations and streams, before a Trim")
		assert.EventuallyWithT(t, func(c *assert.CollectT) {
			end := measure(t, r.dev)
			assert.Equal(c, start.inUse, end.inUse)
			assert.LessOrEqual(c, end.reserved, start.reserved)
			assert.LessOrEqual(c, end.goroutines, start.goroutines+2) // this check has its own
			assert.LessOrEqual(c, end.heap, mostHeap)
		}, 10*time.Second, 10*time.Millisecond)
	})
}

func TestAbandonedRunsShareOneGoroutine(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		r := newRig(t, dev)
		Stall(t, r.setup)
		x := Alloc[word](t, r.setup, 1) // whoever uses it waits for its zeroing
		before := runtime.NumGoroutine()
		runs := mostBlocked(dev, 100)
		for range runs {
			ctx, cancel := context.WithCancel(t.Context())
			require.ErrorIs(t, r.dev.Run(ctx, func(s *driver.Stream) error {
				defer cancel()
				return s.Do(func(uintptr) error { return nil }, x, devmem.MakeUninit[word](s, 1))
			}), context.Canceled)
		}
		spare := 5
		if dev.Kind() != driver.KindCUDA {
			spare += runs // there a stream with work is itself a goroutine
		}
		assert.LessOrEqual(t, runtime.NumGoroutine(), before+spare)
		assert.Equal(t, runs*4, Must(devmem.Usage(r.dev)).Pending)
	})
}
