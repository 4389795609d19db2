// Package operator is how an algo.Op reaches the kernels that reduce and scan, each of which is generic in an [Of].
//
// A kernel whose directive has the option operators is compiled for each type in [Builtins], and, in the package
// of a function that is marked //purecuda:operator, for a [User]. On the host an [Op] says which of those to launch.
//
// Users commit what goptx writes for their operators. So once a [Revision] is released, the names of those kernels,
// their parameters and the work that a block does must stay as they are for it.
// algo/testdata keeps such code for each revision, and the tests run it.
package operator

import (
	"unsafe"

	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// Revision is that of today's kernels. goptx writes it beside each operator.
const Revision = 1

// Of is an operator on elements of type T, which are combined as accumulators of type A.
// Each such type is a uint64, whose value is [Op.Flip].
type Of[T, A any] interface {
	// Lift returns the accumulator of one element, and Lower the element that an accumulator stands for.
	Lift(x T) A
	Lower(a A) T
	// Combine is associative. It is called only on the accumulators of real elements, and on the identity.
	Combine(a, b A) A
	// Identity changes nothing that it is combined with, and Empty is the result of no elements.
	// They differ for a sum of floats, as -0 and +0. Both need HasIdentity.
	Identity() A
	Empty() T

	// These are constants to the compiler.
	HasIdentity() bool
	Commutative() bool
	MayPanic() bool
}

// User is a user's operator. Each of Commutes and Identity is [1]byte for true, and [0]byte for false.
type User[T, Commutes, Identity any] uint64

// The compiler calls the user's functions in place of these two.
func userCombine[T any](a, _ T) T { return a }
func userIdentity[T any]() (_ T)  { return }

func (User[T, _, _]) Lift(x T) T        { return x }
func (User[T, _, _]) Lower(a T) T       { return a }
func (User[T, _, _]) Combine(a, b T) T  { return userCombine(a, b) }
func (User[T, _, _]) Identity() T       { return userIdentity[T]() }
func (User[T, _, _]) Empty() T          { return userIdentity[T]() }
func (User[_, _, I]) HasIdentity() bool { return unsafe.Sizeof(*new(I)) == 1 }
func (User[_, C, _]) Commutative() bool { return unsafe.Sizeof(*new(C)) == 1 }
func (User[_, _, _]) MayPanic() bool    { return true }

// Shuffle is that of package warp or, if a lane may have panicked, the slower one of package gpu. So are the next three.
func Shuffle[A any](t gpu.Thread, mayPanic bool, v A, lane int) A {
	if mayPanic {
		return gpu.Shuffle(t, v, lane)
	}
	return warp.Shuffle(t, v, lane)
}

// ShuffleUp returns the v of the lane that is delta below.
func ShuffleUp[A any](t gpu.Thread, mayPanic bool, v A, delta int) A {
	if mayPanic {
		return gpu.ShuffleUp(t, v, delta)
	}
	return warp.ShuffleUp(t, v, delta)
}

// ShuffleDown returns the v of the lane that is delta above.
func ShuffleDown[A any](t gpu.Thread, mayPanic bool, v A, delta int) A {
	if mayPanic {
		return gpu.ShuffleDown(t, v, delta)
	}
	return warp.ShuffleDown(t, v, delta)
}

// ShuffleXor returns the v of the lane that differs by mask.
func ShuffleXor[A any](t gpu.Thread, mayPanic bool, v A, mask int) A {
	if mayPanic {
		return gpu.ShuffleXor(t, v, mask)
	}
	return warp.ShuffleXor(t, v, mask)
}
