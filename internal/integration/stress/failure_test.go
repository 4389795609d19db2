package stress

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/backend/host"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/testing/opstest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// A fixture is the inputs of a call whose driver calls fail in turn.
type fixture struct {
	t        *testing.T
	dev      *driver.Device
	s, other *driver.Stream
	far      *driver.Stream // on a second device
	in, out  *devmem.Buffer[uint32]
	src, dst views.Matrix[uint32] // in and out, as 8x8
	mirror   *devmem.Mirror[uint32]
	pinned   *devmem.Pinned[uint32]
}

const side = 8

func newFixture(t *testing.T, devs []*driver.Device) *fixture {
	c := &fixture{t: t, dev: devs[0], s: Stream(t, devs[0]), other: Stream(t, devs[0]), far: devs[1].Stream()}
	c.in, c.out = Upload(t, c.other, Ramp(0, side*side)), Alloc[uint32](t, c.other, side*side)
	c.src, c.dst = Must(views.NewMatrix(c.in, side, side)), Must(views.NewMatrix(c.out, side, side))
	c.pinned, c.mirror = Keep(t, Must(devmem.AllocPinned[uint32](c.dev, side*side))), Keep(t, Must(devmem.NewMirror(Ramp(0, 10))))
	Must(c.mirror.Write(c.other)) // the device has the only current copy
	return c
}

// release frees or closes what a call made, if it made anything.
func release[T any](v T, err error) error {
	if err != nil {
		return err
	}
	if memory, ok := any(v).(interface{ Free() error }); ok {
		return memory.Free()
	}
	return any(v).(interface{ Close() error }).Close()
}

// using runs use on what a call made, and then gives that back.
func using[T any](v T, err error, use func(T) error) error {
	if err != nil {
		return err
	}
	return errors.Join(use(v), release(v, nil))
}

// expect fails the test if a call that succeeded gave something else.
func (c *fixture) expect(want []uint32) func([]uint32, error) error {
	return func(got []uint32, err error) error {
		require.True(c.t, err != nil || slices.Equal(want, got), "a wrong result and no error")
		return err
	}
}

// request uses every Make function, and a kernel that can report an error. It checks only the error of its last call.
func (c *fixture) request(s *driver.Stream) error {
	rows, picked := devmem.MakeFrom(s, []uint32{5, 2}), devmem.MakeUninit[uint32](s, 2)
	devmem.Make[uint32](s, 1)
	views.MakeMatrix[uint32](s, 1, 1)
	views.MakeMatrixUninit[uint32](s, 1, 1)
	views.MakeMatrixFrom(s, Ramp(0, 1), 1, 1)
	views.MakeArray[uint32](s, views.RowMajor, 1)
	views.MakeArrayUninit[uint32](s, views.RowMajor, 1)
	views.MakeArrayFrom(s, Ramp(0, 1), views.RowMajor, 1)
	_ = ops.SelectRows(s, picked, c.in.Slice(), rows)
	return c.expect([]uint32{5, 2})(picked.Download(s))
}

var calls = map[string]func(*fixture) error{
	"NewStream":    func(c *fixture) error { return release(c.dev.NewStream()) },
	"BorrowStream": func(c *fixture) error { return release(c.dev.BorrowStream(c.s.Handle())) },
	"Record, Wait": func(c *fixture) error { return Order(c.other, c.s) },
	"Sync":         func(c *fixture) error { return errors.Join(c.other.Sync(), c.other.SyncContext(c.t.Context())) },
	"HostFunc":     func(c *fixture) error { return c.s.HostFunc(func() {}) },
	"Event": func(c *fixture) error {
		e, err := c.s.RecordTimed()
		return using(e, err, func(e *driver.Event) error { return errors.Join(e.Sync(), Err(e.Done()), Err(e.Since(e))) })
	},
	"Module": func(c *fixture) error {
		m, err := c.dev.LoadModule([]byte(PTX))
		return using(m, err, func(m *driver.Module) error {
			k, err := m.Kernel("reverse")
			if err != nil {
				return err
			}
			cfg := One
			cfg.SharedBytes = 64 << 10
			return errors.Join(k.Launch(c.s, cfg, c.out, 4), Err(k.Occupancy(32, 0)), Err(devmem.Global[uint32](m, "total")))
		})
	},
	"Graph": func(c *fixture) error {
		record := func(s *driver.Stream) error {
			return errors.Join(release(devmem.Alloc[byte](s, 9)), ops.Copy(s, c.dst, c.src))
		}
		g, err := c.dev.Capture(record)
		return using(g, err, func(g *driver.Graph) error { return errors.Join(g.Launch(c.s), g.Update(record), g.Launch(c.s)) })
	},
	"Do": func(c *fixture) error { return c.s.Do(func(uintptr) error { return nil }, c.in) },

	"Run, Make": func(c *fixture) error { return c.dev.Run(context.Background(), c.request) },
	"Run that fails": func(c *fixture) error {
		failure := errors.New("the request has failed")
		err := c.dev.Run(c.t.Context(), func(s *driver.Stream) error { return cmp.Or(ops.Fill(s, devmem.Make[uint32](s, 3), 1), failure) })
		if errors.Is(err, failure) {
			return nil
		}
		return err
	},
	"StreamPool": func(c *fixture) error {
		pool, err := c.dev.NewStreamPool(1)
		return using(pool, err, func(pool *driver.StreamPool) error {
			ctx, cancel := context.WithTimeout(c.t.Context(), time.Minute) // ends the second if the first has kept its place
			defer cancel()
			first, second := pool.Run(ctx, c.request), pool.Run(ctx, c.request)
			require.NotErrorIs(c.t, second, context.DeadlineExceeded)
			return errors.Join(first, second)
		})
	},
	"Preload": func(c *fixture) error {
		const ptx = ".version 7.0\n.target sm_60\n.address_size 64\n.visible .entry nothing() { ret; }\n" // no variables, which would stay
		return c.dev.Preload(c.t.Context(), driver.NewLazyModule(ptx), driver.NewLazyModule(ptx))
	},

	"Alloc":       func(c *fixture) error { return release(devmem.Alloc[uint32](c.s, 9)) },
	"AllocShared": func(c *fixture) error { return release(devmem.AllocShared[uint32](c.s, 9)) },
	"AllocPinned": func(c *fixture) error { return release(devmem.AllocPinned[uint32](c.dev, 9)) },
	"Pin":         func(c *fixture) error { return release(devmem.Pin(c.dev, Ramp(0, 9))) },
	"NewVar":      func(c *fixture) error { return release(devmem.NewVar(c.s, 9)) },
	"Borrow":      func(c *fixture) error { return release(devmem.Borrow[uint32](c.dev, c.in.Ptr(), 9, nil)) },
	"Usage, Trim": func(c *fixture) error { return errors.Join(Err(devmem.Usage(c.dev)), devmem.Trim(c.dev)) },
	"Download":    func(c *fixture) error { return c.expect(Ramp(0, side*side))(c.in.Download(c.s)) },
	"AllocManaged": func(c *fixture) error {
		b, err := devmem.AllocManaged[uint32](c.s, 9)
		return using(b, err, func(b *devmem.Buffer[uint32]) error {
			return errors.Join(devmem.Prefetch(c.s, b), devmem.Advise(c.dev, b, devmem.ReadMostly),
				c.expect(make([]uint32, 9))(devmem.ManagedHost(c.t.Context(), b)))
		})
	},
	"large copies on two streams": func(c *fixture) error {
		b, err := devmem.Upload(c.s, Ramp(0, 140_000))
		return using(b, err, func(b *devmem.Buffer[uint32]) error { return c.expect(Ramp(0, 140_000))(b.Download(c.other)) })
	},
	"CopyToWriter, CopyFromReader": func(c *fixture) error {
		b, err := devmem.Upload(c.s, Ramp(0, 40_000))
		return using(b, err, func(b *devmem.Buffer[uint32]) error {
			var file bytes.Buffer
			if err := cmp.Or(Err(devmem.CopyToWriter(c.s, &file, b)), Err(devmem.CopyFromReader(c.s, b, &file))); err != nil {
				return err
			}
			return c.expect(Ramp(0, 40_000))(b.Download(c.s))
		})
	},
	"Copy to pinned": func(c *fixture) error {
		if err := devmem.Copy[uint32](c.s, c.pinned, c.in); err != nil {
			return err
		}
		return c.expect(Ramp(0, side*side))(c.pinned.Host(c.t.Context()))
	},
	"Copy to another device": func(c *fixture) error {
		b, err := devmem.Alloc[uint32](c.far, side*side)
		return using(b, err, func(b *devmem.Buffer[uint32]) error { return devmem.Copy[uint32](c.s, b, c.in) })
	},

	"AllocMirror":      func(c *fixture) error { return release(devmem.AllocMirror[uint32](c.s, 9)) },
	"Mirror.Write":     func(c *fixture) error { return Err(c.mirror.Write(c.s)) },
	"Mirror.Read far":  func(c *fixture) error { return Err(c.mirror.Read(c.far)) },
	"Mirror.WriteHost": func(c *fixture) error { return c.expect(Ramp(0, 10))(c.mirror.WriteHost()) },
	"Mirror.Get":       func(c *fixture) error { return Err(c.mirror.Get(3)) },
	"Mirror.Clone":     func(c *fixture) error { return release(c.mirror.Clone()) },
	"Mirror.Resize":    func(c *fixture) error { return errors.Join(c.mirror.Resize(20), c.mirror.Resize(10)) },

	"AllocMatrix": func(c *fixture) error {
		_, b, err := views.AllocMatrix[uint32](c.s, 3, 3)
		return release(b, err)
	},
	"Reduce":          withLong(reduceLong),
	"Scan":            withLong(scanLong),
	"Gemm":            (*fixture).gemm,
	"Matrix.CopyFrom": func(c *fixture) error { return c.dst.Chunk(0, 2).CopyFrom(c.s, Ramp(0, 2*side)) },
	"Matrix.At":       func(c *fixture) error { return Err(c.src.At(c.s, 1, 1)) },
}

// A callUnderTest makes what it needs beforehand, and returns the part whose driver calls fail.
type callUnderTest func(*fixture) func() error

// allCalls returns calls, and every example of every operation.
func allCalls() map[string]callUnderTest {
	all := map[string]callUnderTest{}
	for name, call := range calls {
		all[name] = func(c *fixture) func() error { return func() error { return call(c) } }
	}
	for _, op := range optable.All() {
		for i := range op.Examples {
			all[fmt.Sprintf("ops.%s example %d", op.Op, i)] = func(c *fixture) func() error { return c.prepare(op.Example(i)) }
		}
	}
	return all
}

func (c *fixture) prepare(spec optable.Case) func() error {
	call := Keep(c.t, opstest.New(spec).Prepare(c.t, c.other))
	c.t.Cleanup(func() { call.RequireSourceUnchanged(c.t, c.s) })
	op := spec.Op.Operation()
	if op.Indexed || op.IsTransfer() {
		require.NoError(c.t, Order(c.other, c.s)) // the other stream is filling the indices or the host's rows
	}
	if op.Indexed && spec.Memory == optable.Device {
		// Sync fetches the kernel's report of bad indices, with driver calls of its own.
		return func() error { return errors.Join(call.Enqueue(c.s), c.s.Sync()) }
	}
	return func() error { return call.Enqueue(c.s) }
}

// failOnce makes the nth driver call of a call fail, and reports whether there was one.
func failOnce(t *testing.T, devs []*driver.Device, prepare callUnderTest, n int) bool {
	c := newFixture(t, devs)
	call := prepare(c)
	var err error
	failed := drivertest.WithFailure(c.dev, n, func() { err = call() })
	// The library gets round some failures, as that of an event that only speeds a free.
	if failure := (*driver.Error)(nil); err != nil {
		require.ErrorAs(t, err, &failure)
		require.Equal(t, "CUDA_ERROR_UNKNOWN", failure.Name, "%v", err)
	}
	require.NoError(t, errors.Join(c.s.Sync(), c.other.Sync()))
	require.NoError(t, call(), "the same call works afterwards")
	require.Equal(t, Ramp(0, side*side), Must(c.in.Download(c.s)))
	require.Equal(t, Ramp(0, 10), Must(c.mirror.ReadHost()))
	return failed
}

func TestEachDriverCallFailsInTurn(t *testing.T) {
	for name, call := range allCalls() {
		t.Run(name, func(t *testing.T) {
			for n, more := 1, true; more && !t.Failed(); n++ {
				devs := drivertest.NewGPUs(t, 2, drivertest.NoPeerAccess())
				t.Run("", func(t *testing.T) { more = failOnce(t, devs, call, n) })
				require.True(t, more || n > 1, "it made no driver call")
				require.Zero(t, allocationsLeft(t, devs), "after failing call %d", n)
			}
		})
	}
}

// allocationsLeft counts what the devices still hold once the program has given back all that it made.
func allocationsLeft(t *testing.T, devs []*driver.Device) (n int) {
	for range 5 {
		for _, dev := range devs {
			require.NoError(t, devmem.Trim(dev))
		}
		if n = (*core.Device)(devs[0]).Backend().(*host.Device).Allocations(); n == 0 {
			break
		}
		runtime.GC() // the library leaves some small things of its own to the collector
	}
	return n
}
