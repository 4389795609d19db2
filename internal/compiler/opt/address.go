package opt

// The pass "address" turns p + (x+y)*size into (p + x*size) + y*size, where y
// fits 32 bits and the sum does not, as in row*width + column. The second step is
// then one instruction, and neighbours share the first. Both are equal modulo 2^64.

import "github.com/purecuda/purecuda/internal/compiler/ir"

func splitAddresses(f *ir.Func) bool {
	const worthSharing = 3
	short := map[*ir.Value]int{} // which operand of a wide sum fits
	sums := map[*ir.Value]int{}  // how many such sums a value is the other operand of
	small := map[*ir.Value]bool{}
	walkRanges(f, func(r *ranges, v *ir.Value) {
		fits := func(x *ir.Value) bool { return r.current(x).fitsInt32() || r.current(x).fitsUint32() }
		switch {
		case v.Op == ir.OpAddPtr:
			index, _, _ := scaled(v.Args[1])
			small[v] = fits(index) // a check has shown it
		case v.Type != ir.I64 || v.Op != ir.OpAdd && v.Op != ir.OpSub || fits(v):
		case fits(v.Args[1]):
			short[v] = 1
			sums[v.Args[0]]++
		case fits(v.Args[0]) && v.Op == ir.OpAdd:
			short[v] = 0
			sums[v.Args[1]]++
		}
	})
	return len(short) > 0 && rewrite(f, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpAddPtr || isOwnObject(object(v)) {
			return nil
		}
		index, factor, isScaled := scaled(v.Args[1])
		if !isScaled {
			factor = 1
		}
		i, ok := short[index]
		if !ok || small[v] && sums[index.Args[1-i]] < worthSharing {
			return nil
		}
		base := b.Index(v.Args[0], index.Args[1-i], factor)
		if index.Op == ir.OpSub {
			factor = -factor
		}
		return b.Index(base, index.Args[i], factor)
	})
}
