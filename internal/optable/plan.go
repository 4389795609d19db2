package optable

import (
	"fmt"
	"strings"

	"github.com/purecuda/purecuda/internal/optable/verify"
)

// A Plan is the memory that a benchmark's case works on, and what must come of it.
type Plan struct {
	Src, Dst Layout // Src is empty if it has no memory of its own
	// SrcView and DstView are the operands, which start at Src.Start and Dst.Start. In place, both start at the latter.
	SrcView, DstView Strided
	// Floor is the fewest bytes that the operation reads plus writes.
	Floor int
	// Result lacks its Indices, which are the caller's to draw.
	Result verify.Map
}

// A planner is what an operation's plan function works on. It starts with the operands laid out,
// and one pass over each as the floor.
type planner struct {
	Case
	src, dst Layout
	floor    int
	axes     []verify.Axis
}

// Plan checks a benchmark's case and works out its plan. Its arrays are row-major.
func (c Case) Plan() (Plan, error) {
	op := c.Op.Operation()
	if err := c.check(op); err != nil {
		return Plan{}, err
	}
	dst, src := c.Shapes()
	p := planner{Case: c}
	var dstFits, srcFits bool
	p.dst, dstFits = newLayout(dst, op.Dst, c.Dst)
	switch op.Src {
	case None:
		p.src, srcFits = Layout{Elem: c.Elem}, true
	case InPlace:
		p.src, srcFits = newLayout(src, op.Dst, c.Dst)
	default:
		p.src, srcFits = newLayout(src, op.Src, c.Src)
	}
	if !dstFits || !srcFits {
		return Plan{}, fmt.Errorf("a matrix of this case has more than the limit of %d bytes", MaxBytes)
	}
	p.floor = p.src.Touched() + p.dst.Touched()
	op.plan(&p)

	plan := Plan{
		Src: p.src, Dst: p.dst, SrcView: p.src.strided(src, op.Src), DstView: p.dst.strided(dst, op.Dst), Floor: p.floor,
		Result: verify.Map{Elem: min(p.src.Elem, p.dst.Elem), Dst: p.dst.Start, Src: p.src.Start, Axes: p.axes, From: verify.Source},
	}
	if op.Src == InPlace {
		plan.Src, plan.Result.From = Layout{}, verify.Poison
	}
	return plan, nil
}

func (c Case) check(op *Operation) error {
	if op == nil || op.plan == nil {
		var names []string
		for _, op := range Benchmarked() {
			names = append(names, string(op.Op))
		}
		return fmt.Errorf("op %q is not one of %s", c.Op, strings.Join(names, ", "))
	}
	if err := c.checkNumbers(op); err != nil || op.check == nil {
		return err
	}
	return op.check(&c)
}

// mapMatrix says where the result's rows and columns come from. It fills in their lengths and their strides in the result.
func (p *planner) mapMatrix(rows, cols verify.Axis) {
	rows.Len, rows.Dst = p.dst.Rows, 1
	cols.Len, cols.Dst = p.dst.Cols, p.dst.Stride
	p.axes = []verify.Axis{rows, cols}
}

// mapRows is mapMatrix for an operation that treats each column by itself.
func (p *planner) mapRows(rows verify.Axis) { p.mapMatrix(rows, verify.Axis{Src: p.src.Stride}) }

// sparseFloor sets the floor of an operation that reads only the elements that it writes, from rows a multiple of step apart.
func (p *planner) sparseFloor(step int) {
	p.floor = p.dst.Touched() + p.src.sampled(p.dst.Rows*p.dst.Cols, step)
}
