// Package optable describes each function of package ops once: how it is called, which shapes it takes, what its
// result must be, and which cases to try. The tests of ops, the stress suite, the launch benchmark and
// purecuda bench all read it.
//
// Each op_*.go file registers an operation or a few related ones. The package knows only the public API of ops,
// so the results that it expects do not depend on the implementation.
package optable

import (
	"cmp"
	"slices"

	"github.com/purecuda/purecuda/driver"
)

// An Op is an operation's key in the table, and its name in a cases file.
type Op string

// An Operation is one way to call a function of package ops. It needs Op, Name, Func, Call, From or loop, and Examples.
// The other fields' zero values describe an operation on two matrices of one shape, with no parameters.
type Operation struct {
	Op   Op
	Name string // of the function
	Func any    // the function itself, on uint32 or on its pairs as uint64, for tests that call it by reflection
	Call func(s *driver.Stream, a *Args) error

	Dst, Src Kind
	DstName  string    // what errors call dst, if that is neither "dst" nor "host"
	A, B     Parameter // what those numbers of a Case mean
	Indexed  bool      // it takes A indices, each below the case's Choices

	// shapes returns the shapes of a case's operands.
	shapes func(c *Case) (dst, src Shape)
	// From returns the element of src that belongs at dst[i,j]. One outside src stands for zeros.
	From func(c *Case, i, j int) (row, col int)
	// loop takes the place of From where the operands are not two matrices of one element type.
	loop func(c *Case, dst, src HostData)
	// randomize turns a random Rows, Cols and Elem into a valid case of about that size, for property tests.
	randomize func(r Rand, c *Case)
	// Examples are small valid cases that together take each path of the operation. The launch benchmark times
	// the first, whose larger operand has at most 4 KiB.
	Examples []Case
	// EdgeCases returns cases with a dst of about that shape, in which the source ends within a column.
	// The kernel tests run them with many shapes and element sizes.
	EdgeCases func(rows, cols int) []Case

	// The rest is for purecuda bench, which knows the operation only if it has a plan.

	// Note is what the manual says about its cases, besides A and B.
	Note string
	// check refuses numbers that do not go together.
	check func(c *Case) error
	// plan says where each element of the result comes from, in a form that a kernel can check.
	// It also corrects the floor, if that is not one pass over each operand.
	plan func(p *planner)
	// scale makes c valid again after its Rows and Cols were resized.
	scale func(c *Case, s scaling)
	// sweep turns a random Rows and Cols into a case whose larger matrix has that shape.
	// Only operations that have it are in the sweep, and adding one changes what every seed draws.
	sweep func(r Rand, c *Case)
	// movesNothing reports whether the sweep has drawn a case with no work.
	movesNothing func(c *Case) bool
}

// A Kind says what an operation takes as dst or as src.
type Kind int

// The kinds of operand.
const (
	Matrix      Kind = iota // with any stride
	DenseMatrix             // with no gaps
	HostRows                // a span that holds a matrix row by row, and so its dense transpose
	Array
	Planar  // its dimensions are the rows, the columns and the limbs
	InPlace // src is in dst's memory
	None    // there is no src
)

// IsDense reports whether the operand cannot have gaps.
func (k Kind) IsDense() bool { return k == DenseMatrix || k == HostRows }

// HasMemory reports whether the operand has memory of its own.
func (k Kind) HasMemory() bool { return k != InPlace && k != None }

// table is sorted by Op.
var table []*Operation

func register(op Operation) Op {
	at, found := search(op.Op)
	if found {
		panic("optable: two operations are named " + op.Op)
	}
	table = slices.Insert(table, at, &op)
	return op.Op
}

func search(op Op) (at int, found bool) {
	return slices.BinarySearchFunc(table, op, func(entry *Operation, op Op) int { return cmp.Compare(entry.Op, op) })
}

// Operation returns the table's entry, or nil if there is none.
func (op Op) Operation() *Operation {
	if at, found := search(op); found {
		return table[at]
	}
	return nil
}

// All returns the operations, sorted by Op.
func All() []*Operation { return slices.Clone(table) }

// Benchmarked returns the operations that purecuda bench knows, sorted by Op.
func Benchmarked() []*Operation {
	return slices.DeleteFunc(All(), func(op *Operation) bool { return op.plan == nil })
}

// IsTransfer reports whether the operation moves its data between the host and the device.
func (op *Operation) IsTransfer() bool { return op.Dst == HostRows || op.Src == HostRows }

// OperandNames returns what the operation's errors call dst and src.
func (op *Operation) OperandNames() (dst, src string) {
	dst, src = cmp.Or(op.DstName, "dst"), "src"
	if op.Dst == HostRows {
		dst = "host"
	}
	if op.Src == HostRows {
		src = "host"
	}
	return dst, src
}

// Example returns one of the Examples, with its Op, and with elements of 4 bytes unless it has others.
func (op *Operation) Example(i int) Case {
	c := op.Examples[i]
	c.Op, c.Elem = op.Op, cmp.Or(c.Elem, 4)
	return c
}
