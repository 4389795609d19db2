package verify

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
)

func bytesOf(p Pattern, n int) []byte {
	b := make([]byte, n)
	p.Read(b, 0)
	return b
}

func upload(t *testing.T, s *driver.Stream, host []byte) devmem.Slice[byte] {
	mem, err := devmem.Upload(s, host)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, mem.Free()) })
	return mem.Slice()
}

func TestPatternsLookRandom(t *testing.T) {
	source, poison := bytesOf(Source, 1<<16), bytesOf(Poison, 1<<16)
	for _, other := range [][]byte{poison, source[1:], source[8:], source[1<<12:], make([]byte, 1<<16)} {
		same := 0
		for i, b := range other {
			if b == source[i] {
				same++
			}
		}
		assert.InEpsilon(t, len(other)/256, same, 0.3)
	}
	part := make([]byte, 21)
	Source.Read(part, 13)
	assert.Equal(t, source[13:34], part)
}

func TestFill(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		mem := upload(t, s, make([]byte, 4008))
		require.NoError(t, Poison.Fill(s, mem.Range(0, 4000)))
		got, err := mem.Download(s)
		require.NoError(t, err)
		assert.Equal(t, append(bytesOf(Poison, 4000), make([]byte, 8)...), got)
	})
}

// Each result has 3 columns of 3-byte elements with a gap of 2 elements, and comes from a dense source of 8 rows.
const size, cols, gap, srcRows, srcStart, dstStart = 3, 3, 2, 8, 6, Guard + 9

// result returns the map, and the memory of a result whose rows are those of the source, with -1 for zeros.
func result(axis Axis, rows []int) (*Map, []byte) {
	stride := len(rows) + gap
	src, dst := bytesOf(Source, 1000), bytesOf(Poison, dstStart+cols*stride*size+Guard)
	for j := range cols {
		for i, row := range rows {
			to := dst[dstStart+(j*stride+i)*size:][:size]
			if clear(to); row >= 0 {
				copy(to, src[srcStart+(j*srcRows+row)*size:])
			}
		}
	}
	axis.Len, axis.Dst = len(rows), 1
	return &Map{
		Elem: size, Dst: dstStart, Src: srcStart, From: Source, Indices: []uint32{5, 0, 5},
		Axes: []Axis{axis, {Len: cols, Dst: stride, Src: srcRows}},
	}, dst
}

func TestCheckAcceptsRightResults(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, tc := range []struct {
			axis Axis
			rows []int
		}{
			{Axis{Src: 3}, []int{0, 3, 6}},
			{Axis{Src: 1, Period: 2}, []int{0, 1, 0, 1, 0}},
			{Axis{Src: 1, Block: 5, Kept: 4, Shift: 1, Period: 8}, []int{1, 2, 3, 4, -1, 5, 6, 7, 0, -1}},
			{Axis{Src: 1, Reversed: 3}, []int{0, 4, 2, 6, 1, 5, 3, 7}},
			{Axis{Src: 1, Indexed: 1}, []int{5, 0, 5}},
		} {
			m, dst := result(tc.axis, tc.rows)
			assert.NoError(t, m.Check(dev.Stream(), upload(t, dev.Stream(), dst)), "%+v", tc.axis)
		}
	})
}

func TestCheckFindsOneWrongBit(t *testing.T) {
	m, right := result(Axis{Src: 1, Block: 4, Kept: 3}, []int{0, 1, 2, -1})
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		for at, want := range map[int]string{
			0:    "element [0 0] is",
			3:    "element [3 0] is 000010, want 000000",
			15:   "element [3 2] is",
			4:    "offset 4, which is outside the result",
			-341: "offset -341, which is outside the result",
			356:  "offset 356, which is outside the result",
		} {
			dst := slices.Clone(right)
			dst[dstStart+at*size+2] ^= 0x10
			err := m.Check(s, upload(t, s, dst))
			assert.ErrorIs(t, err, ErrWrong)
			assert.ErrorContains(t, err, want)
		}
		assert.ErrorIs(t, m.Check(s, upload(t, s, right[:Guard])), devmem.ErrRange)
	})
}
