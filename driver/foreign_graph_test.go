package driver_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func TestOnlyAGPURecordsDo(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		x, calls := Upload(t, s, Ramp(0, 4)), 0
		g, err := dev.Capture(func(s *driver.Stream) error {
			return s.Do(func(raw uintptr) error {
				if calls++; dev.Kind() == driver.KindCUDA {
					assert.Equal(t, cu.Success, cu.MemsetD32Async(cu.DevicePtr(x.Ptr()), 7, 3, cu.Stream(raw)))
				}
				return nil
			}, driver.Writes(x))
		})
		assert.Equal(t, Ramp(0, 4), Must(x.Download(s)))
		if dev.Kind() != driver.KindCUDA {
			Refused(t, err, driver.ErrUnsupported, "Stream.Do", "only a GPU records it")
			assert.Zero(t, calls)
			return
		}
		require.NoError(t, err)
		require.NoError(t, Keep(t, g).Launch(s))
		assert.Equal(t, []uint32{7, 7, 7, 3}, Must(x.Download(s)))
		assert.Equal(t, 1, calls)
	})
}
