package abi

// An Operator is a function marked //purecuda:operator, with the kernels of package algo that were compiled for it.
type Operator[T any] struct {
	Name string
	// Revision says which kernels those are, and how they are launched. Package algo launches all earlier revisions too.
	Revision    int
	Combine     func(a, b T) T
	Identity    func() T // or nil
	Commutative bool
	Kernels     map[string]*Kernel // by the name of algo's function
}

// An Op is what an algo.Op is defined as.
type Op[T any] struct{ operator Operator[T] }

// NewOp returns the Op of an operator.
func NewOp[T any](operator Operator[T]) Op[T] { return Op[T]{operator} }

// Operator is the inverse of [NewOp].
func (op Op[T]) Operator() Operator[T] { return op.operator }
