// Package cases defines the benchmark's cases: their file, their scaling, random ones, and the floor and the right result of each.
package cases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/verify"
	"github.com/purecuda/purecuda/internal/base/elem"
)

// The limits of a case.
const (
	MaxElem  = 64      // bytes in an element
	MaxBytes = 1 << 44 // bytes in a matrix, with its gaps
)

// A Case is one operation on one shape. The source is Rows by Cols elements of Elem bytes; what A and B mean depends on Op.
type Case struct {
	Name       string
	Op         Op
	Elem       int
	Rows, Cols int
	A, B       int
	Src, Dst   Placement
	Dims, Axes []int // of a permutation, whose arrays are row-major
}

// A Placement moves a matrix off the dense and aligned. Both numbers count elements.
type Placement struct {
	Offset int // from an aligned address to the first element
	Gap    int // from the end of one column to the start of the next
}

// A Plan is what a case works on, and what must come of it.
type Plan struct {
	Src, Dst Layout // Src is empty for an operation without one
	// Floor is the fewest bytes that the operation reads plus writes.
	Floor int
	// Result lacks its Picks, which are the caller's to draw.
	Result verify.Map
}

// Plan checks the case and works out its plan.
func (c Case) Plan() (Plan, error) {
	op, ok := operations[c.Op]
	if !ok {
		return Plan{}, fmt.Errorf("op %q is not one of %s", c.Op, strings.Join(Ops(), ", "))
	}
	if err := c.checkNumbers(op); err != nil {
		return Plan{}, err
	}
	p := planner{Case: c}
	op.plan(&p)
	return p.finish()
}

// Ops returns the names of the operations, sorted.
func Ops() []string {
	var names []string
	for op := range operations {
		names = append(names, string(op))
	}
	slices.Sort(names)
	return names
}

func (c Case) checkNumbers(op operation) error {
	if c.Elem < 1 || c.Elem > MaxElem {
		return fmt.Errorf("elem is %d, want 1 to %d bytes", c.Elem, MaxElem)
	}
	matrix := c.Op != Permute
	if matrix && len(c.Dims)+len(c.Axes) > 0 {
		return fmt.Errorf("%s takes no dims or axes", c.Op)
	}
	rows, cols := parameter{}, parameter{}
	if matrix {
		rows, cols = needs("the number of rows"), needs("the number of columns")
	}
	return cmp.Or(
		rows.check(c.Op, "rows", c.Rows), cols.check(c.Op, "cols", c.Cols),
		op.a.check(c.Op, "a", c.A), op.b.check(c.Op, "b", c.B),
		op.src.check(c.Op, "src", c.Src), op.dst.check(c.Op, "dst", c.Dst),
	)
}

// A parameter is what an operation makes of one number. With no meaning, the number must be left out.
type parameter struct {
	meaning  string
	optional bool
}

func needs(meaning string) parameter { return parameter{meaning: meaning} }
func may(meaning string) parameter   { return parameter{meaning, true} }

func (p parameter) check(op Op, column string, n int) error {
	switch {
	case n < 0 || n > MaxBytes:
		return fmt.Errorf("%s is %d, want 0 to %d", column, n, MaxBytes)
	case n != 0 && p.meaning == "":
		return fmt.Errorf("%s is %d, but %s takes none", column, n, op)
	case n == 0 && p.meaning != "" && !p.optional:
		return fmt.Errorf("%s is missing or 0, but %s needs it as %s", column, op, p.meaning)
	}
	return nil
}

// A freedom says what placements one side of an operation can have.
type freedom int

const (
	anywhere freedom = iota
	dense
	absent
)

func (f freedom) check(op Op, side string, at Placement) error {
	var offset, gap parameter
	if f != absent {
		offset = may("an offset")
	}
	if f == anywhere {
		gap = may("a gap")
	}
	return cmp.Or(offset.check(op, side+"offset", at.Offset), gap.check(op, side+"gap", at.Gap))
}

// product multiplies sizes. A result past MaxBytes stays just past it.
func product(sizes ...int) int {
	total := 1
	for _, size := range sizes {
		var ok bool
		if total, ok = elem.Mul(total, size); !ok || total > MaxBytes {
			return MaxBytes + 1
		}
	}
	return total
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
