package launchbench

import (
	"testing"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// operands are square matrices, in the forms that the operations take.
type operands struct {
	s                  *driver.Stream
	dst, src, half     views.Matrix[float32]    // half is the upper half of src
	pairs              views.Matrix[[2]float32] // over half of dst
	dstArray, srcArray views.Array[float32]
	rows               devmem.Span[uint32]
}

func newOperands(b *testing.B, l *lane) *operands {
	b.Helper()
	o := &operands{
		s:        l.s,
		dst:      testkit.Must(views.NewMatrix(l.y, side, side)),
		src:      testkit.Must(views.NewMatrix(l.x, side, side)),
		dstArray: testkit.Must(views.NewArray(l.y, views.RowMajor, 4, side, side/4)),
		srcArray: testkit.Must(views.NewArray(l.x, views.RowMajor, side/4, 4, side)),
		rows:     testkit.Upload(b, l.s, testkit.Ramp(0, side)),
	}
	o.half = o.src.Chunk(0, side/2)
	o.pairs = testkit.Must(views.Reinterpret[[2]float32](o.dst)).Range(0, side/2, 0, side/2)
	return o
}

var operations = []struct {
	name string
	call func(o *operands) error
}{
	{"Transpose", func(o *operands) error { return ops.Transpose(o.s, o.dst, o.src) }},
	{"Pad", func(o *operands) error { return ops.Pad(o.s, o.dst, o.half) }},
	{"RotatePad", func(o *operands) error { return ops.RotatePad(o.s, o.dst, o.half, 4) }},
	{"Lift", func(o *operands) error { return ops.Lift(o.s, o.dst, 4) }},
	{"Collapse", func(o *operands) error { return ops.Collapse(o.s, o.half, o.dst, 2) }},
	{"SelectRows", func(o *operands) error { return ops.SelectRows(o.s, o.dst, o.src, o.rows) }},
	{"SelectRowsTransposed", func(o *operands) error { return ops.SelectRowsTransposed(o.s, o.dst, o.src, o.rows) }},
	{"Split", func(o *operands) error { return ops.Split(o.s, o.half, o.pairs) }},
	{"Join", func(o *operands) error { return ops.Join(o.s, o.pairs, o.half) }},
	{"BitReverse", func(o *operands) error { return ops.BitReverse(o.s, o.dst, o.src) }},
	{"Fill", func(o *operands) error { return ops.Fill(o.s, o.dst, 1.5) }},
	{"Copy", func(o *operands) error { return ops.Copy(o.s, o.dst, o.src) }},
	{"Broadcast", func(o *operands) error { return ops.Broadcast(o.s, o.dst, o.half) }},
	{"Permute", func(o *operands) error { return ops.Permute(o.s, o.dstArray, o.srcArray, 1, 2, 0) }},
	{"TransposeInPlace", func(o *operands) error {
		_, err := ops.TransposeInPlace(o.s, o.dst)
		return err
	}},
}

// BenchmarkSmallOperation times each operation on a 32x32 matrix against a bare launch: in C, and by a generated launcher.
func BenchmarkSmallOperation(b *testing.B) {
	c := newContest(b, 1)
	c.bare = generated
	o := newOperands(b, c.lanes[0])
	for _, op := range operations {
		b.Run(op.name, func(b *testing.B) { c.run(b, func(*lane) error { return op.call(o) }) })
	}
}
