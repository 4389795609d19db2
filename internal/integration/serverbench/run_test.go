package serverbench

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	return values[int(q*float64(len(values)-1))]
}

// BenchmarkRunOfOneLaunch times a Run against that launch and a Sync, in turns.
func BenchmarkRunOfOneLaunch(b *testing.B) {
	const batch = 200
	dev := drivertest.RealGPU(b)
	s, count := Stream(b, dev), Kernel(dev, "count")
	counter, pool := Alloc[uint32](b, s, 1), Keep(b, Must(dev.NewStreamPool(4)))
	launch := func(s *driver.Stream) error { return count.Launch(s, One, counter) }
	each := func(request func() error) float64 {
		var err error
		start := time.Now()
		for i := 0; i < batch && err == nil; i++ {
			err = request()
		}
		require.NoError(b, err)
		return float64(time.Since(start)) / batch
	}
	deadline, cancel := context.WithTimeout(b.Context(), time.Hour)
	defer cancel()
	bare := func() error { return errors.Join(launch(s), s.Sync()) }
	for _, c := range []struct {
		name    string
		request func() error
	}{
		{"Device", func() error { return dev.Run(context.Background(), launch) }},
		{"Device+deadline", func() error { return dev.Run(deadline, launch) }},
		{"Pool+deadline", func() error { return pool.Run(deadline, launch) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			var times, ratios []float64
			for range 50 * b.N {
				before, run := each(bare), each(c.request)+each(c.request)
				times, ratios = append(times, run/2), append(ratios, run/(before+each(bare)))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(quantile(times, 0.5), "ns/Run")
			b.ReportMetric(quantile(ratios, 0.5), "Run/bare")
		})
	}
}
