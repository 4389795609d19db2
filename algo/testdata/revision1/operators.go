// Package revision1 has what goptx wrote for two operators at that operator.Revision, as a user has committed it.
// Once the revision is released, it is never generated again.
package revision1

// Zero returns 0.
func Zero() uint16 { return 0 }

// Xor commutes, and is small.
//
//purecuda:operator name=XorOp identity=Zero commutative
func Xor(a, b uint16) uint16 { return a ^ b }

// A Span sums up some numbers.
type Span struct{ First, Sum, Last uint64 }

// Join does not commute, and has no identity.
//
//purecuda:operator name=JoinOp
func Join(a, b Span) Span { return Span{a.First, a.Sum + b.Sum, b.Last} }
