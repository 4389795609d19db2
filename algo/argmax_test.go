package algo_test

import (
	"cmp"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/testing/algotest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func compareAsFloats[T algo.Number](a, b T) int {
	return cmp.Compare(algotest.ToFloat(a), algotest.ToFloat(b))
}

// checkArgMax draws the elements of every other matrix from a few, so that many are equal.
func checkArgMax[I uint32 | int64, T algo.Number](c reduceTrial, compare func(a, b T) int) {
	few := algotest.Bits[T](c.r, 5)
	if algotest.IsFloat[T]() {
		for i, x := range []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 0, -1} {
			few[i] = algotest.FromFloat[T](x)
		}
	}
	for round := range c.layouts {
		l := c.layout(elem.Size[T]())
		if round == 0 {
			l.Rows, l.Cols = l.Rows*l.Cols, 1
		}
		host := algotest.Bits[T](c.r, l.Rows*l.Cols)
		for i := 0; i < len(host) && round%2 == 1; i++ {
			host[i] = few[c.r.IntN(len(few))]
		}
		src := algotest.Place(c, c.s, l, host).Matrix.ReadOnly()
		for _, sign := range []int{1, -1} {
			want, find := make([]I, l.Cols), algo.ArgMax[I, T]
			for j := range want {
				column := host[j*l.Rows:][:l.Rows]
				for i, x := range column {
					if compare(x, column[want[j]]) == sign {
						want[j] = I(i)
					}
				}
			}
			if sign < 0 {
				find = algo.ArgMin
			}
			index := algotest.Place[I](c, c.s, algotest.Layout{Rows: l.Cols, Cols: 1, Offset: 1}, nil)
			require.NoError(c, find(c.s, index.Slice, src))
			require.Equal(c, want, index.Download(c, c.s), "%T in %+v, sign %d", few, l, sign)
		}
	}
}

func TestArgMax(t *testing.T) {
	eachReduceTrial(t, func(c reduceTrial) {
		c.size /= 4
		checkArgMax[uint32](c, cmp.Compare[int8])
		checkArgMax[int64](c, cmp.Compare[uint16])
		checkArgMax[uint32](c, cmp.Compare[int32])
		checkArgMax[int64](c, cmp.Compare[uint64])
		checkArgMax[uint32](c, compareAsFloats[half.Float16])
		checkArgMax[int64](c, compareAsFloats[half.BFloat16])
		checkArgMax[uint32](c, cmp.Compare[float32])
		checkArgMax[int64](c, cmp.Compare[float64])
	})
}

func TestArgMaxRefusals(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		out, in := algotest.Place[uint32](t, s, algotest.Layout{Rows: 4, Cols: 1}, nil), algotest.Place[uint32](t, s, algotest.Layout{Rows: 3, Cols: 4}, nil)
		Refused(t, algo.ArgMax(s, out.Slice.Range(0, 3), in.Matrix), algo.ErrShape, "algo.ArgMax: index has 3 elements, want 4", "3x4 src")
		Refused(t, algo.ArgMin(s, out.Slice, in.Matrix.Chunk(1, 0)), algo.ErrShape, "algo.ArgMin", "0x4 src is empty")
		Refused(t, algo.ArgMax(s, in.Slice.Range(8, 12), in.Matrix), algo.ErrOverlap, "4x1 index")
		require.NoError(t, algo.ArgMax(s, out.Slice.Range(0, 0), in.Matrix.Range(0, 3, 0, 0)))
		out.RequireUnwritten(t, s)
		in.RequireUnwritten(t, s)
	})
}
