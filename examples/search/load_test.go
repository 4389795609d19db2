package main

import (
	"flag"
	"net/http"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
)

var (
	loadEmbeddings = flag.Int("embeddings", 1_000_000, "how many BenchmarkOverload searches")
	loadTime       = flag.Duration("overload", 10*time.Second, "how long BenchmarkOverload offers twice the capacity")
)

// BenchmarkOverload finds how many requests a second the server can carry, and then offers it twice as many,
// on a schedule that does not wait for answers. The clients share its process, and count in its host memory.
//
//	go test -run '^$' -bench Overload -benchtime 1x
func BenchmarkOverload(b *testing.B) {
	dev := drivertest.RealGPU(b)
	needsCuBLAS(b, dev)
	path := filepath.Join(b.TempDir(), "random.npy")
	if err := writeRandom(path, *loadEmbeddings); err != nil {
		b.Fatal(err)
	}
	began := time.Now()
	x := open(b, dev, path, defaults.streams)
	startUp := time.Since(began)

	const id = 1
	var query []float32
	for _, h := range must(x.embeddings.Col(id).Download(dev.Stream())) {
		query = append(query, h.Float32())
	}
	r, request := start(b, x, defaults), body([][]float32{query})
	send := func() (served bool) {
		got := r.post(request)
		if served = got.Status == http.StatusOK && got.Hits[0][0].ID == id; !served && got.Status != http.StatusServiceUnavailable {
			b.Errorf("got %v", got)
		}
		return served
	}

	for b.Loop() {
		alone, capacity := closedLoop(1, *loadTime/20, send), closedLoop(4*defaults.streams, *loadTime/5, send)
		o := openLoop(dev, 2*capacity, *loadTime, send)
		seconds := o.took.Seconds()
		for unit, value := range map[string]float64{
			"ns/op": 0, "start-s": startUp.Seconds(), "alone-ms": 1e3 / alone,
			"capacity/s": capacity, "offered/s": float64(len(o.served)+len(o.refused)) / seconds, "served/s": float64(len(o.served)) / seconds,
			"served-p50-ms": percentile(o.served, 50), "served-p99-ms": percentile(o.served, 99),
			"refused-p50-ms": percentile(o.refused, 50), "refused-p99-ms": percentile(o.refused, 99),
			"device-early-MiB": o.device[0], "device-late-MiB": o.device[1], "host-early-MiB": o.host[0], "host-late-MiB": o.host[1],
		} {
			b.ReportMetric(value, unit)
		}
	}
}

// closedLoop returns the requests a second that are served to clients which each wait for an answer.
func closedLoop(clients int, d time.Duration, send func() bool) float64 {
	var (
		served atomic.Int64
		all    sync.WaitGroup
	)
	began := time.Now()
	for range clients {
		all.Go(func() {
			for time.Since(began) < d {
				if send() {
					served.Add(1)
				}
			}
		})
	}
	all.Wait()
	return float64(served.Load()) / time.Since(began).Seconds()
}

type outcome struct {
	took            time.Duration
	served, refused []time.Duration // from when each request was due
	device, host    [2]float64      // the most MiB held in each half of the time
}

func openLoop(dev *driver.Device, perSecond float64, d time.Duration, send func() bool) (o outcome) {
	var (
		mu  sync.Mutex
		all sync.WaitGroup
	)
	n, began := int(perSecond*d.Seconds()), time.Now()
	o.served, o.refused = make([]time.Duration, 0, n), make([]time.Duration, 0, n)
	all.Go(func() {
		held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for t := time.Duration(0); t < d; t = time.Since(began) {
			metrics.Read(held)
			part := int(2 * t / d)
			o.host[part] = max(o.host[part], float64(held[0].Value.Uint64()-held[1].Value.Uint64())/(1<<20))
			o.device[part] = max(o.device[part], float64(must(devmem.Usage(dev)).Reserved)/(1<<20))
			time.Sleep(d / 100)
		}
	})
	for i := range n {
		due := began.Add(time.Duration(float64(i) / perSecond * float64(time.Second)))
		time.Sleep(time.Until(due))
		all.Go(func() {
			list := &o.refused
			if send() {
				list = &o.served
			}
			took := time.Since(due)
			mu.Lock()
			defer mu.Unlock()
			*list = append(*list, took)
		})
	}
	all.Wait()
	o.took = time.Since(began)
	return o
}

// percentile returns milliseconds, or 0 if there are no times.
func percentile(times []time.Duration, p int) float64 {
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	return times[len(times)*p/100].Seconds() * 1e3
}
