package devmem_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func TestAllocationsListsWhatIsLive(t *testing.T) {
	dev := drivertest.NewGPU(t)
	s := dev.Stream()
	Upload(t, s, Ramp(0, 3))
	Alloc[byte](t, s, 0)
	require.NoError(t, devmem.TrackAllocations(dev, true))
	_, file, line, _ := runtime.Caller(0)
	freed := Must(devmem.Alloc[uint64](s, 5))
	Keep(t, Must(devmem.AllocPinned[uint16](dev, 7)))
	require.NoError(t, devmem.TrackAllocations(dev, false))
	Keep(t, Must(devmem.AllocManaged[byte](s, 9)))

	want := []devmem.Allocation{
		{Kind: "device memory", Bytes: 12},
		{Kind: "device memory", Bytes: 40, Call: "devmem.Alloc", File: file, Line: line + 1},
		{Kind: "pinned memory", Bytes: 14, Call: "devmem.AllocPinned", File: file, Line: line + 2},
		{Kind: "managed memory", Bytes: 9},
	}
	assert.Equal(t, want, Must(devmem.Allocations(dev)))
	assert.Equal(t, fmt.Sprintf("40 bytes of device memory, made by devmem.Alloc at %s:%d", file, line+1), want[1].String())

	Hold(t, s)
	require.NoError(t, freed.Free())
	assert.Equal(t, append(want[:1], want[2:]...), Must(devmem.Allocations(dev)))
}
