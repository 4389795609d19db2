package algo_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/testing/algotest"
	"github.com/purecuda/purecuda/internal/testing/algotest/operators"
	"github.com/purecuda/purecuda/internal/testing/testkit"
)

func compareFloats[K algo.Number](a, b K) int {
	return cmp.Compare(algotest.ToFloat(a), algotest.ToFloat(b))
}

// A sortCase is one call, apart from its types.
type sortCase struct {
	N                          int
	Pattern                    string
	Descending                 bool
	KeysInPlace, ValuesInPlace bool
}

var sortPatterns = []string{"random", "special", "few", "some bytes", "sorted", "reversed", "equal"}

// sortCases returns each pattern with random settings. The emulator gets n of them, and none longer than a few tiles.
func sortCases(r *rand.Rand, dev *driver.Device, n int) (cases []sortCase) {
	lengths := []int{1 + r.IntN(40), 1 + r.IntN(4000), 11_300 + r.IntN(12_000)}
	if dev.Kind() != driver.KindEmulated {
		n = len(sortPatterns)
	}
	if dev.Kind() == driver.KindCUDA && !testing.Short() {
		lengths = append(lengths, 100_000+r.IntN(100_000))
	}
	for i, pattern := range r.Perm(len(sortPatterns))[:n] {
		cases = append(cases, sortCase{lengths[len(lengths)-1-i%len(lengths)], sortPatterns[pattern], r.IntN(2) == 0, r.IntN(2) == 0, r.IntN(2) == 0})
	}
	return cases
}

func sortInput[K algo.Number](r *rand.Rand, c sortCase, compare func(a, b K) int) []K {
	x := algotest.Bits[K](r, c.N)
	pickFrom := func(pool []K) {
		for i := range x {
			x[i] = pool[r.IntN(len(pool))]
		}
	}
	switch c.Pattern {
	case "special": // zeros and NaNs of either sign, infinities, and the ends of an integer's range
		pool := make([]K, 5)
		for i, f := range []float64{0, math.Inf(1), math.NaN(), 1} {
			pool[i] = algotest.FromFloat[K](f)
		}
		copy(elem.Bytes(pool[4:]), bytes.Repeat([]byte{0xff}, elem.Size[K]()))
		pool = slices.Repeat(pool, 2)
		for i := range pool[:5] {
			elem.BytesOf(&pool[i])[elem.Size[K]()-1] ^= 0x80
		}
		pickFrom(pool)
	case "few":
		pickFrom(algotest.Bits[K](r, 5))
	case "equal":
		pickFrom(algotest.Bits[K](r, 1))
	case "some bytes":
		fixed, raw := r.Uint32(), elem.Bytes(x)
		for i := range raw {
			if fixed>>(i%elem.Size[K]())&1 == 1 {
				raw[i] = 7
			}
		}
	case "sorted":
		slices.SortFunc(x, compare)
	case "reversed":
		slices.SortFunc(x, func(a, b K) int { return compare(b, a) })
	}
	return x
}

// stableOrder returns the indices of the keys as they should come out, and the options that ask for that.
func stableOrder[K any](keys []K, descending bool, compare func(a, b K) int) (order []uint32, opts []algo.SortOption) {
	order, sign := testkit.Ramp(0, len(keys)), 1
	if descending {
		opts, sign = []algo.SortOption{algo.Descending()}, -1
	}
	slices.SortFunc(order, func(i, j uint32) int { return cmp.Or(sign*compare(keys[i], keys[j]), cmp.Compare(i, j)) })
	return order, opts
}

// A sortOperand is the source and the destination of keys or of values, each at its own offset between guard bytes.
type sortOperand[T any] struct {
	host     []T
	dst, src algotest.Placed[T]
	inPlace  bool
}

func placeForSort[T any](t *testing.T, r *rand.Rand, s *driver.Stream, host []T, inPlace bool) sortOperand[T] {
	src := algotest.Place(t, s, algotest.Layout{Rows: len(host), Cols: 1, Offset: r.IntN(17)}, host)
	if inPlace {
		return sortOperand[T]{host, src, src, true}
	}
	return sortOperand[T]{host, algotest.Place[T](t, s, algotest.Layout{Rows: len(host), Cols: 1, Offset: r.IntN(17)}, nil), src, false}
}

func (o sortOperand[T]) requireOrder(t *testing.T, s *driver.Stream, order []uint32, c sortCase) {
	t.Helper()
	for i, got := range o.dst.Download(t, s) {
		if want := o.host[order[i]]; !bytes.Equal(elem.BytesOf(&got), elem.BytesOf(&want)) {
			t.Fatalf("%+v: element %d is %v, want %v from index %d", c, i, got, want, order[i])
		}
	}
	require.True(t, o.inPlace || bytes.Equal(elem.Bytes(o.host), elem.Bytes(o.src.Download(t, s))), "%+v: the source changed", c)
}

func checkSort[K algo.Number](t *testing.T, r *rand.Rand, s *driver.Stream, compare func(a, b K) int, cases ...sortCase) {
	t.Run(fmt.Sprintf("%T", *new(K)), func(t *testing.T) {
		for _, c := range cases {
			keys := placeForSort(t, r, s, sortInput(r, c, compare), c.KeysInPlace)
			order, opts := stableOrder(keys.host, c.Descending, compare)
			require.NoError(t, algo.Sort(s, keys.dst.Slice, keys.src.Slice, opts...))
			keys.requireOrder(t, s, order, c)
		}
	})
}

func checkSortPairs[V any, K algo.Number](t *testing.T, r *rand.Rand, s *driver.Stream, compare func(a, b K) int, cases ...sortCase) {
	t.Run(fmt.Sprintf("%T,%T", *new(K), *new(V)), func(t *testing.T) {
		for _, c := range cases {
			keys := placeForSort(t, r, s, sortInput(r, c, compare), c.KeysInPlace)
			values := placeForSort(t, r, s, algotest.Bits[V](r, c.N), c.ValuesInPlace)
			order, opts := stableOrder(keys.host, c.Descending, compare)
			require.NoError(t, algo.SortPairs(s, keys.dst.Slice, values.dst.Slice, keys.src.Slice, values.src.Slice, opts...))
			keys.requireOrder(t, s, order, c)
			values.requireOrder(t, s, order, c)
		}
	})
}

func TestSortMatchesSlices(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		r, s := rand.New(rand.NewPCG(1, 1)), dev.Stream()
		cases := func() []sortCase { return sortCases(r, dev, 3) }
		floatCases := func() []sortCase {
			return append(cases(), sortCase{N: 300, Pattern: "special"}, sortCase{N: 300, Pattern: "special", Descending: true})
		}
		checkSort(t, r, s, cmp.Compare[int8], cases()...)
		checkSort(t, r, s, cmp.Compare[int16], cases()...)
		checkSort(t, r, s, cmp.Compare[int32], cases()...)
		checkSort(t, r, s, cmp.Compare[int64], cases()...)
		checkSort(t, r, s, cmp.Compare[int], cases()...)
		checkSort(t, r, s, cmp.Compare[uint8], cases()...)
		checkSort(t, r, s, cmp.Compare[uint16], cases()...)
		checkSort(t, r, s, cmp.Compare[uint32], cases()...)
		checkSort(t, r, s, cmp.Compare[uint64], cases()...)
		checkSort(t, r, s, cmp.Compare[uint], cases()...)
		checkSort(t, r, s, cmp.Compare[uintptr], cases()...)
		checkSort(t, r, s, compareFloats[half.Float16], floatCases()...)
		checkSort(t, r, s, compareFloats[half.BFloat16], floatCases()...)
		checkSort(t, r, s, cmp.Compare[float32], floatCases()...)
		checkSort(t, r, s, cmp.Compare[float64], floatCases()...)
	})
}

// The types reach every kernel, and every size of word in which values are gathered.
func TestSortPairsIsStable(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		r, s := rand.New(rand.NewPCG(2, 2)), dev.Stream()
		cases := func() []sortCase { return sortCases(r, dev, 2) }
		checkSortPairs[uint32](t, r, s, cmp.Compare[int8], cases()...)
		checkSortPairs[uint64](t, r, s, cmp.Compare[uint8], cases()...)
		checkSortPairs[float32](t, r, s, compareFloats[half.Float16], cases()...)
		checkSortPairs[operators.Run](t, r, s, cmp.Compare[int16], cases()...)
		checkSortPairs[uint32](t, r, s, cmp.Compare[float32], append(cases(), sortCase{N: 300, Pattern: "special"})...)
		checkSortPairs[int64](t, r, s, cmp.Compare[uint32], cases()...)
		checkSortPairs[uint16](t, r, s, cmp.Compare[int32], cases()...)
		checkSortPairs[operators.Matrix](t, r, s, cmp.Compare[uint32], cases()...)
		checkSortPairs[uint32](t, r, s, cmp.Compare[uint64], cases()...)
		checkSortPairs[float64](t, r, s, cmp.Compare[float64], cases()...)
		checkSortPairs[[3]uint32](t, r, s, cmp.Compare[int64], cases()...)
		checkSortPairs[[1025]complex128](t, r, s, cmp.Compare[uint16], sortCase{N: 20, Pattern: "few", ValuesInPlace: true})
		checkSortPairs[struct{}](t, r, s, cmp.Compare[uint32], sortCase{N: 100, Pattern: "random"})
	})
}

// On a GPU this takes two launches a pass, the second with an empty tile, and on the CPU all cores.
func TestSortLong(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		r, s := rand.New(rand.NewPCG(3, 3)), dev.Stream()
		const threads = 384 // of the kernel for keys
		tile := threads * tuning.SortRows(threads, 2, 0, false)
		checkSort(t, r, s, cmp.Compare[uint16], sortCase{N: tuning.SortMinTiles*tile + 1, Pattern: "random", KeysInPlace: true})
		checkSortPairs[uint32](t, r, s, cmp.Compare[int8], sortCase{N: 9000, Pattern: "few", KeysInPlace: true, ValuesInPlace: true})
		if dev.Kind() == driver.KindCPU {
			checkSortPairs[operators.Matrix](t, r, s, cmp.Compare[float32], sortCase{N: 30_000, Pattern: "few"}, sortCase{N: 30_000, Pattern: "sorted"})
			checkSortPairs[operators.Matrix](t, r, s, cmp.Compare[uint16], sortCase{N: 30_000, Pattern: "reversed"}, sortCase{N: 30_000, Pattern: "sorted", Descending: true, KeysInPlace: true})
		}
		if dev.Kind() == driver.KindCUDA && !testing.Short() { // more tiles than run at once
			checkSortPairs[uint32](t, r, s, cmp.Compare[float32], sortCase{N: 5_000_001, Pattern: "random", Descending: true})
		}
	})
}

func TestSortPairsOfMisalignedWords(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		keys, text := testkit.Upload(t, s, []int32{3, 1, 2}), testkit.Upload(t, s, []byte("[ccccaaaabbbb]"))
		values := testkit.Must(devmem.Reinterpret[[4]byte](text.Range(1, 13)))
		require.NoError(t, algo.SortPairs(s, keys, values, keys, values))
		require.Equal(t, "[aaaabbbbcccc]", string(testkit.Must(text.Download(s))))
	})
}

// Each launch of a graph sees other keys, which need other passes.
func TestSortInGraph(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		r, s := rand.New(rand.NewPCG(4, 4)), dev.Stream()
		const n = 12_000
		keys, sorted, index := testkit.Alloc[int32](t, s, n), testkit.Alloc[int32](t, s, n), testkit.Alloc[uint32](t, s, n)
		ramp := testkit.Upload(t, s, testkit.Ramp(0, n))
		graph := testkit.Keep(t, testkit.Must(dev.Capture(func(s *driver.Stream) error {
			return cmp.Or(algo.SortPairs(s, sorted, index, keys, ramp.ReadOnly()), algo.Sort(s, keys, keys))
		})))
		for _, pattern := range []string{"equal", "random", "some bytes"} {
			host := sortInput(r, sortCase{N: n, Pattern: pattern}, cmp.Compare[int32])
			require.NoError(t, keys.CopyFrom(s, host))
			require.NoError(t, graph.Launch(s))
			order, _ := stableOrder(host, false, cmp.Compare[int32])
			require.Equal(t, order, testkit.Must(index.Download(s)))
			slices.Sort(host)
			require.Equal(t, host, testkit.Must(keys.Download(s)))
		}
	})
}

func TestSortAndHistogramDoNotWait(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := testkit.Stream(t, dev)
		x, counts := testkit.Alloc[uint64](t, s, 140_000), testkit.Alloc[int64](t, s, 2) // its scratch comes from the pool
		work := func(x devmem.Slice[uint64]) {
			require.NoError(t, algo.Sort(s, x.Range(0, x.Len()), x))
			require.NoError(t, algo.Histogram(s, counts, x.Range(0, 10), 0, 2))
		}
		work(x.Range(0, 10)) // loads the kernels
		release := testkit.Stall(t, s)
		work(x.Range(0, x.Len()))
		release()
		require.Equal(t, []int64{10, 0}, testkit.Must(counts.Download(s)))
	})
}

func TestSortScratch(t *testing.T) {
	const n, size = 1 << 19, 4
	sortWithin := func(scratch int) error {
		s := drivertest.NewGPU(t, drivertest.MemoryLimit(2*n*size+scratch)).Stream()
		dst, src := testkit.Upload(t, s, slices.Repeat([]float32{1}, n)), testkit.Alloc[float32](t, s, n)
		err := algo.Sort(s, dst, src)
		require.Equal(t, err != nil, slices.Contains(testkit.Must(dst.Download(s)), 1), "all or nothing is written")
		return err
	}
	require.NoError(t, sortWithin(n*size*105/100))
	testkit.Refused(t, sortWithin(n*size/2), driver.ErrOutOfMemory, "algo.Sort", "scratch memory")
}

func TestSortRefuses(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		host := algotest.Bits[int32](rand.New(rand.NewPCG(5, 5)), 40)
		all, freed := testkit.Upload(t, s, host), testkit.Alloc[int32](t, s, 8)
		require.NoError(t, freed.Free())
		at := func(i int) devmem.Slice[int32] { return all.Range(i, i+8) }
		a, b, c, d := at(0), at(10), at(20), at(30)
		for _, bad := range []struct {
			err, kind error
			text      string
		}{
			{algo.Sort(s, a.Range(0, 7), b), algo.ErrShape, "algo.Sort: dst has 7 elements, but src has 8"},
			{algo.Sort(s, a, b.Range(0, 0)), algo.ErrShape, "dst has 8 elements, but src has 0"},
			{algo.Sort(s, a, at(1)), algo.ErrOverlap, "+4 bytes"},
			{algo.Sort(s, a.ReadOnly(), b), devmem.ErrReadOnly, "dst"},
			{algo.Sort(s, a, freed), devmem.ErrFreed, "src"},
			{algo.Sort[int32](s, a, nil), driver.ErrArgument, "src"},
			{algo.SortPairs(s, a, b, c, d.Range(0, 7)), algo.ErrShape, "algo.SortPairs: values has 7 elements, but keys has 8"},
			{algo.SortPairs(s, a.Range(0, 7), b, c, d), algo.ErrShape, "dstKeys has 7 elements"},
			{algo.SortPairs(s, a, all.Range(10, 19), c, d), algo.ErrShape, "dstValues has 9 elements"},
			{algo.SortPairs(s, a, b, at(2), d), algo.ErrOverlap, "dstKeys overlaps the 8x1 keys"},
			{algo.SortPairs(s, a, b, c, at(11)), algo.ErrOverlap, "dstValues overlaps the 8x1 values"},
			{algo.SortPairs(s, a, a, c, d), algo.ErrOverlap, "dstKeys overlaps the 8x1 dstValues"},
			{algo.SortPairs(s, a, b, c, a), algo.ErrOverlap, "dstKeys overlaps the 8x1 values"},
			{algo.SortPairs(s, a, b, b, d), algo.ErrOverlap, "dstValues overlaps the 8x1 keys"},
			{algo.SortPairs(s, a, b.ReadOnly(), c, d), devmem.ErrReadOnly, "dstValues"},
		} {
			testkit.Refused(t, bad.err, bad.kind, bad.text)
		}
		var none devmem.Slice[int32]
		require.NoError(t, algo.Sort(s, none, a.Range(0, 0)))
		require.NoError(t, algo.SortPairs(s, none, none, none, none, algo.SortOption{}))
		require.Equal(t, host, testkit.Must(all.Download(s)))
	})
}

// The keys repeat a random block, so their counts are known, and with those the place of each run in the result.
func TestSortAndHistogramPast32Bits(t *testing.T) {
	const block, repeats, values = 1<<20 + 1, 4200, 1 << 16
	dev := drivertest.RealGPU(t)
	if dev.Properties().TotalMemory < 32<<30 {
		t.Skip("it needs a GPU with 32 GiB")
	}
	s, host := dev.Stream(), algotest.Bits[uint16](rand.New(rand.NewPCG(6, 6)), block)
	want := make([]int64, values)
	for _, key := range host {
		want[key] += repeats
	}
	x, counts, source := testkit.Alloc[uint16](t, s, block*repeats), testkit.Alloc[int64](t, s, values), testkit.Upload(t, s, host)
	for i := range repeats {
		require.NoError(t, devmem.Copy(s, x.Range(i*block, (i+1)*block), source))
	}
	require.NoError(t, algo.Sort(s, x, x))
	const group = values / 64
	for first, start := 0, 0; first < values; first += group {
		end := start
		for _, n := range want[first : first+group] {
			end += int(n)
		}
		require.NoError(t, algo.Histogram(s, counts.Range(first, first+group), x.Range(start, end), float64(first), float64(first+group)))
		start = end
	}
	require.Equal(t, want, testkit.Must(counts.Download(s)))

	require.NoError(t, algo.Histogram(s, counts.Range(0, 1), x, 0, values))
	require.NoError(t, algo.Histogram(s, counts.Range(1, 2), testkit.Must(devmem.Reinterpret[uint8](x.Range(0, x.Len()))), 0, 256))
	require.Equal(t, []int64{block * repeats, 2 * block * repeats}, testkit.Must(counts.Range(0, 2).Download(s)))
}
