package algo_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/testing/algotest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// A numberFormat is the reference for a type: it reads and writes bits with exact arithmetic.
type numberFormat struct {
	size     int
	signed   bool
	fraction int // a float's bits after the point; 0 for an integer
}

// numberFormats is in the order of conversionsFrom.
var numberFormats = []numberFormat{
	{1, true, 0}, {2, true, 0}, {4, true, 0}, {8, true, 0}, {1, false, 0}, {2, false, 0}, {4, false, 0}, {8, false, 0},
	{2, true, 10}, {2, true, 7}, {4, true, 23}, {8, true, 52},
}

func (f numberFormat) signBit() uint64  { return 1 << (8*f.size - 1) }
func (f numberFormat) mask() uint64     { return f.signBit()<<1 - 1 }
func (f numberFormat) infinity() uint64 { return f.signBit() - 1<<f.fraction }

// magnitude returns the value of a float that has no sign. For infinity it is the next power of two.
func (f numberFormat) magnitude(bits uint64) float64 {
	exponent, mantissa, bias := int(bits>>f.fraction), bits&(1<<f.fraction-1), int(f.infinity()>>f.fraction/2)
	if exponent > 0 {
		mantissa |= 1 << f.fraction
	}
	return math.Ldexp(float64(mantissa), max(exponent, 1)-bias-f.fraction)
}

// decode returns nil for a NaN.
func (f numberFormat) decode(bits uint64) *big.Float {
	negative, rest := f.signed && bits >= f.signBit(), bits&^f.signBit()
	x := new(big.Float)
	switch {
	case f.fraction == 0 && negative:
		return x.SetInt64(int64(bits | ^f.mask()))
	case f.fraction == 0:
		return x.SetUint64(bits)
	case rest > f.infinity():
		return nil
	case rest == f.infinity():
		return x.SetInf(negative)
	case negative:
		return x.SetFloat64(-f.magnitude(rest))
	}
	return x.SetFloat64(f.magnitude(rest))
}

// encode rounds x to a float, or saturates it to an integer.
func (f numberFormat) encode(x *big.Float) uint64 {
	switch {
	case x == nil && f.fraction == 0:
		return 0
	case x == nil:
		return f.signBit() - 1
	case f.fraction == 0 && f.signed:
		n, _ := x.Int64()
		return uint64(min(max(n, -int64(f.signBit()-1)-1), int64(f.signBit()-1))) & f.mask()
	case f.fraction == 0:
		n, _ := x.Uint64()
		return min(n, f.mask())
	case f.size == 8:
		nearest, _ := x.Float64()
		return math.Float64bits(nearest)
	case f.size == 4:
		nearest, _ := x.Float32()
		return uint64(math.Float32bits(nearest))
	}
	magnitude, middle := new(big.Float).Abs(x), new(big.Float)
	bits := uint64(sort.Search(int(f.infinity()), func(i int) bool {
		side := magnitude.Cmp(middle.SetFloat64((f.magnitude(uint64(i)) + f.magnitude(uint64(i+1))) / 2))
		return side < 0 || side == 0 && i%2 == 0
	}))
	if x.Signbit() {
		bits |= f.signBit()
	}
	return bits
}

func (f numberFormat) convert(bits uint64, from numberFormat) uint64 {
	switch {
	case f == from:
		return bits
	case f.fraction > 0 || from.fraction > 0:
		return f.encode(from.decode(bits))
	case from.signed && bits >= from.signBit():
		bits |= ^from.mask()
	}
	return bits & f.mask()
}

// hardNumbers returns numbers next to the ends of every range, and next to the middle between two floats of any format.
func (f numberFormat) hardNumbers(r *rand.Rand) (all []uint64) {
	add := func(x float64) {
		for _, bits := range []uint64{f.encode(big.NewFloat(x)), f.encode(big.NewFloat(-x))} {
			all = append(all, (bits-1)&f.mask(), bits, (bits+1)&f.mask())
		}
	}
	for _, x := range []float64{0, 1, 0x1p7, 0x1p8, 0x1p15, 0x1p16, 0x1p31, 0x1p32, 0x1p63, 0x1p64, math.Inf(1)} {
		add(x)
	}
	for _, float := range numberFormats[8:11] {
		below := []uint64{0, 1, 1<<float.fraction - 1, float.infinity() - 1}
		for range 12 {
			below = append(below, min(float.encode(big.NewFloat(math.Pow(2, 64*r.Float64()))), float.infinity()-1))
		}
		for _, bits := range below {
			add((float.magnitude(bits) + float.magnitude(bits+1)) / 2)
		}
	}
	for range 50 {
		all = append(all, r.Uint64()>>r.IntN(64)&f.mask())
	}
	return all
}

func (f numberFormat) bytes(numbers []uint64) (bytes []byte) {
	for i, bits := range numbers {
		bytes = binary.LittleEndian.AppendUint64(bytes, bits)[:(i+1)*f.size]
	}
	return bytes
}

// A conversion is an instance of Convert on matrices of bytes.
type conversion func(s *driver.Stream, dst, src views.Matrix[byte]) error

func convertBytes[D, S algo.Number](s *driver.Stream, dst, src views.Matrix[byte]) error {
	return algo.Convert(s, Must(views.Reinterpret[D](dst)), Must(views.Reinterpret[S](src)))
}

func conversionsFrom[S algo.Number]() []conversion {
	return []conversion{
		convertBytes[int8, S], convertBytes[int16, S], convertBytes[int32, S], convertBytes[int64, S],
		convertBytes[uint8, S], convertBytes[uint16, S], convertBytes[uint32, S], convertBytes[uint64, S],
		convertBytes[half.Float16, S], convertBytes[half.BFloat16, S], convertBytes[float32, S], convertBytes[float64, S],
	}
}

var conversions = [][]conversion{
	conversionsFrom[int8](), conversionsFrom[int16](), conversionsFrom[int32](), conversionsFrom[int64](),
	conversionsFrom[uint8](), conversionsFrom[uint16](), conversionsFrom[uint32](), conversionsFrom[uint64](),
	conversionsFrom[half.Float16](), conversionsFrom[half.BFloat16](), conversionsFrom[float32](), conversionsFrom[float64](),
}

// checkConversion fills a matrix by repeating numbers.
func checkConversion(t *testing.T, s *driver.Stream, to, from int, dstLayout, srcLayout algotest.Layout, numbers []uint64) {
	t.Run(fmt.Sprint(to, from, dstLayout, srcLayout), func(t *testing.T) {
		d, f, n := numberFormats[to], numberFormats[from], srcLayout.Rows*srcLayout.Cols
		converted := make([]uint64, len(numbers))
		for i, bits := range numbers {
			converted[i] = d.convert(bits, f)
		}
		repeated := func(f numberFormat, x []uint64) []byte { return slices.Repeat(f.bytes(x), n/len(x)+1)[:n*f.size] }
		place := func(l algotest.Layout, size int, host []byte) algotest.Placed[byte] {
			return algotest.Place(t, s, algotest.Layout{Rows: l.Rows * size, Cols: l.Cols, Gap: l.Gap * size, Offset: l.Offset * size}, host)
		}
		dst, src := place(dstLayout, d.size, nil), place(srcLayout, f.size, repeated(f, numbers))
		require.NoError(t, conversions[from][to](s, dst.Matrix, src.Matrix))
		got, want := dst.Download(t, s), repeated(d, converted)
		for at := range got {
			if i := at / d.size; got[at] != want[at] {
				t.Fatalf("element %d: %v %#x as %v is %#x, but its bytes are %x", i, f, numbers[i%len(numbers)], d, converted[i%len(numbers)], got[i*d.size:][:d.size])
			}
		}
	})
}

func TestConvertEveryPair(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := Stream(t, dev), rand.New(rand.NewPCG(16, 5))
		for from, f := range numberFormats {
			numbers := f.hardNumbers(r)
			if f.size <= 2 && dev.Kind() == driver.KindCUDA {
				numbers = make([]uint64, f.mask()+1)
				for i := range numbers {
					numbers[i] = uint64(i)
				}
			}
			for to := range numberFormats {
				layout := algotest.Layout{Rows: len(numbers), Cols: 1}
				checkConversion(t, s, to, from, layout, layout, numbers)
			}
		}
	})
}

func TestConvertLayouts(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, r := Stream(t, dev), rand.New(rand.NewPCG(16, 6))
		cases, elements := 96, 9000
		switch dev.Kind() {
		case driver.KindCPU:
			elements = 100_000
		case driver.KindCUDA:
			cases, elements = 960, 100_000
		}
		for i := range cases {
			to, from := i%4+4*r.IntN(3), i/4%4+4*r.IntN(2) // all pairs of sizes, or nearly
			numbers := make([]uint64, 61)
			for i := range numbers {
				numbers[i] = r.Uint64() & numberFormats[from].mask()
			}
			unit := []int{1, 16}[r.IntN(2)] // of the rows and the gaps
			rows := max(int(math.Pow(float64(elements), r.Float64()))/unit, 1) * unit
			dst := algotest.Layout{Rows: rows, Cols: elements / rows, Gap: r.IntN(3) / 2 * unit, Offset: r.IntN(2) * r.IntN(17)}
			src := dst
			if r.IntN(2) == 0 {
				src.Gap, src.Offset = r.IntN(3)*unit, r.IntN(2)*r.IntN(17)
			}
			checkConversion(t, s, to, from, dst, src, numbers)
		}
	})
}

func TestConvertInPlaceAndInGraph(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		const n = 5000
		s, host, want := Stream(t, dev), make([]int, n), make([]uintptr, n)
		for i := range host {
			host[i], want[i] = i-9, uintptr(max(i-9, 0))
		}
		x := Must(views.NewMatrix(Upload(t, s, host), n, 1))
		floats, words := Must(views.Reinterpret[float64](x)), Must(views.Reinterpret[uintptr](x))
		graph := Keep(t, Must(dev.Capture(func(s *driver.Stream) error {
			require.NoError(t, algo.Convert(s, floats, x))
			return algo.Convert(s, words, floats)
		})))
		require.NoError(t, graph.Launch(s))
		assert.Equal(t, want, Must(words.Download(s)))
	})
}

func TestConvertPast32Bits(t *testing.T) {
	const n, at = 1<<32 + 1<<16, 1<<32 + 4000
	s := Stream(t, drivertest.RealGPU(t))
	x := Alloc[int8](t, s, n).Slice()
	require.NoError(t, ops.Fill(s, x, 1))
	require.NoError(t, x.Range(at, at+1).CopyFrom(s, []int8{-2}))
	all := Must(views.NewMatrix(x, 1<<16, n>>16))
	require.NoError(t, algo.Convert(s, Must(views.Reinterpret[uint8](all)), all))
	// The first half of each column goes to the second.
	require.NoError(t, algo.Convert(s, Must(views.Reinterpret[half.Float16](all.Chunk(1<<15, 1<<15))), all.Chunk(0, 1<<14)))
	const place = 1<<32 + 1<<15 + 2*4000
	assert.Equal(t, []int8{0, 0x3c, 0, -0x40, 0, 0x3c}, Must(x.Range(place-2, place+4).Download(s)))

	// Rows of single elements, a few thousand of which span more than 2^32.
	const stride = 1<<21 + 1
	row, halves := Must(views.NewMatrixStride(x.Range(at%stride, n), 1, at/stride+1, stride)), Alloc[half.Float16](t, s, at/stride+1)
	require.NoError(t, algo.Convert(s, Must(views.NewMatrix(halves, 1, row.Cols())), row))
	for i, got := range Must(halves.Download(s)) {
		require.EqualValues(t, Must(x.At(s, at%stride+i*stride)), got.Float32(), i)
	}
}

func TestConvertRefusals(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		dst := algotest.Place[float32](t, s, algotest.Layout{Rows: 6, Cols: 2}, nil)
		d, src := dst.Matrix, Must(views.NewMatrix(Alloc[int16](t, s, 12), 6, 2))
		Refused(t, algo.Convert(s, d, src.Chunk(0, 5)), algo.ErrShape, "algo.Convert: dst is 6x2, but src is 5x2")
		Refused(t, algo.Convert(s, dst.Slice, src), algo.ErrShape, "dst is 12x1, but src is 6x2")
		Refused(t, algo.Convert(s, d.Chunk(0, 4), d.Chunk(2, 4)), algo.ErrOverlap, "the 4x2 dst overlaps the 4x2 src")
		Refused(t, algo.Convert(s, d, Must(views.Reinterpret[int16](d)).Chunk(0, 6)), algo.ErrOverlap, "the 6x2 dst overlaps the 6x2 src")
		Refused(t, algo.Convert(s, d.ReadOnly(), src), devmem.ErrReadOnly, "dst")
		Refused(t, algo.Convert(s, d, src.Chunk(1, 6)), devmem.ErrRange, "src")
		require.NoError(t, algo.Convert(s, d.Chunk(0, 0), src.Chunk(0, 0)))
		dst.RequireUnwritten(t, s)
	})
}
