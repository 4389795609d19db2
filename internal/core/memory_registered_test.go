package core_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/backend/host"
	"github.com/purecuda/purecuda/internal/core"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// slowToUnpin is a back end that, like a GPU's, has its freed pins cached.
type slowToUnpin struct{ backend.Device }

func (d slowToUnpin) Traits() backend.Traits {
	traits := d.Device.Traits()
	traits.StallsStreams = true
	return traits
}

func (d slowToUnpin) Unregister(m backend.Mapping) error {
	time.Sleep(20 * time.Millisecond)
	return d.Device.Unregister(m)
}

func TestPartsOfAFreedPinArePinnedAtOnce(t *testing.T) {
	dev, whole := core.NewDevice("cpu", slowToUnpin{host.NewCPU()}, nil), make([]byte, 2)
	require.NoError(t, Must(dev.Pin(whole, 0)).Free())
	var pins sync.WaitGroup
	for i := range whole {
		pins.Go(func() {
			if part, err := dev.Pin(whole[i:][:1], 0); assert.NoError(t, err) {
				assert.NoError(t, part.Free())
			}
		})
	}
	pins.Wait()
	require.NoError(t, dev.Trim())
}
