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
	// side is the number of threads in a launch, and of rows and columns in a matrix.
	side = 32
)

//go:embed testdata/loop.c
var loopSource string

// A lane is a stream with memory of its own.
type lane struct {
	s    *driver.Stream
	x, y *devmem.Buffer[float32]
}

func newLane(b *testing.B, dev *driver.Device) *lane {
	b.Helper()
	s := testkit.Stream(b, dev)
	return &lane{s, testkit.Alloc[float32](b, s, side*side), testkit.Alloc[float32](b, s, side*side)}
}

// cLane is struct lane in loop.c.
type cLane struct {
	_                       structs.HostLayout
	context, kernel, stream uintptr
	x, y                    uint64
	n, launches             int32
}

// A contest times Go against C, on the same streams.
type contest struct {
	lanes    []*lane
	cLanes   []cLane
	runLanes dl.Proc
	bare     func(*lane) error // if not nil, a second yardstick, in Go
}

func newContest(b *testing.B, streams int) *contest {
	b.Helper()
	dev := drivertest.RealGPU(b)
	path := dltest.Build(b, "loop.so", loopSource, "-O2", "-pthread", cu.Path())
	library := &dl.Library{Name: "the C loop", Candidates: func() ([]string, string) { return []string{path}, "" }}
	require.NoError(b, library.Load())
	kernel, err := launchAxpyKernel.On(dev)
	require.NoError(b, err)

	c := &contest{runLanes: dl.Proc{Lib: library, Name: "run_lanes"}}
	for range streams {
		l := newLane(b, dev)
		c.lanes = append(c.lanes, l)
		c.cLanes = append(c.cLanes, cLane{
			context: dev.Handle(), kernel: kernel.Handle(), stream: l.s.Handle(), x: l.x.Ptr(), y: l.y.Ptr(), n: side, launches: batch,
		})
	}
	return c
}

// timeC returns how long C takes for a batch on each lane.
func (c *contest) timeC() (elapsed time.Duration, err error) {
	err = c.lanes[0].s.Do(func(uintptr) error {
		result, err := c.runLanes.Call3(uintptr(unsafe.Pointer(&c.cLanes[0])), uintptr(len(c.cLanes)), 0)
		if elapsed = time.Duration(result); elapsed < 0 {
			return fmt.Errorf("the C loop: %v", cu.Result(-elapsed))
		}
		return err
	})
	return elapsed, err
}

// timeGo is timeC for launch, with goroutines in the place of threads.
func (c *contest) timeGo(launch func(*lane) error) (time.Duration, error) {
	failures := make([]error, len(c.lanes))
	loop := func(i int) {
		var err error
		for n := 0; n < batch && err == nil; n++ {
			err = launch(c.lanes[i])
		}
		failures[i] = err
	}
	var others sync.WaitGroup
	start := time.Now()
	for i := 1; i < len(c.lanes); i++ {
		others.Go(func() { loop(i) })
	}
	loop(0)
	others.Wait()
	return time.Since(start), errors.Join(failures...)
}

// run reports the time of a launch in C and in Go, the ratio of the two, and what launch allocates.
func (c *contest) run(b *testing.B, launch func(*lane) error) {
	b.Helper()
	perLaunch := func(elapsed time.Duration, err error) float64 {
		for _, l := range c.lanes {
			err = errors.Join(err, l.s.Sync())
		}
		require.NoError(b, err)
		return float64(elapsed) / float64(batch*len(c.lanes))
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
	b.ReportMetric(testing.AllocsPerRun(batch, func() { _ = launch(c.lanes[0]) }), "allocs/launch")
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
