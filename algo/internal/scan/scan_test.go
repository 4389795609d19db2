package scan_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/algo/internal/scan"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/testing/algotest"
	"github.com/purecuda/purecuda/internal/testing/algotest/operators"
	"github.com/purecuda/purecuda/internal/testing/testkit"
)

// Tiny tiles put columns across groups of 32 and of 1,024 tiles, with fewer warps than levels and with as many.
func TestEveryLevelKeepsOrder(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := dev.Stream(), rand.New(rand.NewPCG(1, 2))
		op := testkit.Must(operator.Open(abi.Op[operators.Affine](operators.ThenOp).Operator()))
		type shape struct{ threads, rows, cols int }
		shapes := []shape{{32, 64*1060 + 1, 1}, {64, 128 * 32, 3}, {96, 192*20 + 7, 4}}
		switch dev.Kind() {
		case driver.KindCPU:
			return // it has no tiles
		case driver.KindCUDA:
			shapes = append(shapes, shape{32, 64 << 16, 1}, shape{256, 512*1500 + 3, 5}, shape{64, 128 * 1024, 4})
		}
		for _, c := range shapes {
			want := algotest.Bits[operators.Affine](r, c.rows*c.cols)
			for i := range want {
				want[i].Scale |= 1
			}
			x := algotest.Place(t, s, algotest.Layout{Rows: c.rows, Cols: c.cols}, want)
			for i := range want {
				if i%c.rows > 0 {
					want[i] = operators.Then(want[i-1], want[i])
				}
			}
			m := core.Open(x.Matrix)
			require.NoError(t, scan.EnqueueTiles((*core.Stream)(s), m, m, op, false, scan.Tiling{Threads: c.threads, Groups: 1}))
			algotest.RequireSameBits(t, want, x.Download(t, s), c)
		}
	})
}

// The emulator is too slow for an input that gets these tiles by itself.
func TestLargestTiles(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		if dev.Kind() == driver.KindCPU {
			return
		}
		s, r := dev.Stream(), rand.New(rand.NewPCG(3, 4))
		op := testkit.Must(operator.Open(abi.Op[uint16](algo.Sum[uint16]()).Operator()))
		for _, l := range []algotest.Layout{
			{Rows: 30000, Cols: 1}, {Rows: 9001, Cols: 3, Gap: 2, Offset: 1}, {Rows: 808, Cols: 20, Gap: 8}, {Rows: 7, Cols: 2000, Gap: 1},
		} {
			want := algotest.Bits[uint16](r, l.Rows*l.Cols)
			x := algotest.Place(t, s, l, want)
			for i := range want {
				if i%l.Rows > 0 {
					want[i] += want[i-1]
				}
			}
			m := core.Open(x.Matrix)
			require.NoError(t, scan.EnqueueTiles((*core.Stream)(s), m, m, op, false, scan.LargestTiling(2)))
			algotest.RequireSameBits(t, want, x.Download(t, s), l)
		}
	})
}
