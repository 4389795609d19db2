package ops_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/testing/opstest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// A fixture is memory from which a test cuts its views.
type fixture struct {
	s      *driver.Stream
	buffer *devmem.Buffer[uint32]
}

const fixtureSize = 4096

func newFixture(t *testing.T, dev *driver.Device) fixture {
	s := testkit.Stream(t, dev)
	return fixture{s, testkit.Upload(t, s, testkit.Ramp(0, fixtureSize))}
}

func (b fixture) matrix(start, rows, cols int) views.Matrix[uint32] {
	return testkit.Must(views.NewMatrix(b.buffer.Range(start, start+rows*cols), rows, cols))
}

// dst and src do not overlap each other.
func (b fixture) dst(rows, cols int) views.Matrix[uint32] { return b.matrix(0, rows, cols) }
func (b fixture) src(rows, cols int) views.Matrix[uint32] { return b.matrix(fixtureSize/2, rows, cols) }

func (b fixture) array(start int, dims ...int) views.Array[uint32] {
	n := 1
	for _, dim := range dims {
		n *= dim
	}
	return testkit.Must(views.NewArray(b.buffer.Range(start, start+n), views.RowMajor, dims...))
}

func (b fixture) requireUntouched(t *testing.T) {
	require.Equal(t, testkit.Ramp(0, fixtureSize), testkit.Must(b.buffer.Download(b.s)))
}

// triples returns m with every three rows as one element.
func triples(m views.Matrix[uint32]) views.Matrix[[3]uint32] {
	return testkit.Must(views.Reinterpret[[3]uint32](m))
}

func list(rows ...uint32) devmem.Span[uint32] { return devmem.HostOf(rows) }

func TestWrongShapesAreRefusedWithTheirNumbers(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		b := newFixture(t, dev)
		s, cube := b.s, b.array(2048, 2, 3, 4)
		planes := testkit.Must(views.PlanarOf(b.dst(2, 4), 2))
		pairs := testkit.Must(views.Reinterpret[[2]uint32](b.dst(4, 4)))
		for message, err := range map[string]error{
			"ops.Transpose: dst is 3x4, want 4x3 for a 3x4 src":                        ops.Transpose(s, b.dst(3, 4), b.src(3, 4)),
			"ops.Copy: dst is 3x5, want 3x4 for a 3x4 src":                             ops.Copy(s, b.dst(3, 5), b.src(3, 4)),
			"ops.Pad: dst is 2x9, which does not hold a 3x4 src":                       ops.Pad(s, b.dst(2, 9), b.src(3, 4)),
			"ops.Pad: dst is 9x0, which does not hold a 3x4 src":                       ops.Pad(s, b.dst(9, 0), b.src(3, 4)),
			"ops.TransposePad: dst is 3x4, which does not hold the 4x3 transpose":      ops.TransposePad(s, b.dst(3, 4), b.src(3, 4)),
			"ops.TransposePad: dst is 9x2, which does not hold the 4x3 transpose":      ops.TransposePad(s, b.dst(9, 2), b.src(3, 4)),
			"ops.SelectCols: dst is 8x3, want 8x2 for 2 columns of a 8x4 src":          ops.SelectCols(s, b.dst(8, 3), b.src(8, 4), list(0, 1)),
			"ops.CopyArray: dst is 4x3x2, but src is 2x3x4":                            ops.CopyArray(s, b.array(0, 4, 3, 2), cube),
			"ops.CopyArray: dst is 24, but src is 2x3x4":                               ops.CopyArray(s, b.array(0, 24), cube),
			"ops.RotatePad: a domain of 0 does not cut the 6 rows":                     ops.RotatePad(s, b.dst(8, 1), b.src(6, 1), 0),
			"ops.RotatePad: a domain of 4 does not cut the 6 rows":                     ops.RotatePad(s, b.dst(8, 1), b.src(6, 1), 4),
			"dst is 9x1, want 1 columns of 2 equal blocks of at least 3 rows":          ops.RotatePad(s, b.dst(9, 1), b.src(6, 1), 3),
			"dst is 4x1, want 1 columns of 2 equal blocks of at least 3 rows":          ops.RotatePad(s, b.dst(4, 1), b.src(6, 1), 3),
			"ops.RotatePad: dst is 4x1, want 0x1 for a 0x1 src":                        ops.RotatePad(s, b.dst(4, 1), b.src(0, 1), 3),
			"ops.Lift: height is 0, want 1 to the 8 rows of m":                         ops.Lift(s, b.dst(8, 2), 0),
			"ops.Lift: height is 9, want 1 to the 8 rows of m":                         ops.Lift(s, b.dst(8, 2), 9),
			"ops.Collapse: step is 0, want 1 or more":                                  ops.Collapse(s, b.dst(4, 2), b.src(8, 2), 0),
			"ops.Collapse: step is -2, want 1 or more":                                 ops.Collapse(s, b.dst(4, 2), b.src(8, 2), -2),
			"ops.Collapse: dst is 2x2, want 3x2 for a 8x2 src":                         ops.Collapse(s, b.dst(2, 2), b.src(8, 2), 3),
			"ops.Collapse: dst is 2x2, want 1x2 for a 8x2 src":                         ops.Collapse(s, b.dst(2, 2), b.src(8, 2), math.MaxInt),
			"ops.BitReverse: src has 6 rows, which is not a power of two":              ops.BitReverse(s, b.dst(6, 2), b.src(6, 2)),
			"ops.BitReverse: dst is 4x2, want 8x2":                                     ops.BitReverse(s, b.dst(4, 2), b.src(8, 2)),
			"ops.Broadcast: src is 0x2, which has nothing to fill a 4x2 dst with":      ops.Broadcast(s, b.dst(4, 2), b.src(0, 2)),
			"ops.SelectRows: dst is 3x2, want 2x2 for 2 rows of a 8x2 src":             ops.SelectRows(s, b.dst(3, 2), b.src(8, 2), list(0, 1)),
			"ops.SelectRowsTransposed: dst is 3x2, want 2x3 for 3 rows of a 8x2 src":   ops.SelectRowsTransposed(s, b.dst(3, 2), b.src(8, 2), list(0, 1, 2)),
			"ops.Split: dst is 2x5, want 2x6 for a 2x2 src with 3 limbs":               ops.Split(s, b.dst(2, 5), triples(b.src(6, 2))),
			"ops.Join: src is 3x6, want 2x6 for a 2x2 dst with 3 limbs":                ops.Join(s, triples(b.dst(6, 2)), b.src(3, 6)),
			"ops.Split: an element of 12 bytes is no whole number of limbs of 8 bytes": ops.Split(s, pairs, triples(b.src(6, 2))),
			"ops.SplitPlanar: dst is 2x2 in 2 planes, want 2x2 in 3 planes":            ops.SplitPlanar(s, planes, triples(b.src(6, 2))),
			"ops.JoinPlanar: src is 2x2 in 2 planes, want 2x2 in 3 planes":             ops.JoinPlanar(s, triples(b.src(6, 2)), planes),
			"ops.Permute: axes [0 2 0] name axis 0 twice":                              ops.Permute(s, b.array(0, 2, 4, 2), cube, 0, 2, 0),
			"ops.Permute: axes [0 1 3] name axis 3, but src has axes 0 to 2":           ops.Permute(s, b.array(0, 2, 3, 4), cube, 0, 1, 3),
			"ops.Permute: axes [0 1 -1] name axis -1":                                  ops.Permute(s, b.array(0, 2, 3, 4), cube, 0, 1, -1),
			"ops.Permute: axes are [1 0], but the 2x3x4 src has 3":                     ops.Permute(s, b.array(0, 3, 2), cube, 1, 0),
			"ops.Permute: dst is 4x3x2, want 4x2x3 for axes [2 0 1] of a 2x3x4 src":    ops.Permute(s, b.array(0, 4, 3, 2), cube, 2, 0, 1),
			"ops.Permute: dst is 24, want 4x2x3":                                       ops.Permute(s, b.array(0, 24), cube, 2, 0, 1),
		} {
			testkit.Refused(t, err, ops.ErrShape, message)
		}
		b.requireUntouched(t)
	})
}

// window returns the fixture's memory from that element on.
func (b fixture) window(start int) core.Window {
	return unwrap.Mem(b.buffer.Range(start, fixtureSize)).Mem
}

func TestUnusableOperandsAreRefused(t *testing.T) {
	devs := drivertest.NewGPUs(t, 2)
	b, far, freed := newFixture(t, devs[0]), newFixture(t, devs[1]), newFixture(t, devs[0])
	gone, outOfRange, closed := freed.window(0), b.window(-1), testkit.Stream(t, devs[0])
	require.NoError(t, freed.buffer.Free())
	require.NoError(t, closed.Close())
	for _, op := range optable.All() {
		t.Run(string(op.Op), func(t *testing.T) {
			c, name := opstest.New(op.Example(0)), "ops."+op.Name
			call := func(s *driver.Stream, dst, src core.Window) error {
				args := c.Args(dst, src)
				args.Indices = list(c.Spec.Indices...)
				return op.Call(s, args)
			}
			dst, src := b.window(0), b.window(fixtureSize/2)
			dstName, srcName := op.OperandNames()
			testkit.Refused(t, call(closed, dst, src), driver.ErrClosed, name+":")
			testkit.Refused(t, call(nil, dst, src), driver.ErrArgument, name+":")
			testkit.Refused(t, call(b.s, dst.ReadOnly(), src), devmem.ErrReadOnly, name+": "+dstName)
			for kind, bad := range map[error]core.Window{devmem.ErrFreed: gone, devmem.ErrRange: outOfRange, driver.ErrWrongDevice: far.window(0)} {
				testkit.Refused(t, call(b.s, bad, src), kind, name+": "+dstName)
				if op.Src.HasMemory() {
					testkit.Refused(t, call(b.s, dst, bad), kind, name+": "+srcName)
				}
			}
			if op.IsTransfer() {
				testkit.Refused(t, call(b.s, dst, b.window(1)), ops.ErrOverlap, name, "overlaps host")
			} else if op.Src.HasMemory() {
				testkit.Refused(t, call(b.s, dst, b.window(1)), ops.ErrOverlap, name, "starts +4 bytes from it")
			}
		})
	}
	s, dst, src := b.s, b.dst(6, 6), b.src(6, 6)
	testkit.Refused(t, ops.Transpose[uint32](s, nil, src), driver.ErrArgument, "dst", "nil")
	testkit.Refused(t, ops.SelectRows(s, dst, src, nil), driver.ErrArgument, "rows", "nil")
	testkit.Refused(t, ops.SelectRows(s, dst, src, far.buffer.Range(0, 6)), driver.ErrWrongDevice, "rows")
	testkit.Refused(t, ops.SelectRows(s, dst, src, b.buffer.Range(35, 41)), ops.ErrOverlap, "6 row indices")
	b.requireUntouched(t)
}

func TestTheOverlapTestIsExact(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		b := newFixture(t, dev)
		m, cube := b.dst(8, 4), b.array(0, 2, 4, 4)
		assert.ErrorIs(t, ops.Transpose(b.s, m.Chunk(0, 4), m.Chunk(3, 4)), ops.ErrOverlap)
		assert.ErrorIs(t, ops.Copy(b.s, m, m), ops.ErrOverlap)
		assert.ErrorIs(t, ops.Pad(b.s, m, b.dst(4, 4)), ops.ErrOverlap, "the same start, but another stride")
		assert.ErrorIs(t, ops.Pad(b.s, m, m.Chunk(1, 4)), ops.ErrOverlap, "the same stride, but another start")
		assert.ErrorIs(t, ops.TransposePad(b.s, m, m.Range(0, 2, 0, 2)), ops.ErrOverlap)
		assert.ErrorIs(t, ops.CopyArray(b.s, cube.Range(1, 0, 2), cube.Range(1, 1, 3)), ops.ErrOverlap)
		assert.NoError(t, ops.Pad(b.s, m, m), "a corner that leaves no room for zeros")
		assert.ErrorIs(t, ops.BitReverse(b.s, m.Chunk(0, 4), b.dst(4, 4)), ops.ErrOverlap, "the same start, but another stride")
		assert.ErrorIs(t, ops.Permute(b.s, cube.Range(2, 0, 2), cube.Range(2, 1, 3), 2, 1, 0), ops.ErrOverlap)
		b.requireUntouched(t)

		require.NoError(t, ops.Permute(b.s, cube.Range(2, 0, 2), cube.Range(2, 2, 4), 2, 1, 0))
		assert.Equal(t, []uint32{2, 18, 2, 3, 6, 22, 6, 7}, testkit.Must(b.buffer.Range(0, 8).Download(b.s)))
		m = b.src(8, 4)
		require.NoError(t, ops.Transpose(b.s, m.Chunk(0, 4), m.Chunk(4, 4)))
		assert.Equal(t, []uint32{2052, 2060, 2068, 2076, 2052}, testkit.Must(b.buffer.Range(2048, 2053).Download(b.s)))
	})
}

func TestEmptyViewsMeanNoWork(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		b := newFixture(t, dev)
		s := b.s
		var none views.Matrix[uint32]
		sizeless := testkit.Must(views.NewMatrix(testkit.Alloc[struct{}](t, s, 8), 2, 4))
		for i, err := range []error{
			ops.Transpose(s, none, none), ops.Transpose(s, b.dst(0, 3), b.src(3, 0)), ops.Copy(s, b.dst(0, 3), b.src(0, 3)),
			ops.Pad(s, b.dst(0, 3), none), ops.RotatePad(s, b.dst(0, 2), b.src(0, 2), 4), ops.RotatePad(s, b.dst(8, 0), b.src(4, 0), 2),
			ops.Lift(s, none, 4), ops.Lift(s, b.dst(4, 0), 2), ops.Lift(s, b.dst(4, 2), 4), ops.Collapse(s, none, none, 2),
			ops.BitReverse(s, none, none), ops.Fill(s, none, 1), ops.Fill(s, views.Vector[uint32]{}, 1),
			ops.Broadcast(s, b.dst(0, 3), b.src(2, 2)), ops.Broadcast(s, none, none),
			ops.SelectRows(s, b.dst(0, 2), b.src(4, 2), list()), ops.SelectRowsTransposed(s, b.dst(0, 2), b.src(4, 0), b.buffer.Range(0, 2)),
			ops.Split(s, none, views.Matrix[[3]uint32]{}), ops.JoinPlanar(s, views.Matrix[[3]uint32]{}, views.Planar[uint32]{}),
			ops.Permute(s, b.array(0, 3, 0), b.array(0, 0, 3), 1, 0), ops.Permute(s, views.Array[uint32]{}, views.Array[uint32]{}, 0),
			ops.TransposePad(s, none, none), ops.TransposePad(s, b.dst(0, 3), b.src(3, 0)), ops.SelectCols(s, b.dst(4, 0), b.src(4, 2), list()),
			ops.CopyArray(s, b.array(0, 3, 0), b.array(0, 3, 0)), ops.FillArray(s, b.array(0, 2, 0, 2), 1), ops.FillArray(s, views.Array[uint32]{}, 1),
			ops.Fill(s, sizeless, struct{}{}), ops.Lift(s, sizeless, 1), ops.BitReverse(s, sizeless, sizeless),
		} {
			assert.NoError(t, err, "call %d", i)
		}
		b.requireUntouched(t)

		require.NoError(t, ops.Pad(s, b.dst(2, 2), none))
		assert.Equal(t, []uint32{0, 0, 0, 0, 4}, testkit.Must(b.buffer.Range(0, 5).Download(s)))
	})
}
