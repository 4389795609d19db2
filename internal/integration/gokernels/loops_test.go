package gokernels

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/testing/mathtest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

// each runs test on a new stream of every device.
func each(t *testing.T, test func(t *testing.T, s *driver.Stream)) {
	t.Helper()
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) { test(t, Stream(t, dev)) })
}

func tabulate[T any](n int, f func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

func newMatrix[T any](t *testing.T, s *driver.Stream, rows, cols int) views.Matrix[T] {
	return Must(views.NewMatrix(Alloc[T](t, s, rows*cols), rows, cols))
}

func TestLoopStopsAtItsCountWhateverTheAlignment(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		for _, n := range []int{0, 1, 3, 257, 1024, 5001} {
			for _, at := range [][2]int{{0, 0}, {1, 0}, {0, 3}, {2, 2}} {
				hostX, want := tabulate(n+8, func(i int) float32 { return float32(i) }), slices.Repeat([]float32{7}, n+8)
				x, y := Upload(t, s, hostX).Slice(), Upload(t, s, want).Slice()
				for i := range n {
					want[at[0]+i] += 3 * hostX[at[1]+i]
				}
				require.NoError(t, Saxpy(s, n, y.Range(at[0], n+8), 3, x.Range(at[1], n+8).ReadOnly()))
				require.Equal(t, want, Must(y.Download(s)), "n %d at %v", n, at)
			}
		}
	})
}

func TestLoopVisitsEachIndexOnce(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		shapes := [][3]int{{1, 1, 1}, {700, 3, 2}, {3, 700, 2}, {2, 3, 300}, {5, 0, 5}}
		if s.Device().Kind() != driver.KindEmulated { // past the limits of a grid's Y and Z
			shapes = append(shapes, [3]int{1, 3_000_000, 1}, [3]int{1, 2, 1_000_000})
		}
		for _, n := range shapes {
			calls := Alloc[int32](t, s, n[0]*n[1]*n[2])
			require.NoError(t, Visit(s, n[0], n[1], n[2], calls, n[0], n[1]))
			assert.Equal(t, -1, slices.IndexFunc(Must(calls.Download(s)), func(n int32) bool { return n != 1 }), n)
		}
	})
}

func TestLoopOfMoreIndicesThan32BitsHold(t *testing.T) {
	const n = 1<<32 + 5
	dev := drivertest.RealGPU(t)
	if dev.Properties().TotalMemory < 2*n {
		t.Skip("needs a GPU with 9 GB")
	}
	s := Stream(t, dev)
	x := Alloc[uint8](t, s, n+1).Slice()
	head, tail := x.Range(0, 8), x.Range(n-7, n+1)
	require.NoError(t, head.CopyFrom(s, slices.Repeat([]uint8{1}, 8)))
	require.NoError(t, tail.CopyFrom(s, slices.Repeat([]uint8{3}, 8)))
	require.NoError(t, TwiceUint8(s, n, x, x))
	assert.Equal(t, slices.Repeat([]uint8{2}, 8), Must(head.Download(s)))
	assert.Equal(t, []uint8{6, 6, 6, 6, 6, 6, 6, 3}, Must(tail.Download(s)))
}

func TestGenericFunctionHasALauncherForEachType(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		small, large := Upload(t, s, []uint8{1, 200}), Upload(t, s, []int64{1, 200})
		require.NoError(t, TwiceUint8(s, 2, small, small))
		require.NoError(t, TwiceInt64(s, 2, large, large))
		assert.Equal(t, []uint8{2, 144}, Must(small.Download(s)))
		assert.Equal(t, []int64{2, 400}, Must(large.Download(s)))
	})
}

func TestCallSeesItsOwnWritesThroughAnotherArgument(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		x := Upload(t, s, tabulate(4096, func(i int) int32 { return int32(i) }))
		require.NoError(t, AddBoth(s, x.Len(), x, x))
		assert.Equal(t, tabulate(4096, func(i int) int32 { return int32(4 * i) }), Must(x.Download(s)))
	})
}

func TestEveryKindOfParameterArrives(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		out, word, rest := Alloc[float64](t, s, 5), Upload(t, s, []uint16{65535}), Upload(t, s, []float32{1, 20, 3})
		settings := Settings{true, 0.5, [3]int16{1, 2, -300}}
		require.NoError(t, EveryParameter(s, 1, out, -5, struct{}{}, settings, word, true, rest.Slice().Range(0, 2), Alloc[struct{}](t, s, 3)))
		assert.Equal(t, []float64{-5, -150, 65535, 26, 0}, Must(out.Download(s)))
	})
}

func TestHalvesConvertAsOnTheHost(t *testing.T) {
	const n = 1 << 16
	// Every bfloat16, with low bits that are at and around the ties of both formats.
	host := tabulate(n, func(i int) float32 {
		return math.Float32frombits(uint32(i)<<16 | [...]uint32{0, 0x8000, 0x8001, 0x7fff, 0x1000, 0x3000, 0xffff}[i%7])
	})
	each(t, func(t *testing.T, s *driver.Stream) {
		short, brain, back := Alloc[half.Float16](t, s, n), Alloc[half.BFloat16](t, s, n), Alloc[[2]float32](t, s, n)
		require.NoError(t, Halves(s, n, short, brain, back, Upload(t, s, host)))
		assert.True(t, slices.Equal(tabulate(n, func(i int) half.Float16 { return half.ToFloat16(host[i]) }), Must(short.Download(s))))
		assert.True(t, slices.Equal(tabulate(n, func(i int) half.BFloat16 { return half.ToBFloat16(host[i]) }), Must(brain.Download(s))))
		for i, got := range Must(back.Download(s)) {
			for k, want := range [2]float32{half.Float16FromBits(uint16(i)).Float32(), half.BFloat16FromBits(uint16(i)).Float32()} {
				if bothNaN := math.IsNaN(float64(want)) && math.IsNaN(float64(got[k])); !bothNaN && math.Float32bits(want) != math.Float32bits(got[k]) {
					t.Fatalf("format %d: bits %#x gave %v, want %v", k, i, got[k], want)
				}
			}
		}
	})
}

func TestMathIsWithinItsStatedError(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		n := 10_000
		if s.Device().Kind() == driver.KindCUDA {
			n = 2_000_000
		}
		xs, ys := mathtest.Inputs(n)
		dst := newMatrix[float32](t, s, len(xs), len(mathtest.Functions))
		require.NoError(t, Functions(s, len(xs), dst, Upload(t, s, xs), Upload(t, s, ys)))
		for j, f := range mathtest.Functions {
			f.Check(t, xs, ys, Must(dst.Col(j).Download(s)))
		}
	})
}

type fetchLauncher[T any] func(*driver.Stream, int, devmem.Mem[Totals[T]], devmem.Mem[T]) error

func checkFetch[T gpu.Number](t *testing.T, s *driver.Stream, launch fetchLauncher[T], host []T) {
	want := Totals[T]{0, 5, 5}
	totals := Upload(t, s, []Totals[T]{want})
	for _, v := range host {
		want = Totals[T]{want.Sum + v, min(want.Min, v), max(want.Max, v)}
	}
	require.NoError(t, launch(s, len(host), totals, Upload(t, s, host)))
	assert.Equal(t, fmt.Sprint(want), fmt.Sprint(Must(totals.Download(s))[0]), "%T", host) // as text, NaN is equal and -0 is not
}

// bothSigns returns small whole numbers. In an unsigned type, the negative ones are large.
func bothSigns[T gpu.Number]() []T { return tabulate(999, func(i int) T { return T(i*37%1000 - 400) }) }

func TestFetchArithmetic(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		checkFetch(t, s, FetchInt32, bothSigns[int32]())
		checkFetch(t, s, FetchUint32, bothSigns[uint32]())
		checkFetch(t, s, FetchInt64, bothSigns[int64]())
		checkFetch(t, s, FetchUint64, bothSigns[uint64]())
		checkFetch(t, s, FetchFloat32, bothSigns[float32]())
		checkFetch(t, s, FetchFloat64, bothSigns[float64]())
		checkFetch(t, s, FetchFloat32, []float32{1, float32(math.NaN()), 9})
		checkFetch(t, s, FetchFloat64, []float64{0, math.Copysign(0, -1), 0})
	})
}

func TestFetchBits(t *testing.T) {
	each(t, func(t *testing.T, s *driver.Stream) {
		narrow, wide, before := Upload(t, s, []uint32{1<<32 - 1, 1, 0xff}), Upload(t, s, []int64{-1, 0, 0}), Alloc[int64](t, s, 40)
		require.NoError(t, FetchBitsUint32(s, 12, narrow, Alloc[uint32](t, s, 12)))
		require.NoError(t, FetchBitsInt64(s, 40, wide, before))
		assert.Equal(t, []uint32{0xfffff000, 0xfff, 0xf00}, Must(narrow.Download(s)))
		assert.Equal(t, []int64{-1 << 40, 1<<40 - 1, 1<<40 - 1}, Must(wide.Download(s)))
		seen := Must(before.Download(s))
		assert.ElementsMatch(t, tabulate(40, func(i int) int { return i }), tabulate(40, func(i int) int { return bits.OnesCount64(uint64(seen[i])) }))
	})
}
