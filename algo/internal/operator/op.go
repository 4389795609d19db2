package operator

import (
	"math"
	"math/bits"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// A Kind is a built-in operator's name, or Marked.
type Kind string

// The kinds of operator.
const (
	Sum    Kind = "Sum"
	Prod   Kind = "Prod"
	Min    Kind = "Min"
	Max    Kind = "Max"
	Marked Kind = "" // a user's
)

// An Op is an algo.Op on the host.
type Op[T any] struct {
	abi.Operator[T] // a built-in one has only Name and Commutative

	Kind            Kind
	Builtin         int    // the index of its field in Builtins, or -1
	Flip            uint64 // what a kernel takes as its operator
	AccumulatorSize int
}

// Open refuses an operator that is zero, or that this release cannot launch.
func Open[T any](o abi.Operator[T]) (Op[T], error) {
	op := Op[T]{Operator: o, Builtin: -1, AccumulatorSize: elem.Size[T]()}
	switch {
	case o.Combine == nil && o.Name == "":
		return op, errs.New(errs.Argument, "op is the zero Op: use Sum, Prod, Min, Max or one that goptx has written")
	case o.Combine == nil:
		op.setBuiltin(Kind(o.Name))
	case o.Revision < 1 || o.Revision > Revision:
		return op, errs.New(errs.Unsupported, "operator %s has kernels of revision %d, but this release knows only 1 to %d: run go generate", o.Name, o.Revision, Revision)
	}
	return op, nil
}

func (op *Op[T]) setBuiltin(kind Kind) {
	const perType, firstFloat = 3, 4 // Builtins has a sum, a product and a maximum of each type
	size := elem.Size[T]()
	number := bits.Len(uint(size)) - 1
	switch any((*T)(nil)).(type) {
	case *half.Float16:
		number = firstFloat
	case *half.BFloat16, *float32, *float64:
		number += firstFloat
	}
	op.Kind, op.Builtin, op.AccumulatorSize = kind, perType*number, max(size, 4)
	switch kind {
	case Prod:
		op.Builtin++
	case Min, Max:
		if op.Builtin += 2; number < firstFloat {
			op.Flip = keys.OrderOf[T](kind == Min).Flip
		} else if kind == Min {
			op.Flip = negate
		}
	}
}

// HasIdentity reports whether no elements have a result.
func (op *Op[T]) HasIdentity() bool { return op.Kind != Marked || op.Identity != nil }

// Empty returns the result of no elements. It calls a user's function, which may panic.
func (op *Op[T]) Empty() T {
	if op.Kind == Marked {
		return op.Identity()
	}
	integer, value := op.Flip, 0.0
	switch op.Kind {
	case Prod:
		integer, value = 1, 1
	case Min:
		value = math.Inf(1)
	case Max:
		value = math.Inf(-1)
	}
	switch any((*T)(nil)).(type) {
	case *half.Float16, *half.BFloat16, *float32:
		return Narrow[T](float32(value))
	case *float64:
		return Narrow[T](value)
	}
	return intrinsic.BitCast[T](integer) // its low bytes
}
