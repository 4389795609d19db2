package driver_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
)

// recordOnBorrowed gives a stream that is capturing some work, and frees the inputs.
// Each launch of the graph sets dst to 12, 0 and 10, and reports a bad index.
func recordOnBorrowed(t *testing.T, s, home *driver.Stream, dst devmem.Slice[uint32]) {
	src, rows := Must(devmem.Upload(home, Ramp(0, 3))), Must(devmem.Upload(home, []uint32{2, 7, 0}))
	scratch := Must(devmem.Alloc[uint32](s, 3))
	require.NoError(t, errors.Join(Add(s, scratch, src, 10), ops.SelectRows(s, dst, scratch.Slice(), rows)))
	Refused(t, s.Sync(), driver.ErrUnsupported, "graph")
	require.NoError(t, errors.Join(src.Free(), rows.Free(), scratch.Free()))
}

// replay checks the graph of recordOnBorrowed, whose inputs must live until it is destroyed.
func replay(t *testing.T, s *driver.Stream, dst devmem.Slice[uint32], before int, launch, destroy func() error) {
	dev := s.Device()
	assert.Equal(t, before+3*12, inUse(dev))
	for range 2 {
		require.NoError(t, launch())
		Refused(t, s.Sync(), devmem.ErrRange, "rows[1] is 7")
		Refused(t, Err(dst.Download(s)), devmem.ErrRange, "rows[1] is 7")
		assert.Equal(t, []uint32{12, 0, 10}, Must(dst.Download(s)))
	}
	require.NoError(t, destroy())
	assert.Eventually(t, func() bool { return inUse(dev) == before }, time.Minute, time.Millisecond)
}

func TestWorkOnABorrowedStreamJoinsItsOwnersCapture(t *testing.T) {
	dev := drivertest.NewGPU(t)
	home := dev.Stream()
	dst := Alloc[uint32](t, home, 3).Slice()
	before := inUse(dev)
	graph := Must(dev.Capture(func(s *driver.Stream) error {
		borrowed := Must(dev.BorrowStream(s.Handle()))
		recordOnBorrowed(t, borrowed, home, dst)
		return borrowed.Close()
	}))
	assert.Equal(t, before+3*12, inUse(dev))
	require.NoError(t, errors.Join(graph.Launch(home), home.Sync()))
	Refused(t, Err(dst.Download(home)), devmem.ErrRange, "rows[1] is 7")
	assert.Equal(t, []uint32{12, 0, 10}, Must(dst.Download(home)))
	require.NoError(t, graph.Close())
	assert.Eventually(t, func() bool { return inUse(dev) == before }, time.Minute, time.Millisecond)
}

// captureGlobally runs f while a thread of its own captures on a new raw stream, as another library would.
func captureGlobally(t *testing.T, dev *driver.Device, f func(raw cu.Stream)) (launch, destroy func() error) {
	var (
		raw   cu.Stream
		graph cu.Graph
		exec  cu.GraphExec
		owner sync.WaitGroup
	)
	begun, end := make(chan struct{}), make(chan struct{})
	owner.Go(func() {
		runtime.LockOSThread() // for good, since it keeps the context
		assert.Equal(t, cu.Success, cu.CtxSetCurrent(cu.Context(dev.Handle())))
		assert.Equal(t, cu.Success, cu.StreamCreate(&raw, uint32(cu.StreamNonBlocking)))
		assert.Equal(t, cu.Success, cu.StreamBeginCaptureV2(raw, cu.StreamCaptureModeGlobal))
		close(begun)
		<-end
		assert.Equal(t, cu.Success, cu.StreamEndCapture(raw, &graph), "the capture is not spoilt")
		assert.Equal(t, cu.Success, cu.GraphInstantiateWithFlags(&exec, graph, 0))
	})
	func() {
		defer owner.Wait()
		defer close(end)
		<-begun
		f(raw)
	}()
	with := func(calls ...func() cu.Result) func() error {
		return func() error {
			return dev.Stream().Do(func(uintptr) error {
				for _, call := range calls {
					if r := call(); r != cu.Success {
						return errors.New(r.String())
					}
				}
				return nil
			})
		}
	}
	return with(func() cu.Result { return cu.GraphLaunch(exec, raw) }),
		with(func() cu.Result { return cu.GraphExecDestroy(exec) }, func() cu.Result { return cu.GraphDestroy(graph) })
}

func TestGPUWorksBesideAndWithinAnotherLibrarysCapture(t *testing.T) {
	dev := drivertest.RealGPU(t)
	a, b := Stream(t, dev), Stream(t, dev)
	dst := Alloc[uint32](t, a, 3).Slice()
	runtime.GC()
	require.NoError(t, devmem.Trim(dev))
	before := inUse(dev)
	var borrowed *driver.Stream
	launch, destroy := captureGlobally(t, dev, func(raw cu.Stream) {
		x, pinned := Must(devmem.Upload(a, Ramp(0, 1<<20))), Must(devmem.AllocPinned[uint32](dev, 1<<20))
		require.NoError(t, errors.Join(devmem.Copy[uint32](b, pinned, x), a.Sync(), b.SyncContext(t.Context())))
		assert.Equal(t, Ramp(0, 1<<20), Must(x.Download(b)))
		require.NoError(t, dev.Run(t.Context(), func(s *driver.Stream) error { return Add(s, x, devmem.Make[uint32](s, 1<<20), 1) }))
		require.NoError(t, errors.Join(x.Free(), pinned.Free()))
		time.Sleep(200 * time.Millisecond) // for the pinned memory to go back in the background

		borrowed = Keep(t, Must(dev.BorrowStream(uintptr(raw))))
		recordOnBorrowed(t, borrowed, a, dst)
	})
	replay(t, borrowed, dst, before, launch, destroy)
}
