package abi

// An Operator is a function marked //purecuda:operator, with the kernels of package algo that were compiled for it.
// Those that algo has built in have no Combine and no Kernels.
type Operator[T any] struct {
	Name string // of the variable that holds its Op
	// Revision says which kernels those are, and how they are launched. Package algo launches all earlier revisions too.
	Revision    int
	Combine     func(a, b T) T
	Identity    func() T // or nil
	Commutative bool
	Kernels     map[string]*Kernel // by the name of algo's function
}

// An Op holds an Operator. algo.Op is defined as one, so generated code can make an algo.Op that shows no fields or methods.
type Op[T any] struct{ operator Operator[T] }

// NewOp returns the Op of an operator.
func NewOp[T any](operator Operator[T]) Op[T] { return Op[T]{operator} }

// Operator returns what was given to [NewOp].
func (op Op[T]) Operator() Operator[T] { return op.operator }
