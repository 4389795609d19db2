package nccl

import (
	"reflect"

	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// An Op says how a reduction combines the ranks' elements. Integers wrap round.
type Op int

// The reductions.
const (
	Sum  = Op(link.Sum)
	Prod = Op(link.Prod)
	Max  = Op(link.Max)
	Min  = Op(link.Min)
	// Avg is the sum divided by the number of ranks; for integers, rounded toward zero.
	Avg = Op(link.Avg)
)

// String returns the name of the constant.
func (op Op) String() string { return link.Op(op).String() }

// Float16 is the bits of an IEEE 754 half-precision number: CUDA's __half, which launchers take as a uint16.
// It only tells a reduction what the bits mean. To reduce what a kernel has written, use devmem.Reinterpret.
// Reductions take [half.Float16] too, which also converts to and from float32.
type Float16 uint16

// BFloat16 is [Float16] for CUDA's __nv_bfloat16, which is the upper half of math.Float32bits.
type BFloat16 uint16

// numberType returns the type of NCCL's that t is, or is a pair of. Any other t is so many bytes, and not a number.
func numberType(t reflect.Type) (_ link.Type, isNumber bool) {
	switch t.Kind() {
	case reflect.Int8:
		return link.Int8, true
	case reflect.Uint8:
		return link.Uint8, true
	case reflect.Int32, reflect.Int64, reflect.Int:
		return bySize(t, link.Int32, link.Int64), true
	case reflect.Uint32, reflect.Uint64, reflect.Uint:
		return bySize(t, link.Uint32, link.Uint64), true
	case reflect.Float32, reflect.Complex64:
		return link.Float32, true
	case reflect.Float64, reflect.Complex128:
		return link.Float64, true
	}
	switch t {
	case reflect.TypeFor[half.Float16](), reflect.TypeFor[Float16]():
		return link.Float16, true
	case reflect.TypeFor[half.BFloat16](), reflect.TypeFor[BFloat16]():
		return link.BFloat16, true
	}
	return link.Uint8, false
}

func bySize(t reflect.Type, narrow, wide link.Type) link.Type {
	if int(t.Size()) == narrow.Size() {
		return narrow
	}
	return wide
}

// checkReduction refuses an op that cannot combine the request's elements.
func (r *request) checkReduction() error {
	switch t, op := r.goType, r.Op; {
	case !op.Valid():
		return errs.New(errs.Argument, "%v is none of Sum, Prod, Max, Min and Avg", op)
	case !r.isNumber:
		return errs.New(errs.ElemType, "type %v cannot be reduced: NCCL takes integers of 8, 32 and 64 bits, "+
			"floats, the types of package half, nccl.Float16 and nccl.BFloat16", t)
	case r.Elem != r.Type.Size() && op != link.Sum && op != link.Avg:
		return errs.New(errs.ElemType, "type %v cannot be reduced by %v: complex numbers take only Sum and Avg", t, op)
	}
	return nil
}
