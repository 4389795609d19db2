package serverbench

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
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
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

var requests = flag.Int("requests", 1_000_000, "how many requests BenchmarkManyRequests serves")

const (
	clients      = 256
	scratchBytes = 1 << 20
)

// A server looks rows of a table up.
type server struct {
	dev   *driver.Device
	pool  *driver.StreamPool
	table devmem.Slice[uint32]
	limit int
}

func newServer(b *testing.B, places int) *server {
	dev := drivertest.RealGPU(b)
	require.NoError(b, ops.Preload(b.Context(), dev))
	Preload(b, dev)
	v := &server{dev, Keep(b, Must(dev.NewStreamPool(places))), Upload(b, dev.Stream(), Ramp(0, 1000)).ReadOnly(), max(64<<20, 2*places*scratchBytes)}
	require.NoError(b, errors.Join(dev.Stream().Sync(), devmem.Trim(dev), devmem.SetLimit(dev, v.limit)))
	b.Cleanup(func() { require.NoError(b, devmem.SetLimit(dev, 0)) })
	return v
}

// serve makes one request, with a deadline: an upload, a kernel that checks it, and a download.
// first, if not nil, gives the stream its first work.
func (v *server) serve(timeout time.Duration, row uint32, first func(*driver.Stream)) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return v.pool.Run(ctx, func(s *driver.Stream) error {
		if first != nil {
			first(s)
		}
		out := views.MakeMatrixUninit[uint32](s, scratchBytes/4, 1).Vector().Chunk(0, 1)
		_ = ops.SelectRows(s, out, v.table, devmem.MakeFrom(s, []uint32{row}))
		if got, err := out.At(s, 0); err != nil || got == row {
			return err
		}
		return errors.New("a wrong result")
	})
}

// load has every client make requests for as long as more says, and returns their times in microseconds.
func (v *server) load(b *testing.B, more func() bool) []float64 {
	times := make([][]float64, clients)
	var wg sync.WaitGroup
	for c := range times {
		wg.Go(func() {
			for more() && !b.Failed() {
				start := time.Now()
				assert.NoError(b, v.serve(5*time.Second, uint32(c), nil))
				times[c] = append(times[c], time.Since(start).Seconds()*1e6)
			}
		})
	}
	wg.Wait()
	return slices.Concat(times...)
}

// loadFor also returns the most memory that was reserved meanwhile.
func (v *server) loadFor(b *testing.B, d time.Duration) (times []float64, reserved int) {
	end := time.Now().Add(d)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for ; time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
			reserved = max(reserved, Must(devmem.Usage(v.dev)).Reserved)
		}
	})
	times = v.load(b, func() bool { return time.Now().Before(end) })
	watcher.Wait()
	return times, reserved
}

// BenchmarkBesideAStuckStream compares a second of load with one in which a request's first kernel does not end.
// That request times out, and leaves its other work queued behind the kernel.
func BenchmarkBesideAStuckStream(b *testing.B) {
	for _, places := range []int{8, 32, clients} {
		b.Run(fmt.Sprint("pool=", places), func(b *testing.B) {
			v := newServer(b, places)
			v.loadFor(b, 200*time.Millisecond)
			var ratios, p99s, worst []float64
			most := 0
			for range b.N {
				free, _ := v.loadFor(b, time.Second)
				var release func()
				require.ErrorIs(b, v.serve(5*time.Millisecond, 0, func(s *driver.Stream) { release = Stall(b, s) }), context.DeadlineExceeded)
				timer := time.AfterFunc(time.Second, release)
				beside, reserved := v.loadFor(b, time.Second)
				timer.Stop()
				release()
				most, p99s, worst = max(most, reserved), append(p99s, quantile(beside, 0.99)), append(worst, quantile(beside, 1))
				ratios = append(ratios, quantile(beside, 0.99)/quantile(free, 0.99))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(quantile(p99s, 1), "p99-us")
			b.ReportMetric(quantile(worst, 1), "worst-us")
			b.ReportMetric(quantile(ratios, 1), "p99/unstuck")
			b.ReportMetric(float64(most)/float64(v.limit), "reserved/limit")
		})
	}
}

// BenchmarkManyRequests compares the last tenth of the requests with the second.
func BenchmarkManyRequests(b *testing.B) {
	v := newServer(b, 32)
	tenth := func() (levels [4]float64) {
		var left atomic.Int64
		left.Store(int64(*requests / 10))
		start := time.Now()
		v.load(b, func() bool { return left.Add(-1) >= 0 })
		elapsed := time.Since(start)
		runtime.GC()
		runtime.GC() // the first only moves what the sync.Pools hold aside
		var mem runtime.MemStats
		runtime.ReadMemStats(&mem)
		threads, _ := os.ReadDir("/proc/self/task") // none are counted on other systems
		return [...]float64{float64(mem.HeapAlloc), float64(Must(devmem.Usage(v.dev)).Reserved), float64(max(1, len(threads))), float64(elapsed)}
	}
	var early, late [4]float64
	for b.Loop() {
		tenth()
		early = tenth()
		for range 8 {
			late = tenth()
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(late[3]/float64(*requests/10), "ns/request")
	for i, name := range [...]string{"heap", "reserved", "threads", "time"} {
		b.ReportMetric(late[i]/early[i], name+"-late/early")
	}
}
