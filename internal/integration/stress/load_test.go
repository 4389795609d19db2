package stress

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/backend/host"
	"github.com/purecuda/purecuda/internal/core"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

var duration = flag.Duration("load", 0, "keep the load on a real GPU up for this long")

// A job is one goroutine's round of work.
type job struct {
	*rand.Rand
	t     *testing.T
	s     *driver.Stream
	frees []func() error
}

// freeLater has v freed at the end of the round, or sometimes left to the collector.
func freeLater[T interface{ Free() error }](j *job, v T, err error) T {
	if Must(v, err); j.IntN(4) > 0 {
		j.frees = append(j.frees, v.Free)
	}
	return v
}

func (j *job) run(table devmem.Slice[uint32]) error {
	dev, rows, cols, first := j.s.Device(), 1+j.IntN(20), 1+j.IntN(20), j.IntN(100)
	n := rows * cols
	x, err := devmem.AllocUninit[uint32](j.s, n)
	x = freeLater(j, x, err)
	y, err := devmem.Alloc[uint32](j.s, n)
	y = freeLater(j, y, err)

	fill := func(s *driver.Stream) error { return Add(s, x, table.Range(first, first+n), 1) }
	transpose := func(s *driver.Stream) error {
		return ops.Transpose(s, Must(views.NewMatrix(y, cols, rows)), Must(views.NewMatrix(x, rows, cols)))
	}
	switch j.IntN(3) {
	case 0:
		err = errors.Join(fill(j.s), transpose(j.s))
	case 1:
		other := Must(dev.NewStream())
		err = errors.Join(x.CopyFrom(other, Ramp(first+1, n)), Order(other, j.s), other.Close(), transpose(j.s))
	default:
		g := Must(dev.Capture(func(s *driver.Stream) error { return errors.Join(fill(s), transpose(s)) }))
		if err = g.Launch(j.s); j.IntN(4) > 0 {
			err = errors.Join(err, g.Close())
		}
	}
	if err != nil {
		return err
	}

	got := j.fetch(y)
	for k := range got {
		if want := uint32(first + 1 + k/cols + k%cols*rows); got[k] != want {
			return fmt.Errorf("element %d of the transposed %dx%d is %d, want %d", k, rows, cols, got[k], want)
		}
	}
	for _, free := range j.frees {
		err = errors.Join(err, free())
	}
	return err
}

// fetch brings y to the host in one of three ways.
func (j *job) fetch(y *devmem.Buffer[uint32]) []uint32 {
	switch j.IntN(8) {
	case 0:
		pinned := Must(devmem.AllocPinned[uint32](j.s.Device(), y.Len()))
		j.frees = append(j.frees, pinned.Free)
		Must(0, devmem.Copy[uint32](j.s, pinned, y))
		return Must(pinned.Host(j.t.Context()))
	case 1:
		m, err := devmem.AllocMirror[uint32](j.s, y.Len())
		Must(0, devmem.Copy(j.s, Must(freeLater(j, m, err).Write(j.s)), y))
		return slices.Clone(Must(m.ReadHost()))
	}
	return Must(y.Download(j.s))
}

// load runs 256 goroutines, each for some rounds and at least until the deadline, and returns the count of rounds.
func load(t *testing.T, dev *driver.Device, rounds int, deadline time.Time) (total int) {
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	table := Must(devmem.Upload(dev.Stream(), Ramp(0, 500)))
	shared := []*driver.Stream{dev.Stream(), Must(dev.NewStream()), Must(dev.NewStream())}
	var wg sync.WaitGroup
	done := make([]int, 256)
	for g := range done {
		wg.Go(func() {
			r, private := rand.New(rand.NewPCG(uint64(g), 0)), Must(dev.NewStream())
			defer private.Close()
			for ; (done[g] < rounds || time.Now().Before(deadline)) && !t.Failed(); done[g]++ {
				j := job{Rand: r, t: t, s: private}
				if r.IntN(2) == 0 {
					j.s = shared[r.IntN(len(shared))]
				}
				assert.NoError(t, j.run(table.ReadOnly()))
				if r.IntN(64) == 0 {
					runtime.GC()
				}
			}
		})
	}
	wg.Wait()
	require.NoError(t, errors.Join(table.Free(), shared[1].Close(), shared[2].Close()))
	for _, n := range done {
		total += n
	}
	return total
}

// resourceUse is what the process and the device hold.
type resourceUse struct{ inUse, reserved, allocations, goroutines, threads, heap int }

func measure(t *testing.T, dev *driver.Device) (l resourceUse) {
	runtime.GC()
	require.NoError(t, devmem.Trim(dev))
	stats := Must(devmem.Usage(dev))
	l.inUse, l.reserved, l.goroutines = stats.InUse, stats.Reserved, runtime.NumGoroutine()
	if be, ok := (*core.Device)(dev).Backend().(*host.Device); ok {
		l.allocations = be.Allocations() // pinned ones too
	}
	threads, _ := os.ReadDir("/proc/self/task") // none are counted on other systems
	var mem runtime.MemStats
	runtime.ReadMemStats(&mem)
	l.threads, l.heap = len(threads), int(mem.HeapAlloc)
	return l
}

// endIdleThreads ends n threads. Go keeps idle ones for ever, and only this tells them from those that are stuck.
func endIdleThreads(n int) {
	for range n {
		var wg sync.WaitGroup
		wg.Go(runtime.LockOSThread)
		wg.Wait()
	}
}

func TestLoadLeavesNothingBehind(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		deadline := time.Now()
		switch dev.Kind() {
		case driver.KindEmulated:
			dev = drivertest.NewGPU(t, drivertest.AllowLeaks())
		case driver.KindCUDA:
			deadline = deadline.Add(*duration)
		}
		idle := measure(t, dev)
		load(t, dev, 1, time.Now()) // loads the modules, and has the driver start its own threads
		endIdleThreads(measure(t, dev).threads - idle.threads)
		start := measure(t, dev)

		rounds := load(t, dev, 4, deadline)
		spareThreads, spareHeap := runtime.GOMAXPROCS(0)+2, 2<<20
		var end resourceUse
		assert.Eventually(t, func() bool {
			endIdleThreads(end.threads - start.threads)
			end = measure(t, dev)
			return end.inUse == idle.inUse && end.reserved <= start.reserved && end.allocations <= start.allocations &&
				end.goroutines <= idle.goroutines+2 && end.threads <= start.threads+spareThreads && end.heap <= start.heap+spareHeap
		}, 20*time.Second, 20*time.Millisecond)
		t.Logf("%d rounds; before: %+v; after: %+v", rounds, start, end)
	})
}
