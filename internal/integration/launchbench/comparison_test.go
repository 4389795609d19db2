package launchbench

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"structs"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
)

const (
	// batch is the number of launches between two waits. It is less than a stream's queue holds,
	// so the time is the host's and not the GPU's.
	batch = 500
	// side is the number of threads in a launch.
	side = 32
)

//go:embed testdata/loop.c
var loopSource string

// A worker is a stream with memory of its own.
type worker struct {
	s    *driver.Stream
	x, y *devmem.Buffer[float32]
}

func newWorker(b *testing.B, dev *driver.Device) *worker {
	b.Helper()
	s := testkit.Stream(b, dev)
	return &worker{s, testkit.Alloc[float32](b, s, side*side), testkit.Alloc[float32](b, s, side*side)}
}

// cWorker is struct worker in loop.c.
type cWorker struct {
	_                       structs.HostLayout
	context, kernel, stream uintptr
	x, y                    uint64
	n, launches             int32
}

// A comparison times Go against C, on the same streams.
type comparison struct {
	workers    []*worker
	cWorkers   []cWorker
	runWorkers dl.Proc
	bare       func(*worker) error // if not nil, a second baseline, in Go
}

func newComparison(b *testing.B, streams int) *comparison {
	b.Helper()
	dev := drivertest.RealGPU(b)
	path := dltest.Build(b, "loop.so", loopSource, "-O2", "-pthread", cu.Path())
	library := &dl.Library{Name: "the C loop", Candidates: func() ([]string, string) { return []string{path}, "" }}
	require.NoError(b, library.Load())
	kernel, err := launchAxpyKernel.On(dev)
	require.NoError(b, err)

	c := &comparison{runWorkers: dl.Proc{Lib: library, Name: "run_workers"}}
	for range streams {
		w := newWorker(b, dev)
		c.workers = append(c.workers, w)
		c.cWorkers = append(c.cWorkers, cWorker{
			context: dev.Handle(), kernel: kernel.Handle(), stream: w.s.Handle(), x: w.x.Ptr(), y: w.y.Ptr(), n: side, launches: batch,
		})
	}
	return c
}

// timeC returns how long C takes for a batch on each worker.
func (c *comparison) timeC() (elapsed time.Duration, err error) {
	err = c.workers[0].s.Do(func(uintptr) error {
		result, err := c.runWorkers.Call3(uintptr(unsafe.Pointer(&c.cWorkers[0])), uintptr(len(c.cWorkers)), 0)
		if elapsed = time.Duration(result); elapsed < 0 {
			return fmt.Errorf("the C loop: %v", cu.Result(-elapsed))
		}
		return err
	})
	return elapsed, err
}

// timeGo is timeC for launch, with goroutines in the place of threads.
func (c *comparison) timeGo(launch func(*worker) error) (time.Duration, error) {
	failures := make([]error, len(c.workers))
	loop := func(i int) {
		var err error
		for n := 0; n < batch && err == nil; n++ {
			err = launch(c.workers[i])
		}
		failures[i] = err
	}
	var others sync.WaitGroup
	start := time.Now()
	for i := 1; i < len(c.workers); i++ {
		others.Go(func() { loop(i) })
	}
	loop(0)
	others.Wait()
	return time.Since(start), errors.Join(failures...)
}

// run reports the time of a launch in C and in Go, the ratio of the two, and what launch allocates.
func (c *comparison) run(b *testing.B, launch func(*worker) error) {
	b.Helper()
	perLaunch := func(elapsed time.Duration, err error) float64 {
		for _, w := range c.workers {
			err = errors.Join(err, w.s.Sync())
		}
		require.NoError(b, err)
		return float64(elapsed) / float64(batch*len(c.workers))
	}
	var cTimes, goTimes, ratios, overBare []float64
	for b.Loop() {
		// C, Go, Go, C cancels both a drift and an effect of the order.
		before := perLaunch(c.timeC())
		inGo := (perLaunch(c.timeGo(launch)) + perLaunch(c.timeGo(launch))) / 2
		inC := (before + perLaunch(c.timeC())) / 2
		cTimes, goTimes, ratios = append(cTimes, inC), append(goTimes, inGo), append(ratios, inGo/inC)
		if c.bare != nil {
			overBare = append(overBare, inGo/perLaunch(c.timeGo(c.bare)))
		}
	}
	if c.bare != nil {
		b.ReportMetric(median(overBare), "Go/launcher")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(cTimes), "C-ns/launch")
	b.ReportMetric(median(goTimes), "Go-ns/launch")
	b.ReportMetric(median(ratios), "Go/C")
	b.ReportMetric(testing.AllocsPerRun(batch, func() { _ = launch(c.workers[0]) }), "allocs/launch")
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
