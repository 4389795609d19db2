package gokernels

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/gpu"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

func line(blocks, threads int) driver.LaunchConfig {
	return driver.LaunchConfig{Grid: driver.Dim3{X: blocks}, Block: driver.Dim3{X: threads}}
}

func TestThreadKnowsItsPlace(t *testing.T) {
	grid, block := gpu.Index3{X: 2, Y: 3, Z: 2}, gpu.Index3{X: 5, Y: 4, Z: 3}
	want := tabulate(10*12*6, func(n int) Place {
		g := gpu.Index3{X: n % 10, Y: n / 10 % 12, Z: n / 120}
		i := gpu.Index3{X: g.X % 5, Y: g.Y % 4, Z: g.Z % 3}
		rank := i.X + 5*i.Y + 20*i.Z
		return Place{i, gpu.Index3{X: g.X / 5, Y: g.Y / 4, Z: g.Z / 3}, g, block, grid, rank % 32, rank / 32}
	})
	each(t, func(t *testing.T, s *driver.Stream) {
		places := Must(views.NewArray(Alloc[Place](t, s, len(want)), views.ColMajor, 10, 12, 6))
		require.NoError(t, Locate(s, driver.LaunchConfig{Grid: driver.Dim3(grid), Block: driver.Dim3(block)}, places))
		assert.Equal(t, want, Must(places.Download(s)))
	})
}

func TestStridesShareIndicesAlongX(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		byGrid, byBlock, cfg := Alloc[int32](t, s, 1000), Alloc[int32](t, s, 100), line(3, 40)
		cfg.Block.Y = 2
		require.NoError(t, Strides(s, cfg, byGrid, byBlock))
		assert.Equal(t, slices.Repeat([]int32{2}, 1000), Must(byGrid.Download(s)))
		assert.Equal(t, slices.Repeat([]int32{6}, 100), Must(byBlock.Download(s)))
	})
}

func TestSharedSliceHasWhatFits(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		for _, bytes := range []int{0, 1, 201, 48 << 10} {
			want := tabulate(30_000, func(i int) uint16 { return uint16(i) })
			x := Upload(t, s, want)
			slices.Reverse(want[:bytes/2])
			require.NoError(t, Reverse(s, driver.LaunchConfig{Grid: driver.Dim3{X: 1}, SharedBytes: bytes}, x))
			assert.Equal(t, want, Must(x.Download(s)), bytes)
		}
	})
}

func TestShufflesAndVotes(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		for _, operand := range []int{0, 1, 5, 31, 34, -1} {
			want := tabulate(128, func(i int) Exchanged {
				first, lane, d := i/32*32, i%32, operand&31
				e := Exchanged{oddOf(first + (lane+d)%32), oddOf(i), oddOf(i), oddOf(i ^ d), 0, first == 32, first != 32}
				if lane >= d {
					e.Up = oddOf(i - d)
				}
				if lane+d < 32 {
					e.Down = oddOf(i + d)
				}
				for k := range 32 {
					if (first+k)%3 == 0 {
						e.Ballot |= 1 << k
					}
				}
				return e
			})
			got := Alloc[Exchanged](t, s, 128)
			require.NoError(t, Exchange(s, line(2, 64), got, operand))
			assert.Equal(t, want, Must(got.Download(s)), operand)
		}
	})
}

func TestWarpReduceKeepsOrderAndLeavesOutEndedLanes(t *testing.T) {
	const threads = 32 + 19
	each(t, func(t *testing.T, s *driver.Stream) {
		for _, lanes := range []uint32{1<<32 - 1, 1, 1 << 31, 0x7f, 0xfffffffe, 0x80010001, 0x5a3c9e16} {
			want, got := make([]Affine, threads), Alloc[Affine](t, s, threads)
			for i := range want {
				if lanes>>(i%32)&1 == 0 {
					continue
				}
				want[i] = same()
				for k := i / 32 * 32; k < min(i/32*32+32, threads); k++ {
					if lanes>>(k%32)&1 != 0 {
						want[i] = then(want[i], affineAt(k, 0))
					}
				}
			}
			require.NoError(t, WarpCompose(s, line(1, threads), got, lanes))
			assert.Equal(t, want, Must(got.Download(s)), "%#x", lanes)
		}
	})
}

func TestBlockReduceAndScan(t *testing.T) {
	first := Affine{5, 9}
	each(t, func(t *testing.T, s *driver.Stream) {
		for _, block := range []driver.Dim3{{X: 1, Y: 1}, {X: 20, Y: 1}, {X: 32, Y: 1}, {X: 33, Y: 1}, {X: 16, Y: 10}, {X: 25, Y: 9}, {X: 1024, Y: 1}} {
			want, all := make([][3]Affine, block.X*block.Y), same()
			for i := range want {
				want[i][1], all = then(first, all), then(all, affineAt(i, 0))
			}
			for i := range want {
				want[i][0], want[i][2] = all, then(first, all)
			}
			got := Alloc[[3]Affine](t, s, len(want))
			require.NoError(t, BlockCompose(s, driver.LaunchConfig{Grid: driver.Dim3{X: 1}, Block: block}, got, first))
			assert.Equal(t, want, Must(got.Download(s)), block)
		}

		require.NoError(t, BlockCompose(s, line(1, 96), Alloc[[3]Affine](t, s, 40), first))
		Refused(t, s.Sync(), driver.ErrPanic, "need every thread of the block, but 56 of 96 have ended")
	})
}

func TestBlocksWaitOnEachOther(t *testing.T) {
	const blocks = 12
	each(t, func(t *testing.T, s *driver.Stream) {
		for _, c := range []struct {
			step        int
			cooperative bool
		}{{1, false}, {-1, true}, {-1, false}} {
			counts, want := Alloc[int32](t, s, blocks), tabulate(blocks, func(b int) int32 { return int32(b + 1) })
			if c.step < 0 {
				slices.Reverse(want)
			}
			require.NoError(t, Relay(s, driver.LaunchConfig{Grid: driver.Dim3{X: blocks}, Cooperative: c.cooperative}, counts, c.step))
			assert.Equal(t, want, Must(counts.Download(s)), c)
		}
	})
}
