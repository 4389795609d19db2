package ops

import (
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/views"
)

// matrixOf opens a view. For nil, the result carries an error.
func matrixOf[T any](v views.View[T]) (m core.Matrix) {
	openInto(&m, v)
	return m
}

// openInto is matrixOf with fewer copies, which are much of the cost of a small call.
func openInto[T any](m *core.Matrix, v views.View[T]) {
	if matrix, ok := v.(views.Matrix[T]); ok {
		*m = *core.Peek(&matrix)
	} else {
		*m = core.Open(views.MatrixOf(v))
	}
	if m.Elem == 0 {
		m.Elem = elem.Size[T]() // the zero Matrix does not know it
	}
}

func writes(dst core.Window) core.Use { return core.Use{Name: "dst", Mem: dst, Access: core.Write} }
func reads(src core.Window) core.Use  { return core.Use{Name: "src", Mem: src, Access: core.Read} }

// A pair is the two matrices of an operation.
type pair struct{ dst, src core.Matrix }

// openPair fills in p, and returns it.
func openPair[T any](p *pair, dst, src views.View[T]) *pair {
	openInto(&p.dst, dst)
	openInto(&p.src, src)
	return p
}

// setUse is for the uses of core.Begin, with one copy of the window.
func setUse(u *core.Use, name string, mem *core.Window, access core.Access) {
	u.Name, u.Mem, u.Access = name, *mem, access
}

// begin holds the stream, dst and src until End: see core.Begin. It comes before the check of
// the shapes, since a view that carries an error has none.
func begin(s *core.Stream, dst, src *core.Window) (*core.Stream, error) {
	var uses [2]core.Use
	setUse(&uses[0], "dst", dst, core.Write)
	setUse(&uses[1], "src", src, core.Read)
	return core.Begin(s, uses[:]...)
}

func (p *pair) begin(s *core.Stream) (*core.Stream, error) { return begin(s, &p.dst.Mem, &p.src.Mem) }

// checkDstShape refuses a dst of any other shape.
func (p *pair) checkDstShape(rows, cols int) error {
	if p.dst.Rows == rows && p.dst.Cols == cols {
		return nil
	}
	return badShape("dst is %s, want %s for a %s src", shapeOf(p.dst), core.Shape(rows, cols), shapeOf(p.src))
}

// checkOverlap refuses a dst that shares an element with src.
func (p *pair) checkOverlap() error {
	if !p.dst.Overlaps(&p.src) {
		return nil
	}
	return errOverlap(shapeOf(p.dst), shapeOf(p.src), p.dst.Mem, p.src.Mem)
}

func errOverlap(dstShape, srcShape string, dst, src core.Window) error {
	return errs.New(ErrOverlap, "the %s dst overlaps the %s src, which starts %+d bytes from it", dstShape, srcShape, int64(src.Addr()-dst.Addr()))
}

// cpuMatrices returns the pair for Go code, given the bytes of dst and src.
func (p *pair) cpuMatrices(mem [][]byte) (dst, src cpu.Matrix) {
	return cpuMatrix(p.dst, mem[0]), cpuMatrix(p.src, mem[1])
}

func cpuMatrix(m core.Matrix, data []byte) cpu.Matrix {
	return cpu.Matrix{Data: data, Elem: m.Elem, Rows: m.Rows, Cols: m.Cols, Stride: m.Stride}
}

func shapeOf(m core.Matrix) string { return core.Shape(m.Rows, m.Cols) }
