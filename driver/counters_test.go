package driver_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func TestCountersCountWhatWasEnqueued(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		const n = 100_000
		s, other := Stream(t, dev), Stream(t, dev)
		Preload(t, dev)
		last := dev.Counters()
		expect := func(want driver.Counters, err error) {
			t.Helper()
			require.NoError(t, err)
			now := dev.Counters()
			assert.Equal(t, want, driver.Counters{
				Launches: now.Launches - last.Launches, Allocations: now.Allocations - last.Allocations,
				BytesToDevice: now.BytesToDevice - last.BytesToDevice, BytesToHost: now.BytesToHost - last.BytesToHost,
			})
			last = now
		}
		x, pinned := Upload(t, s, Ramp(0, n)), Keep(t, Must(devmem.AllocPinned[uint32](dev, 5)))
		few := x.Range(0, 5)
		expect(driver.Counters{Allocations: 1, BytesToDevice: 4 * n}, nil)
		expect(driver.Counters{BytesToHost: 4 * n}, Err(x.Download(other)))
		expect(driver.Counters{BytesToHost: 20}, devmem.Copy[uint32](s, pinned, few))
		expect(driver.Counters{}, devmem.Copy[uint32](s, x.Range(5, 10), few))
		expect(driver.Counters{Launches: 1}, Add(s, few, few, 1))
		expect(driver.Counters{BytesToDevice: 20}, Err(devmem.CopyFromReader(s, few, strings.NewReader(strings.Repeat("x", 20)))))
		expect(driver.Counters{BytesToHost: 20}, Err(devmem.CopyToWriter(s, io.Discard, few)))

		require.Error(t, Add(s, few.Range(0, 6), few, 1))
		graph := Keep(t, Must(dev.Capture(func(s *driver.Stream) error {
			require.NoError(t, devmem.Copy[uint32](s, few, pinned))
			require.NoError(t, Add(s, few, few, 1))
			return Add(s, few, few, 1)
		})))
		expect(driver.Counters{}, nil)
		for range 2 {
			expect(driver.Counters{Launches: 2, BytesToDevice: 20}, graph.Launch(s))
		}

		Keep(t, Must(dev.LoadModule([]byte(PTX))))
		assert.Greater(t, dev.Counters().CompileTime, last.CompileTime)
	})
}
