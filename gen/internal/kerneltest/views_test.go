package kerneltest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

// The tests below view parts of memory in which each element holds its own offset.

// offsets lists those of a block that starts at first. Each axis is a count and a stride, the fastest first.
func offsets(first int, axes ...[2]int) []int32 {
	if len(axes) == 0 {
		return []int32{int32(first)}
	}
	var all []int32
	slowest := axes[len(axes)-1]
	for k := range slowest[0] {
		all = append(all, offsets(first+k*slowest[1], axes[:len(axes)-1]...)...)
	}
	return all
}

// numbered returns an 8x5 matrix, and its memory.
func numbered(t *testing.T, s *driver.Stream) (views.Matrix[int32], devmem.Mem[int32]) {
	t.Helper()
	mem := upload(t, s, sequence(40)...)
	m, err := views.NewMatrix(mem, 8, 5)
	require.NoError(t, err)
	return m, mem
}

func TestStridesCoverEachIndexOnce(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		grid, block := testkit.Alloc[int32](t, s, 1000), testkit.Alloc[int32](t, s, 50)
		cfg := driver.LaunchConfig{Grid: driver.Dim3{X: 2, Y: 3, Z: 2}, Block: driver.Dim3{X: 3, Y: 2, Z: 4}}
		require.NoError(t, Count(s, cfg, views.NewVector(grid), views.NewVector(block)))
		assertHolds(t, s, grid, slices.Repeat([]int32{1}, 1000)...)
		assertHolds(t, s, block, slices.Repeat([]int32{2 * 3 * 2}, 50)...)
	})
}

func TestStridesAlongOneAxis(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		ones := slices.Repeat([]int32{1}, 37*5*3)
		small := driver.LaunchConfig{Grid: driver.Dim3{X: 2, Y: 2, Z: 2}, Block: driver.Dim3{X: 3, Y: 2}}
		for _, cfg := range []driver.LaunchConfig{small, driver.Cover3D(37, 5, 3), driver.Cover2D(37, 5)} {
			cells := testkit.Alloc[int32](t, s, len(ones))
			require.NoError(t, CountCells(s, cfg, testkit.Must(views.NewArray(cells, views.ColMajor, 37, 5, 3))))
			assertHolds(t, s, cells, ones...)
		}
		cells := testkit.Alloc[int32](t, s, len(ones))
		perColumn := driver.LaunchConfig{Grid: driver.Dim3{X: 2, Y: 15}, Block: driver.Dim3{X: 8}}
		require.NoError(t, CountColumns(s, perColumn, testkit.Must(views.NewMatrix(cells, 37, 15))))
		assertHolds(t, s, cells, ones...)
	})
}

type reverser[T any] func(s *driver.Stream, cfg driver.LaunchConfig, dst, src views.Vector[T]) error

func assertReverses[T any](t *testing.T, s *driver.Stream, reverse reverser[T], a, b, c T) {
	t.Helper()
	dst, src := testkit.Alloc[T](t, s, 2), upload(t, s, a, b, c)
	require.NoError(t, reverse(s, driver.Linear(2), views.NewVector(dst), views.NewVector(src).Chunk(1, 2).ReadOnly()))
	assertHolds(t, s, dst, c, b)
}

func TestConstViewsLoadThroughTheReadOnlyCache(t *testing.T) {
	for _, load := range []string{"u8", "u16", "u32", "u64", "v4.u32"} {
		assert.Contains(t, viewsPTX, "ld.global.nc."+load)
	}
	onEach(t, func(t *testing.T, s *driver.Stream) {
		assertReverses(t, s, ReverseRgb, Rgb{}, Rgb{R: 1, G: 2, B: 3}, Rgb{R: 4, G: 5, B: 6})
		assertReverses(t, s, ReverseInt16, 1, -2, 3)
		assertReverses(t, s, ReverseFloat32, 1, -2.5, 3)
		assertReverses(t, s, ReverseFloat64, 1, -2e300, 3)
		assertReverses(t, s, ReverseWide, Wide{}, Wide{Words: [8]uint32{1, 2, 3, 4, 5, 6, 7, 8}}, Wide{Words: [8]uint32{7: 9}})
	})
}

func TestVector(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		v := views.NewVector(upload(t, s, sequence(10)...)).Chunk(2, 6)
		assertLogs(t, s, func(out devmem.Mem[int32]) error { return ReadVector(s, threads(1), out, v) },
			[]int32{2, 3, 4, 5, 6, 7}, []int32{3, 4}, []int32{5}, []int32{3, 5}, []int32{3})
	})
}

func TestMatrix(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		parent, mem := numbered(t, s)
		m := parent.Range(2, 6, 1, 4)
		at := func(i, j int) int { return 2 + i + 8*(1+j) }
		block := func(i, j, rows, cols int) []int32 { return offsets(at(i, j), [2]int{rows, 1}, [2]int{cols, 8}) }
		assertLogs(t, s, func(out devmem.Mem[int32]) error { return ReadMatrix(s, threads(1), out, m) },
			block(0, 0, 4, 3), block(3, 1, 1, 1), block(0, 2, 4, 1), block(1, 1, 2, 2), block(3, 0, 1, 3),
			[]int32{2}, block(3, 2, 1, 1))

		want := sequence(40)
		for n, offset := range block(0, 0, 4, 3) {
			want[offset] = int32(2 * n)
		}
		require.NoError(t, NumberMatrix(s, threads(5), m))
		assertHolds(t, s, mem, want...)
	})
}

func TestProverDescriptors(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		src, _ := numbered(t, s)
		tile := src.Range(1, 4, 2, 4)
		assertLogs(t, s, func(out devmem.Mem[int32]) error {
			return ReadProver(s, threads(1), out, tile.PtrAndStride(), tile.Wrapping())
		}, []int32{18}, []int32{17, 25}, []int32{17, 18, 19, 25, 26, 27}, []int32{27}, []int32{19})

		dst, mem := numbered(t, s)
		want := sequence(40)
		for j := range 5 {
			for i := range 7 {
				want[1+i+8*j] += int32(17 + i%3 + 8*(j%2))
			}
		}
		require.NoError(t, TileAdd(s, driver.Linear(35), dst.Chunk(1, 7).PtrAndStride(), 7, 5, tile.Wrapping()))
		assertHolds(t, s, mem, want...)
	})
}

func TestArray(t *testing.T) {
	// The view is 2x3x4, cut from the middle axis of 2x5x4.
	for _, tt := range []struct {
		order   views.Order
		strides [3]int
		pair    [3]int // the second half of pair (0, 1, 1)
	}{
		{views.RowMajor, [3]int{20, 4, 1}, [3]int{0, 1, 3}},
		{views.ColMajor, [3]int{1, 2, 10}, [3]int{1, 1, 1}},
	} {
		block := func(index, dims [3]int) []int32 {
			first, axes := tt.strides[1], [][2]int{}
			for k, stride := range tt.strides {
				first, axes = first+index[k]*stride, append(axes, [2]int{dims[k], stride})
			}
			if tt.order == views.RowMajor {
				slices.Reverse(axes)
			}
			return offsets(first, axes...)
		}
		one, all := [3]int{1, 1, 1}, block([3]int{}, [3]int{2, 3, 4})
		want := sequence(40)
		for n, offset := range all {
			want[offset] = int32(n)
		}

		t.Run(tt.order.String(), func(t *testing.T) {
			onEach(t, func(t *testing.T, s *driver.Stream) {
				mem := upload(t, s, sequence(40)...)
				parent, err := views.NewArray(mem, tt.order, 2, 5, 4)
				require.NoError(t, err)
				a := parent.Range(1, 1, 4)
				assertLogs(t, s, func(out devmem.Mem[int32]) error { return ReadArray(s, threads(1), out, a) },
					[]int32{3}, all, block([3]int{1, 2, 3}, one), block([3]int{0, 1, 0}, [3]int{2, 1, 4}), []int32{12}, block(tt.pair, one))

				require.NoError(t, NumberArray(s, threads(7), a))
				assertHolds(t, s, mem, want...)
			})
		})
	}
}

func TestPlanar(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		parent, err := views.NewPlanar(upload(t, s, sequence(24)...), 4, 2, 3)
		require.NoError(t, err)
		src := parent.Chunk(1, 3)
		plane := func(k int) []int32 { return offsets(1+8*k, [2]int{3, 1}, [2]int{2, 4}) }
		assertLogs(t, s, func(out devmem.Mem[int32]) error { return ReadPlanar(s, threads(1), out, src) },
			[]int32{22}, plane(1), []int32{6, 14, 22})

		mem := testkit.Alloc[int32](t, s, 18)
		dst, err := views.NewPlanar(mem, 3, 2, 3)
		require.NoError(t, err)
		require.NoError(t, RotateLimbs(s, threads(4), dst, src.ReadOnly()))
		assertHolds(t, s, mem, slices.Concat(plane(1), plane(2), plane(0))...)
	})
}

func tagged(t *testing.T, s *driver.Stream, n int, members ...any) views.Tagged {
	t.Helper()
	union, err := views.NewUnion(members...)
	require.NoError(t, err)
	view, err := views.NewTagged(testkit.Alloc[byte](t, s, n*(union.Size()+1)), union, n)
	require.NoError(t, err)
	return view
}

func TestTagged(t *testing.T) {
	type cubic [3]int32
	onEach(t, func(t *testing.T, s *driver.Stream) {
		parent := tagged(t, s, 6, int16(0), 0.0, cubic{})
		view := parent.Chunk(1, 5)
		require.NoError(t, TagByIndex(s, threads(2), view))
		got := make([]any, parent.Len())
		require.NoError(t, parent.CopyTo(s, got))
		assert.Equal(t, []any{int16(0), int16(0), 1.5, cubic{1, 2, 2}, int16(3), 4.5}, got)

		require.NoError(t, view.Set(s, 4, cubic{2: 77}))
		assertLogs(t, s, func(out devmem.Mem[int32]) error { return ReadTagged(s, threads(1), out, view.ReadOnly()) },
			[]int32{1, 15, 2, -2, 0, 3, 2, -77}, []int32{1, 0, 3})

		assert.ErrorIs(t, TagByIndex(s, threads(1), view.ReadOnly()), devmem.ErrReadOnly)
		assert.ErrorIs(t, TagByIndex(s, threads(1), tagged(t, s, 1, 0.0, int16(0), cubic{})), devmem.ErrElemType)
	})
}

func TestSharedArrays(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		src, _ := numbered(t, s)
		mem := testkit.Alloc[int32](t, s, 35)
		dst, err := views.NewMatrix(mem, 5, 7)
		require.NoError(t, err)
		require.NoError(t, TransposeTile(s, threads(33), dst, src.Chunk(1, 7)))
		assertHolds(t, s, mem, offsets(1, [2]int{5, 8}, [2]int{7, 1})...)

		cfg := threads(4)
		cfg.SharedBytes = 14
		vector, matrix, arrays := []int32{0, 1, 2, 3, 1, 2, 3}, []int32{4, 5, 1, 3, 5, 2}, []int32{3, 1, 3, 2, 5}
		assertLogs(t, s, func(out devmem.Mem[int32]) error { return ReadShared(s, cfg, out) }, vector, matrix, arrays, []int32{0, -1, -2})
	})
}
