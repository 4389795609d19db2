package driver_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func TestCoverHasNoBlockToSpare(t *testing.T) {
	sizes := []int{1, 2, 3, 31, 32, 33, 255, 1000, 65535, 65536, 1 << 21, math.MaxInt}
	for _, x := range sizes {
		for _, y := range sizes {
			for _, z := range sizes {
				cfg := driver.Cover3D(x, y, z)
				grid, block := cfg.Grid, cfg.Block
				require.Equal(t, 256, block.X*block.Y*block.Z)
				require.LessOrEqual(t, block.Z, 64)
				for _, axis := range [][3]int{{x, grid.X, block.X}, {y, grid.Y, block.Y}, {z, grid.Z, block.Z}} {
					n, blocks, threads := axis[0], axis[1], axis[2]
					inLast := n - (blocks-1)*threads
					require.True(t, 0 < inLast && inLast <= threads, "%dx%dx%d: %+v", x, y, z, cfg)
				}
			}
		}
	}
}

func TestCoverAtTheLimits(t *testing.T) {
	assert.Equal(t, driver.Dim3{X: 40, Y: 65535, Z: 1}, driver.Cover2D(40, 65535*256).Grid)
	assert.Equal(t, driver.Dim3{X: 10, Y: 1, Z: 65535}, driver.Cover3D(40, 1, 65535*64).Grid)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, count, threads := dev.Stream(), Kernel(dev, "count"), Alloc[uint32](t, dev.Stream(), 1)
		for _, empty := range []driver.LaunchConfig{driver.Cover2D(0, 5), driver.Cover2D(5, 0), driver.Cover3D(5, math.MaxInt, 0)} {
			require.NoError(t, count.Launch(s, empty, threads))
		}
		Refused(t, count.Launch(s, driver.Cover2D(0, -1), threads), driver.ErrArgument, "Y must be from 0")
		Refused(t, count.Launch(s, driver.Cover2D(1, 65535*256+1), threads), driver.ErrArgument, "Y must be from 0 to 65535")
		assert.Equal(t, []uint32{0}, Must(threads.Download(s)))
	})
}
