package ops_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/testing/opstest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// A grid has at most 65,535 blocks in Y and Z.
func TestMoreThan65535RowsColumnsAndIndices(t *testing.T) {
	const many = 66000
	u := opstest.Setup{Size: 2, Src: opstest.Placement{Gap: 1}}
	rows := optable.Rand{Rand: rand.New(rand.NewPCG(1, 2))}.Indices(many, many)
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, c := range []opstest.Case{
			u.Case(optable.Transpose, many, 2), u.Case(optable.Transpose, 2, many), u.Case(optable.Pad, 1, many, 2, many+1),
			u.Case(optable.RotatePad, 1, many, 1, 2), u.Case(optable.Lift, 2, many, 1), u.Case(optable.Collapse, 2, many, 2),
			u.Case(optable.BitReverseInPlace, 4, many), u.Case(optable.Fill, 1, many),
			opstest.Setup{Size: 4, Src: u.Src}.Case(optable.Split, 1, many, 2),
			u.Place(optable.Case{Op: optable.Permute, Dims: []int{2, 1, many}, Axes: []int{2, 1, 0}}),
			u.Place(optable.Case{Op: optable.Select, Rows: many, Cols: 1, A: many, Indices: rows}),
			u.Place(optable.Case{Op: optable.Gather, Rows: many, Cols: 1, A: many, Indices: rows, Memory: optable.Pageable}),
		} {
			c.Check(t, dev.Stream())
		}
	})
}

// hugeBuffers is two buffers of bytes, each of more than 2^32, on a real GPU.
type hugeBuffers struct {
	t        *testing.T
	s        *driver.Stream
	dst, src *devmem.Buffer[byte]
	pattern  []byte // src is this, repeated
}

const (
	hugeBytes = 1<<32 + 1<<27
	blankByte = 0xee // what dst holds before each call
)

func newHugeBuffers(t *testing.T) hugeBuffers {
	dev := drivertest.RealGPU(t)
	if dev.Properties().TotalMemory < 3*hugeBytes {
		t.Skip("the GPU has too little memory")
	}
	s := testkit.Stream(t, dev)
	g := hugeBuffers{t, s, testkit.Alloc[byte](t, s, hugeBytes), testkit.Alloc[byte](t, s, hugeBytes), make([]byte, 1_000_003)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(g.pattern) // it cannot fail
	require.NoError(t, g.src.Range(0, len(g.pattern)).CopyFrom(s, g.pattern))
	for done := len(g.pattern); done < hugeBytes; done *= 2 {
		n := min(done, hugeBytes-done)
		require.NoError(t, devmem.Copy[byte](s, g.src.Range(done, done+n), g.src.Range(0, n)))
	}
	return g
}

// A place is where a matrix lies in one of the buffers.
type place struct{ start, rows, cols, stride int }

func dense(rows, cols int) place { return place{0, rows, cols, rows} }

func (p place) in(b *devmem.Buffer[byte]) optable.Operand {
	l := optable.Strided{Shape: optable.Shape{Elem: 1, Dims: []int{p.rows, p.cols}}, Strides: []int{1, p.stride}}
	return l.Operand(unwrap.Mem(b.Range(p.start, p.start+l.Extent())).Mem)
}

// check calls an operation that takes no parameters.
func (g hugeBuffers) check(op optable.Op, dst, src place) {
	g.checkCase(optable.Case{Op: op}, dst, src)
}

// checkCase takes the case's Rows and Cols from src, and makes the call. It compares stretches of dst's buffer with
// the table's From: at the ends of dst, round each power of two that overflows, and anywhere.
func (g hugeBuffers) checkCase(c optable.Case, dst, src place) {
	c.Rows, c.Cols = src.rows, src.cols
	name, args := fmt.Sprintf("%s from %+v to %+v", c.Op, src, dst), c.Args(dst.in(g.dst), src.in(g.src))
	args.Indices = list(c.Indices...)
	require.NoError(g.t, ops.Fill(g.s, views.NewVector(g.dst), blankByte))
	require.NoError(g.t, c.Op.Operation().Call(g.s, args), name)
	const stretch = 1 << 14
	extent := (dst.cols-1)*dst.stride + dst.rows
	middles := []int{dst.start, dst.start + extent, dst.start + (dst.cols-1)*dst.stride, 1 << 31, 1 << 32, dst.start + 1<<31}
	for r := rand.New(rand.NewPCG(1, 2)); len(middles) < 64; {
		middles = append(middles, dst.start+r.IntN(extent))
	}
	for _, middle := range middles {
		first := min(max(middle-stretch/2, 0), hugeBytes-stretch)
		want := bytes.Repeat([]byte{blankByte}, stretch)
		for k := range want {
			if at := first + k - dst.start; at >= 0 && at < extent && at%dst.stride < dst.rows {
				want[k] = g.element(&c, src, at%dst.stride, at/dst.stride)
			}
		}
		got := testkit.Must(g.dst.Range(first, first+stretch).Download(g.s))
		require.True(g.t, bytes.Equal(want, got), "%s is wrong in the %d bytes from %d on", name, stretch, first)
	}
}

func (g hugeBuffers) element(c *optable.Case, src place, i, j int) byte {
	if i, j = c.Op.Operation().From(c, i, j); i >= src.rows || j >= src.cols {
		return 0
	}
	return g.pattern[(src.start+i+j*src.stride)%len(g.pattern)]
}

func TestMoreThan32BitsOfElements(t *testing.T) {
	g := newHugeBuffers(t)
	const long = 1<<32 + 1<<20
	g.check(optable.Transpose, dense(65543, 65537), dense(65537, 65543))
	g.check(optable.Transpose, dense(long/2, 2), dense(2, long/2))
	g.check(optable.Transpose, dense(2, long/2), dense(long/2, 2))
	g.check(optable.Transpose, place{0, 1, long / 2, 2}, dense(long/2, 1))
	g.check(optable.Pad, place{1, long, 1, long}, place{2, long - 99999, 1, long})
	g.check(optable.Pad, dense(2, long/2), dense(1, long/2))
	g.check(optable.Broadcast, dense(long, 1), dense(13, 1))
	g.check(optable.Broadcast, dense(long, 1), dense(1<<31+5, 1))
	g.check(optable.BitReverse, dense(1<<32, 1), dense(1<<32, 1))
	g.checkCase(optable.Case{Op: optable.Collapse, A: 2}, dense(long/2, 1), dense(long, 1))
	g.checkCase(optable.Case{Op: optable.RotatePad, A: 64, B: 64}, dense(long, 1), dense(long, 1))
}

func TestOffsetsAndStridesPast31Bits(t *testing.T) {
	g := newHugeBuffers(t)
	const rows = 1 << 16
	for _, far := range []place{{1<<32 + 1, rows, 2, rows + 1}, {1, rows, 2, 1<<31 + 1}, {4, rows, 2, 1<<32 + 4}} {
		near := dense(rows, 2)
		g.check(optable.Copy, far, far)
		g.check(optable.Transpose, dense(2, rows), far)
		g.check(optable.Transpose, far, dense(2, rows))
		g.check(optable.BitReverse, far, far)
		g.check(optable.Broadcast, near, place{far.start, 5, 2, far.stride})
		g.check(optable.Pad, near, place{far.start, 100, 2, far.stride})
		g.checkCase(optable.Case{Op: optable.Gather, Indices: []uint32{7, 9}}, dense(2, 2), far)
	}
	g.checkCase(optable.Case{Op: optable.Collapse, A: 1<<32 + 1}, dense(2, 1), dense(hugeBytes, 1))
	g.checkCase(optable.Case{Op: optable.Select, Indices: []uint32{1<<32 - 1}}, dense(1, 1), dense(hugeBytes, 1))
}
