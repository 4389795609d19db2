package interp

import "math/bits"

// The hardware subtracts by adding the complement, so after a subtraction its flag
// means "no borrow". That shows only in a chain that mixes the two.

// carryChain describes how an instruction uses the carry flag.
type carryChain struct {
	in, out bool
	initial mask // the carry when none comes in
	width   int
}

func decodeCarryAddSub(d *decoder) action {
	t, subtract := d.dtype(wordTypes), d.is("sub") || d.is("subc")
	d.bind(t, t, t)
	chain := carryChain{d.is("addc") || d.is("subc"), d.flag("cc"), maskIf(subtract), t.bits}
	flip := -boolBit(subtract)
	return func(w *warp, in *instr, m mask) { chain.add(w, w.arg(in, 0), w.arg(in, 1), w.arg(in, 2), flip, m) }
}

func decodeCarryMad(d *decoder) action {
	high, t := d.choice("lo hi") == "hi", d.dtype(wordTypes)
	d.bind(t, t, t, t)
	chain, n := carryChain{in: d.is("madc"), out: d.flag("cc"), width: t.bits}, t.integer
	return func(w *warp, in *instr, m mask) {
		var product vec
		a, b := w.arg(in, 1), w.arg(in, 2)
		for i := range product {
			switch {
			case !high:
				product[i] = a[i] * b[i]
			case t == u32:
				product[i] = uint64(uint32(a[i])) * uint64(uint32(b[i])) >> 32
			default:
				product[i] = n.highProduct(a[i], b[i])
			}
		}
		chain.add(w, w.arg(in, 0), &product, w.arg(in, 3), 0, m)
	}
}

// add sets d to a + (b ^ flip) + carry.
func (c carryChain) add(w *warp, d, a, b *vec, flip uint64, m mask) {
	carry, out := c.initial, mask(0)
	if c.in {
		carry = w.carry
	}
	var sums vec
	for i := warpSize - 1; i >= 0; i-- {
		var over uint64
		if c.width == 32 {
			sums[i] = uint64(uint32(a[i])) + uint64(uint32(b[i]^flip)) + carry.bit(i)
			over = sums[i] >> 32
		} else {
			sums[i], over = bits.Add64(a[i], b[i]^flip, carry.bit(i))
		}
		out = out<<1 | mask(over)
	}
	if d.assign(&sums, m); c.out {
		w.carry = w.carry.blend(out, m)
	}
}
