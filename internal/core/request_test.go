package core_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/backend/host"
	"github.com/purecuda/purecuda/internal/core"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func TestRunReportsTheWorkOfACallThatOutlastsItsFunction(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		var late sync.WaitGroup
		defer late.Wait()
		Refused(t, dev.Run(t.Context(), func(s *driver.Stream) error {
			held := Must(core.Begin((*core.Stream)(s)))
			late.Go(func() {
				defer held.End()
				assert.Eventually(t, func() bool { return s.Err() != nil }, time.Minute, time.Millisecond, "the function has returned")
				assert.NoError(t, held.HostFunc(func() { panic("late") }))
			})
			return nil
		}), driver.ErrPanic, "late")
	})
}

func TestRunDoesNotWaitForACollectionPastItsContext(t *testing.T) {
	for name, limit := range map[string]int{"over the limit": 1000, "on a full device": 0} {
		t.Run(name, func(t *testing.T) {
			dev := drivertest.NewGPU(t, drivertest.MemoryLimit(1000))
			require.NoError(t, devmem.SetLimit(dev, limit))
			Alloc[byte](t, dev.Stream(), 600)
			defer (*core.Device)(dev).HoldCollections()()
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			defer cancel()
			Refused(t, dev.Run(ctx, func(s *driver.Stream) error { return devmem.Make[byte](s, 600).Err() }), context.DeadlineExceeded)
		})
	}
}

func TestDeviceWithAClosedStreamIsCollected(t *testing.T) {
	dev := core.NewDevice("emu", host.NewEmulators(1, host.Config{})[0], nil)
	require.NoError(t, Must(dev.NewStream(0)).Close())
	watched := weak.Make(dev)
	assert.Eventually(t, func() bool {
		runtime.GC()
		return watched.Value() == nil
	}, 5*time.Second, time.Millisecond)
}
