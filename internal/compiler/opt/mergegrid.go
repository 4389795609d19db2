package opt

// This is the part of "merge" for indices of the form row*width + column, with
// 32-bit parts, as a filter over an image has dozens of. If no part is negative,
// none of them exceeds the greatest row times the width plus the greatest column,
// so one test stands for all. It can fail though they all hold, and the thread then goes on.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// minGrid is the fewest checks that such a test is cheaper than.
const minGrid = 4

// A grid is the checks of row*width + column against one length, for one width.
type grid struct {
	width, length *ir.Value
	rows, columns []*ir.Value
	checks        []*ir.Value
}

// gridIndex matches a check of the product of x and y, plus a column.
func gridIndex(check *ir.Value) (x, y, column, length *ir.Value) {
	cond := check.Args[0]
	if cond.Op == ir.OpOr { // from "predicate"
		cond = cond.Args[0]
	}
	if cond.Op == ir.OpLtU && cond.Args[0].Op == ir.OpAdd {
		for i, product := range cond.Args[0].Args {
			rest := cond.Args[0].Args[1-i]
			if (product.Op == ir.OpMulWideS || product.Op == ir.OpMulWideU) && (rest.Op == ir.OpSignExt || rest.Op == ir.OpZeroExt) && rest.Args[0].Type == ir.I32 {
				return product.Args[0], product.Args[1], rest.Args[0], cond.Args[1]
			}
		}
	}
	return nil, nil, nil, nil
}

// findGrids returns the large grids among checks. Either factor may be the width.
func findGrids(checks []*ir.Value) []*grid {
	var grids []*grid
	for _, v := range checks {
		x, y, column, length := gridIndex(v)
		for side := 0; x != nil && side < 2; side, x, y = side+1, y, x {
			i := slices.IndexFunc(grids, func(g *grid) bool { return g.width == y && g.length == length })
			if i < 0 {
				i, grids = len(grids), append(grids, &grid{width: y, length: length})
			}
			g := grids[i]
			g.rows, g.columns, g.checks = append(g.rows, x), append(g.columns, column), append(g.checks, v)
		}
	}
	slices.SortStableFunc(grids, func(a, b *grid) int { return len(b.checks) - len(a.checks) })
	var taken []*ir.Value
	return slices.DeleteFunc(grids, func(g *grid) bool {
		if len(g.checks) < minGrid || slices.Contains(taken, g.checks[0]) {
			return true
		}
		taken = append(taken, g.checks...)
		return false
	})
}

// test returns a condition that implies all of g's checks.
func (g *grid) test(b *ir.Builder) *ir.Value {
	greatest := func(values []*ir.Value) *ir.Value {
		top := values[0]
		for i, v := range values {
			if slices.Index(values, v) == i && i > 0 {
				top = b.Op(ir.OpMaxU, top, v)
			}
		}
		return top
	}
	row, column := greatest(g.rows), greatest(g.columns)
	signs := b.Op(ir.OpOr, b.Op(ir.OpOr, row, column), g.width)
	last := b.Op(ir.OpAdd, b.Op(ir.OpMulWideU, row, g.width), b.Resize(column, ir.I64, false))
	return all(b, b.Op(ir.OpLeS, b.Const(ir.I32, 0), signs), b.Op(ir.OpLtU, last, g.length))
}
