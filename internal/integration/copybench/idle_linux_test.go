package copybench

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkIdle gives the cores that the process keeps busy from 5 ms after a large copy on.
func BenchmarkIdle(b *testing.B) {
	s, host := Stream(b, drivertest.RealGPU(b)), make([]byte, 16*mib)
	x := Upload(b, s, host)
	var busy, idle time.Duration
	for b.Loop() {
		require.NoError(b, x.CopyTo(s, host))
		time.Sleep(5 * time.Millisecond)
		start, before := time.Now(), processorTime(b)
		time.Sleep(200 * time.Millisecond)
		busy, idle = busy+processorTime(b)-before, idle+time.Since(start)
	}
	b.ReportMetric(busy.Seconds()/idle.Seconds(), "cores")
	b.ReportMetric(0, "ns/op")
}
