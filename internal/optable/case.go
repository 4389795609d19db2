package optable

import (
	"cmp"
	"fmt"

	"github.com/purecuda/purecuda/internal/base/elem"
)

// The limits of a benchmark's case.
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
	Dims, Axes []int // of an operation on arrays, in the place of Rows and Cols

	// Only tests set these: a cases file has no column for them.
	Indices []uint32 // the A indices
	Memory  Memory   // where the indices are, or the host's side of a transfer
}

// A Placement gives a matrix a misaligned start, or gaps. Both numbers count elements.
type Placement struct {
	Offset int // from an aligned address to the first element
	Gap    int // from the end of one column to the start of the next
}

// Memory says where a span is.
type Memory int

// The kinds of memory.
const (
	Device Memory = iota
	Pinned
	Pageable
)

func (m Memory) String() string { return [...]string{"device", "pinned", "pageable"}[m] }

// A Shape is the size of an operand.
type Shape struct {
	Elem int // bytes
	Dims []int
}

// Shapes returns the shapes of the case's operands.
func (c Case) Shapes() (dst, src Shape) {
	if shapes := c.Op.Operation().shapes; shapes != nil {
		return shapes(&c)
	}
	return c.withDst(c.Rows, c.Cols)
}

func (c *Case) matrix(rows, cols int) Shape { return Shape{c.Elem, []int{rows, cols}} }

// withDst returns the shapes of a case with a rows by cols dst.
func (c *Case) withDst(rows, cols int) (dst, src Shape) {
	return c.matrix(rows, cols), c.matrix(c.Rows, c.Cols)
}

// checkNumbers refuses numbers that are out of range, missing, or of no use to the operation.
func (c Case) checkNumbers(op *Operation) error {
	if c.Elem < 1 || c.Elem > MaxElem {
		return fmt.Errorf("elem is %d, want 1 to %d bytes", c.Elem, MaxElem)
	}
	var rows, cols Parameter
	if op.Dst != Array {
		if len(c.Dims)+len(c.Axes) > 0 {
			return fmt.Errorf("%s takes no dims or axes", c.Op)
		}
		rows, cols = required("the number of rows"), required("the number of columns")
	}
	return cmp.Or(
		rows.check(c.Op, "rows", c.Rows), cols.check(c.Op, "cols", c.Cols),
		op.A.check(c.Op, "a", c.A), op.B.check(c.Op, "b", c.B),
		c.Src.check(c.Op, "src", op.Src), c.Dst.check(c.Op, "dst", op.Dst),
	)
}

// A Parameter is what one number of a case means to an operation. With no meaning, the number must be left out.
type Parameter struct {
	Meaning  string
	Optional bool
}

func required(meaning string) Parameter { return Parameter{Meaning: meaning} }
func optional(meaning string) Parameter { return Parameter{meaning, true} }

func (p Parameter) check(op Op, column string, n int) error {
	switch {
	case n < 0 || n > MaxBytes:
		return fmt.Errorf("%s is %d, want 0 to %d", column, n, MaxBytes)
	case n != 0 && p.Meaning == "":
		return fmt.Errorf("%s is %d, but %s takes none", column, n, op)
	case n == 0 && p.Meaning != "" && !p.Optional:
		return fmt.Errorf("%s is missing or 0, but %s needs it as %s", column, op, p.Meaning)
	}
	return nil
}

func (at Placement) check(op Op, side string, kind Kind) error {
	var offset, gap Parameter
	if kind.HasMemory() {
		if offset = optional("an offset"); !kind.IsDense() {
			gap = optional("a gap")
		}
	}
	return cmp.Or(offset.check(op, side+"offset", at.Offset), gap.check(op, side+"gap", at.Gap))
}

// product multiplies sizes. It gives MaxBytes+1 for any result above MaxBytes, and so never overflows.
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
