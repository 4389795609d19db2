package core_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/core"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/internal/unwrap"
)

func TestStepsOutliveCloseAndFree(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Must(dev.NewStream())
		src, dst, other := Must(devmem.Upload(s, Ramp(0, 3))), Alloc[uint32](t, s, 3), Must(devmem.Alloc[uint32](s, 3))
		pinned := Must(devmem.AllocPinned[uint32](dev, 1))
		held := Must(core.Begin((*core.Stream)(s), core.Use{Mem: unwrap.Mem(src).Mem}))
		defer held.End()
		host := Must(held.ReadHost(unwrap.Span[uint32](pinned).Mem))
		require.NoError(t, errors.Join(s.Close(), src.Free(), other.Free(), pinned.Free()))

		steps := (*driver.Stream)(held)
		require.NoError(t, Add(steps, dst, src, 5))
		assert.Equal(t, Ramp(5, 3), Must(dst.Download(steps)))
		assert.Equal(t, make([]byte, 4), host)
		Refused(t, Add(steps, dst, other, 1), devmem.ErrFreed)
		Refused(t, Add(dev.Stream(), dst, src, 1), devmem.ErrFreed)
		Refused(t, s.Sync(), driver.ErrClosed)
	})
}
