package interp

var maskOperations = map[string]func(a, b mask) mask{
	"and": func(a, b mask) mask { return a & b },
	"or":  func(a, b mask) mask { return a | b },
	"xor": func(a, b mask) mask { return a ^ b },
}

func decodeLogic(d *decoder) action {
	t := d.dtype(bitTypes + "pred")
	d.bind(t, t, t)
	switch {
	case t == pred:
		combine := maskOperations[d.in.text.Op]
		return func(w *warp, in *instr, m mask) {
			w.setPred(in.preds[0], combine(w.pred(in.preds[1]), w.pred(in.preds[2])), m)
		}
	case d.is("and"):
		return binary(func(a, b uint64) uint64 { return a & b })
	case d.is("or"):
		return binary(func(a, b uint64) uint64 { return a | b })
	}
	return binary(func(a, b uint64) uint64 { return a ^ b })
}

func decodeNot(d *decoder) action {
	t := d.dtype(bitTypes + "pred")
	d.bind(t, t)
	if t == pred {
		return func(w *warp, in *instr, m mask) { w.setPred(in.preds[0], ^w.pred(in.preds[1]), m) }
	}
	return unary(func(a uint64) uint64 { return ^a })
}

func decodeCnot(d *decoder) action {
	t := d.dtype(bitTypes)
	d.bind(t, t)
	return unary(func(a uint64) uint64 { return boolBit(a&t.ones == 0) })
}

func decodeLop3(d *decoder) action {
	t, all := d.dtype("b32"), d.operands(5, 5)
	d.write(all[0], t)
	for _, o := range all[1:4] {
		d.read(o, t)
	}
	var rows [8]uint64 // of the truth table, each in every bit
	for i, table := 0, d.literal(all[4], 0xff); i < len(rows); i++ {
		rows[i] = -(table >> i & 1)
	}
	return ternary(func(a, b, c uint64) uint64 {
		return pick(a, pick(b, pick(c, rows[7], rows[6]), pick(c, rows[5], rows[4])),
			pick(b, pick(c, rows[3], rows[2]), pick(c, rows[1], rows[0])))
	})
}

// pick takes each bit from yes or from no, as the same bit of by says.
func pick(by, yes, no uint64) uint64 { return no ^ by&(yes^no) }

func decodeShl(d *decoder) action {
	t := d.dtype(bitTypes)
	d.bind(t, t, u32)
	return binary(func(a, b uint64) uint64 { return a << uint32(b) })
}

func decodeShr(d *decoder) action {
	t := d.dtype(bitTypes + integerTypes)
	d.bind(t, t, u32)
	n := t.integer
	if n.signed() {
		return binary(func(a, b uint64) uint64 { return uint64(int64(n.extend(a)) >> uint32(b)) })
	}
	return binary(func(a, b uint64) uint64 { return a & n.ones >> uint32(b) })
}

// shiftLimit is .clamp or .wrap, as the bits of a count that matter.
type shiftLimit uint32

func (d *decoder) shiftLimit() shiftLimit {
	if d.choice("clamp wrap") == "wrap" {
		return 31
	}
	return ^shiftLimit(0)
}

func (l shiftLimit) apply(count uint64) uint32 { return min(uint32(count)&uint32(l), 32) }

func decodeFunnelShift(d *decoder) action {
	left, limit, t := d.choice("l r") == "l", d.shiftLimit(), d.dtype("b32")
	d.bind(t, t, t, u32)
	if left {
		return ternary(func(a, b, c uint64) uint64 { return join32(a, b) << limit.apply(c) >> 32 })
	}
	return ternary(func(a, b, c uint64) uint64 { return join32(a, b) >> limit.apply(c) })
}

func join32(low, high uint64) uint64 { return uint64(uint32(low)) | high<<32 }
