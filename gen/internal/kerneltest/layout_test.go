package kerneltest

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/testing/testkit"
)

func TestGoHasTheDevicesLayout(t *testing.T) {
	var (
		p Padded
		d Derived
		m Mixed
	)
	var want []uint64
	for _, fact := range []uintptr{
		unsafe.Sizeof(p), unsafe.Offsetof(p.Weight), unsafe.Offsetof(p.Count),
		unsafe.Sizeof(Word{}), unsafe.Sizeof(Line{}), unsafe.Sizeof(ColorRed), unsafe.Sizeof(ModeAdd),
		unsafe.Sizeof(d), unsafe.Offsetof(d.Live), unsafe.Offsetof(d.Mode),
		unsafe.Sizeof(m), unsafe.Offsetof(m.Narrow), unsafe.Offsetof(m.Padded), unsafe.Offsetof(m.Gap), unsafe.Offsetof(m.Wide),
		unsafe.Offsetof(m.Color), unsafe.Offsetof(m.Flags), unsafe.Offsetof(m.Word), unsafe.Offsetof(m.MixedUnion),
		unsafe.Offsetof(m.Grid), unsafe.Offsetof(m.Pixel), unsafe.Offsetof(m.Pixel) + unsafe.Offsetof(m.Pixel.Brain), unsafe.Offsetof(m.Line),
		unsafe.Offsetof(m.Derived), unsafe.Offsetof(m.Ends), unsafe.Offsetof(m.Huge), unsafe.Offsetof(m.Settings),
	} {
		want = append(want, uint64(fact))
	}
	onEach(t, func(t *testing.T, s *driver.Stream) {
		out := testkit.Alloc[uint64](t, s, len(want))
		require.NoError(t, Measure(s, threads(1), out))
		assertHolds(t, s, out, want...)
	})
}

func TestStructArrivesByValueAndInMemory(t *testing.T) {
	const halfOfTwo, bfloatOfThree = 0x4000, 0x4040
	m := Mixed{
		Flag: true, Narrow: halfOfTwo, Padded: [2]Padded{1: {Weight: 3.5, Count: -4}}, Gap: 5, Wide: [4]float32{3: 6.25},
		Color: ColorNone, Flags: FlagsFlagTop, Grid: [2][3]int16{1: {2: 9}},
		Pixel: MixedPixel{Rgb: [3]uint8{2: 10}, Brain: bfloatOfThree}, Line: Line{First: 11},
		Derived: Derived{ID: 1 << 40, Mode: ModeSubtract}, Ends: TuplePoint2{Items: [2]Point{1: {Y: 12}}},
		Huge: [2]uint64{1: 13}, Settings: Settings{Scale: 14},
	}
	m.Word.SetBits(7 << 16)
	m.SetLarge(8.5)
	require.EqualValues(t, 7, m.Word.High())
	want := []float64{1, 2, 3.5, -4, 5, 6.25, -1, 1 << 31, 7, 8.5, 9, 10, 3, 11, 1 << 40, 200, 12, 13, 14}

	onEach(t, func(t *testing.T, s *driver.Stream) {
		out := testkit.Alloc[float64](t, s, 2*len(want))
		require.NoError(t, SpellOut(s, threads(1), out, m, upload(t, s, Mixed{}, m)))
		assertHolds(t, s, out.Range(0, len(want)), want...)
		assertHolds(t, s, out.Range(len(want), out.Len()), want...)
	})
}

func TestOverAlignedStructAfterAWord(t *testing.T) {
	onEach(t, func(t *testing.T, s *driver.Stream) {
		out := testkit.Alloc[float32](t, s, 7)
		require.NoError(t, AfterWord(s, threads(1), 1, [4]float32{2, 3, 4, 5}, 6, Line{First: 7}, out))
		assertHolds(t, s, out, 1, 2, 3, 4, 5, 6, 7)
	})
}
