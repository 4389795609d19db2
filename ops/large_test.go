package ops_test

import (
	"bytes"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/opstest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// A grid has at most 65,535 blocks in Y and Z.
func TestMoreThan65535RowsColumnsAndIndices(t *testing.T) {
	const many = 66000
	u, rows := opstest.Setup{Size: 2, Src: opstest.Placing{Gap: 1}}, dice{rand.New(rand.NewPCG(1, 2))}.list(many, many)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, c := range []opstest.Case{
			u.Transpose(many, 2), u.Transpose(2, many), u.Pad(1, many, 2, many+1), u.RotatePad(1, 1, 2, many), u.Lift(2, many, 1),
			u.Collapse(2, many, 2), u.BitReverse(2, many, true), u.Fill(1, many), u.Split(1, many, 2, false), u.Permute([]int{2, 1, many}, 2, 1, 0),
			u.SelectRows(many, 1, rows, true), u.SelectRowsTransposed(many, 1, rows, false),
		} {
			c.Check(t, dev.Stream())
		}
	})
}

// A giant is two buffers of bytes, each more than 32 bits long, on a real GPU.
type giant struct {
	t        *testing.T
	s        *driver.Stream
	dst, src *devmem.Buffer[byte]
	pattern  []byte // src is this, repeated
}

const (
	giantBytes = 1<<32 + 1<<27
	giantBlank = 0xee // what dst holds before each call
)

func newGiant(t *testing.T) giant {
	dev := drivertest.RealGPU(t)
	if dev.Properties().TotalMemory < 3*giantBytes {
		t.Skip("the GPU has too little memory")
	}
	s := testkit.Stream(t, dev)
	g := giant{t, s, testkit.Alloc[byte](t, s, giantBytes), testkit.Alloc[byte](t, s, giantBytes), make([]byte, 1_000_003)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(g.pattern) // it cannot fail
	require.NoError(t, g.src.Range(0, len(g.pattern)).CopyFrom(s, g.pattern))
	for done := len(g.pattern); done < giantBytes; done *= 2 {
		n := min(done, giantBytes-done)
		require.NoError(t, devmem.Copy[byte](s, g.src.Range(done, done+n), g.src.Range(0, n)))
	}
	return g
}

// A place is where a matrix lies in one of the buffers.
type place struct{ start, rows, cols, stride int }

func dense(rows, cols int) place { return place{0, rows, cols, rows} }

func (p place) over(b *devmem.Buffer[byte]) views.Matrix[byte] {
	return testkit.Must(views.NewMatrixStride(b.Range(p.start, giantBytes), p.rows, p.cols, p.stride))
}

type giantCall func(s *driver.Stream, dst, src views.View[byte]) error

// check makes a call that sets dst[i,j] to the element of src that from names, or to zero if that is outside src.
// It compares stretches of dst's buffer: at the ends of dst, round each power of two that overflows, and anywhere.
func (g giant) check(name string, dst, src place, call giantCall, from func(i, j int) (int, int)) {
	require.NoError(g.t, ops.Fill(g.s, views.NewVector(g.dst), giantBlank))
	require.NoError(g.t, call(g.s, dst.over(g.dst), src.over(g.src)), name)
	const stretch = 1 << 14
	extent := (dst.cols-1)*dst.stride + dst.rows
	middles := []int{dst.start, dst.start + extent, dst.start + (dst.cols-1)*dst.stride, 1 << 31, 1 << 32, dst.start + 1<<31}
	for r := rand.New(rand.NewPCG(1, 2)); len(middles) < 64; {
		middles = append(middles, dst.start+r.IntN(extent))
	}
	for _, middle := range middles {
		first := min(max(middle-stretch/2, 0), giantBytes-stretch)
		want := bytes.Repeat([]byte{giantBlank}, stretch)
		for k := range want {
			if at := first + k - dst.start; at >= 0 && at < extent && at%dst.stride < dst.rows {
				want[k] = g.element(src, from, at%dst.stride, at/dst.stride)
			}
		}
		got := testkit.Must(g.dst.Range(first, first+stretch).Download(g.s))
		require.True(g.t, bytes.Equal(want, got), "%s is wrong in the %d bytes from %d on", name, stretch, first)
	}
}

func (g giant) element(src place, from func(i, j int) (int, int), i, j int) byte {
	if i, j = from(i, j); i >= src.rows || j >= src.cols {
		return 0
	}
	return g.pattern[(src.start+i+j*src.stride)%len(g.pattern)]
}

func swapped(i, j int) (int, int) { return j, i }
func same(i, j int) (int, int)    { return i, j }

func TestMoreThan32BitsOfElements(t *testing.T) {
	g := newGiant(t)
	const long = 1<<32 + 1<<20
	g.check("Transpose", dense(65543, 65537), dense(65537, 65543), ops.Transpose, swapped)
	g.check("Transpose of few rows", dense(long/2, 2), dense(2, long/2), ops.Transpose, swapped)
	g.check("Transpose of few columns", dense(2, long/2), dense(long/2, 2), ops.Transpose, swapped)
	g.check("Transpose with gaps", place{0, 1, long / 2, 2}, dense(long/2, 1), ops.Transpose, swapped)
	g.check("Pad", place{1, long, 1, long}, place{2, long - 99999, 1, long}, ops.Pad, same)
	g.check("Pad of short columns", dense(2, long/2), dense(1, long/2), ops.Pad, same)
	g.check("Broadcast", dense(long, 1), dense(13, 1), ops.Broadcast, func(i, j int) (int, int) { return i % 13, j })
	g.check("Broadcast of a long column", dense(long, 1), dense(1<<31+5, 1), ops.Broadcast, func(i, j int) (int, int) { return i % (1<<31 + 5), j })
	g.check("BitReverse", dense(1<<32, 1), dense(1<<32, 1), ops.BitReverse, func(i, j int) (int, int) { return int(bits.Reverse32(uint32(i))), j })
	g.check("Collapse", dense(long/2, 1), dense(long, 1),
		func(s *driver.Stream, dst, src views.View[byte]) error { return ops.Collapse(s, dst, src, 2) },
		func(i, j int) (int, int) { return 2 * i, j })
	g.check("RotatePad", dense(long, 1), dense(long, 1),
		func(s *driver.Stream, dst, src views.View[byte]) error { return ops.RotatePad(s, dst, src, 64) },
		func(i, j int) (int, int) { return (i + 1) % long, j })
}

func TestOffsetsAndStridesPast31Bits(t *testing.T) {
	g := newGiant(t)
	const rows = 1 << 16
	for _, far := range []place{{1<<32 + 1, rows, 2, rows + 1}, {1, rows, 2, 1<<31 + 1}, {4, rows, 2, 1<<32 + 4}} {
		near := dense(rows, 2)
		g.check("Copy", far, far, ops.Copy, same)
		g.check("Transpose from afar", dense(2, rows), far, ops.Transpose, swapped)
		g.check("Transpose to afar", far, dense(2, rows), ops.Transpose, swapped)
		g.check("BitReverse", far, far, ops.BitReverse, func(i, j int) (int, int) { return int(bits.Reverse16(uint16(i))), j })
		g.check("Broadcast", near, place{far.start, 5, 2, far.stride}, ops.Broadcast, func(i, j int) (int, int) { return i % 5, j })
		g.check("Pad", near, place{far.start, 100, 2, far.stride}, ops.Pad, same)
		g.check("SelectRowsTransposed", dense(2, 2), far,
			func(s *driver.Stream, dst, src views.View[byte]) error {
				return ops.SelectRowsTransposed(s, dst, src, list(7, 9))
			},
			func(j, k int) (int, int) { return 7 + 2*k, j })
	}
	g.check("Collapse by a huge step", dense(2, 1), dense(giantBytes, 1),
		func(s *driver.Stream, dst, src views.View[byte]) error { return ops.Collapse(s, dst, src, 1<<32+1) },
		func(i, j int) (int, int) { return i * (1<<32 + 1), j })
	g.check("SelectRows of the last index", dense(1, 1), dense(giantBytes, 1),
		func(s *driver.Stream, dst, src views.View[byte]) error {
			return ops.SelectRows(s, dst, src, list(1<<32-1))
		},
		func(_, j int) (int, int) { return 1<<32 - 1, j })
}
