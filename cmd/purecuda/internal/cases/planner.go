package cases

import (
	"fmt"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/verify"
)

// A planner gathers a case's plan. The first error sticks, and from then on the numbers mean nothing.
type planner struct {
	Case
	src, dst Layout
	floor    int
	axes     []verify.Axis
	inPlace  bool
	err      error
}

func (p *planner) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *planner) layout(at Placement, size, rows, cols int) Layout {
	if product(size, rows+at.Gap, cols)+product(size, at.Offset) > MaxBytes {
		p.fail("a matrix of this case has more than the limit of %d bytes", MaxBytes)
		return Layout{Elem: 1, Rows: 1, Cols: 1, Stride: 1}
	}
	return Layout{Elem: size, Rows: rows, Cols: cols, Stride: rows + at.Gap, Start: verify.Guard + at.Offset*size}
}

// into lays out the case's source and a result of that shape, and counts one pass over each as the floor.
func (p *planner) into(rows, cols int) {
	p.between(p.layout(p.Src, p.Elem, p.Rows, p.Cols), p.layout(p.Dst, p.Elem, rows, cols))
}

func (p *planner) between(src, dst Layout) {
	p.src, p.dst, p.floor = src, dst, src.touched()+dst.touched()
}

// within lays out the one matrix of an operation that works in place.
func (p *planner) within() {
	m := p.layout(p.Dst, p.Elem, p.Rows, p.Cols)
	p.between(m, m)
	p.inPlace = true
}

// matrix says where the result's rows and columns come from. It fills in their lengths and their strides in the result.
func (p *planner) matrix(rows, cols verify.Axis) {
	rows.Len, rows.Dst = p.dst.Rows, 1
	cols.Len, cols.Dst = p.dst.Cols, p.dst.Stride
	p.axes = []verify.Axis{rows, cols}
}

// byColumn is matrix for an operation that treats each column by itself.
func (p *planner) byColumn(rows verify.Axis) { p.matrix(rows, verify.Axis{Src: p.src.Stride}) }

func (p *planner) finish() (Plan, error) {
	if p.err != nil {
		return Plan{}, p.err
	}
	plan := Plan{Src: p.src, Dst: p.dst, Floor: p.floor, Result: verify.Map{
		Elem: min(p.src.Elem, p.dst.Elem), Dst: p.dst.Start, Src: p.src.Start, Axes: p.axes, From: verify.Source,
	}}
	if p.inPlace {
		plan.Src, plan.Result.From = Layout{}, verify.Poison
	}
	return plan, nil
}
