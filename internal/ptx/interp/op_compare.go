package interp

import (
	"math"
	"math/bits"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// relation is a set of the ways in which two numbers can compare.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
	unordered
)

var relations = map[string]relation{
	"eq": equal, "ne": less | greater, "lt": less, "le": less | equal, "gt": greater, "ge": greater | equal,
	"lo": less, "ls": less | equal, "hi": greater, "hs": greater | equal,
	"equ": equal | unordered, "neu": less | greater | unordered, "ltu": less | unordered, "leu": less | equal | unordered,
	"gtu": greater | unordered, "geu": greater | equal | unordered, "num": less | equal | greater, "nan": unordered,
}

const signedRelations = "eq ne lt le gt ge "

func relate[T int64 | float64](a, b T) relation {
	r := relation(boolBit(a < b))*less | relation(boolBit(a == b))*equal | relation(boolBit(a > b))*greater
	return r | relation(boolBit(r == 0))*unordered
}

// comparison compares every lane of a and b. For a packed type it gives a result
// for each part; for any other, the result and its complement.
type comparison func(a, b *vec) (p, q mask)

func (d *decoder) comparison(t *dtype) comparison {
	if t.isFloat() {
		holds := relations[d.choice(signedRelations+"equ neu ltu leu gtu geu num nan")]
		return compareFloats(t, holds, floatMode{dtype: t, flush: d.flushes(t)})
	}
	names := map[byte]string{'b': "eq ne", 's': signedRelations, 'u': signedRelations + "lo ls hi hs"}[t.name[0]]
	holds, n := relations[d.choice(names)], t.integer
	invert := maskIf(bits.OnesCount8(uint8(holds)) == 2)
	if invert != 0 {
		holds ^= less | equal | greater
	}
	return func(a, b *vec) (p, q mask) {
		switch holds {
		case equal:
			p = n.equalLanes(a, b)
		case less:
			p = n.lessLanes(a, b)
		default:
			p = n.lessLanes(b, a)
		}
		return p ^ invert, ^p ^ invert
	}
}

func (n integer) equalLanes(a, b *vec) (m mask) {
	for i := warpSize - 1; i >= 0; i-- {
		m += m + mask(boolBit((a[i]^b[i])&n.ones == 0))
	}
	return m
}

func (n integer) lessLanes(a, b *vec) (m mask) {
	for i := warpSize - 1; i >= 0; i-- {
		m += m + mask(boolBit(n.key(a[i]) < n.key(b[i])))
	}
	return m
}

func compareFloats(t *dtype, holds relation, mode floatMode) comparison {
	if t == f32 && !mode.flush {
		return func(a, b *vec) (p, q mask) {
			for i := warpSize - 1; i >= 0; i-- {
				p += p + mask(boolBit(holds&relate(float64(single(a[i])), float64(single(b[i]))) != 0))
			}
			return p, ^p
		}
	}
	part := func(a, b *vec, shift int) (m mask) {
		for i := warpSize - 1; i >= 0; i-- {
			m += m + mask(boolBit(holds&relate(mode.value(a[i]>>shift), mode.value(b[i]>>shift)) != 0))
		}
		return m
	}
	return func(a, b *vec) (p, q mask) {
		if p = part(a, b, 0); t.parts == 1 {
			return p, ^p
		}
		return p, part(a, b, t.bits/2)
	}
}

// condition decodes all that setp and set share, after their destinations are bound.
func (d *decoder) condition(t *dtype, sources []syntax.Operand) func(w *warp, in *instr) (p, q mask) {
	compare, combine := d.comparison(t), maskOperations[d.option("and or xor")]
	a, c := len(d.in.args), len(d.in.preds)
	d.read(sources[0], t)
	d.read(sources[1], t)
	if combine == nil {
		d.operands(3, 3)
		return func(w *warp, in *instr) (p, q mask) { return compare(w.arg(in, a), w.arg(in, a+1)) }
	}
	d.read(d.operands(4, 4)[3], pred)
	return func(w *warp, in *instr) (p, q mask) {
		p, q = compare(w.arg(in, a), w.arg(in, a+1))
		return combine(p, w.pred(in.preds[c])), combine(q, w.pred(in.preds[c]))
	}
}

func decodeSetp(d *decoder) action {
	t, all := d.dtype(scalarTypes+halfTypes), d.operands(3, 4)
	d.writePair(all[0], pred)
	condition := d.condition(t, all[1:])
	return func(w *warp, in *instr, m mask) {
		p, q := condition(w, in)
		w.setPred(in.preds[0], p, m)
		w.setPred(in.preds[1], q, m)
	}
}

func decodeSet(d *decoder) action {
	result, t, all := d.dtype("u16 s16 u32 s32 f32 "+halfTypes), d.dtype(scalarTypes+halfTypes), d.operands(3, 4)
	d.write(all[0], result)
	if result.parts > t.parts || t.parts > 1 && result.bits != t.bits {
		return d.unsupported("")
	}
	condition := d.condition(t, all[1:])
	low, high := result.ones>>(result.bits/2*(t.parts-1)), uint64(0)
	if result.isFloat() {
		low = result.format.One()
		d.flushes(result) // allowed, though it has nothing to act on
	}
	if t.parts > 1 {
		high = low << (t.bits / 2)
	}
	return func(w *warp, in *instr, m mask) {
		p, q := condition(w, in)
		for out := w.arg(in, 0); m != 0; m = m.rest() {
			out[m.first()] = p.bit(m.first())*low | q.bit(m.first())*high
		}
	}
}

func decodeSelp(d *decoder) action {
	t := d.dtype(scalarTypes)
	d.bind(t, t, t, pred)
	return func(w *warp, in *instr, m mask) {
		out, a, b, p := w.arg(in, 0), w.arg(in, 1), w.arg(in, 2), w.pred(in.preds[0])
		if m != allLanes {
			out.assign(a, m&p)
			out.assign(b, m&^p)
			return
		}
		for i := range out {
			out[i] = pick(-uint64(p&1), a[i], b[i])
			p >>= 1
		}
	}
}

func decodeSlct(d *decoder) action {
	t, by := d.dtype(scalarTypes), d.dtype("s32 f32")
	d.bind(t, t, t, by)
	if by == s32 {
		return ternary(func(a, b, c uint64) uint64 { return pick(-boolBit(int32(c) >= 0), a, b) })
	}
	mode := floatMode{dtype: by, flush: d.flushes(by)}
	return ternary(func(a, b, c uint64) uint64 { return pick(-boolBit(mode.value(c) >= 0), a, b) })
}

func decodeTestp(d *decoder) action {
	class, t := d.choice("finite infinite number notanumber normal subnormal"), d.dtype("f32 f64")
	d.bind(pred, t)
	// Each class is a range of magnitudes, or all but one. Zero counts as normal.
	inf, smallest := t.format.Inf(), uint64(1)<<t.format.Fraction
	span := map[string][2]uint64{
		"finite": {0, inf - 1}, "infinite": {inf, inf}, "number": {0, inf}, "notanumber": {inf + 1, math.MaxUint64},
		"normal": {smallest, inf - 1}, "subnormal": {1, smallest - 1},
	}[class]
	return func(w *warp, in *instr, m mask) {
		var p mask
		for i, x := range w.arg(in, 0) {
			x &= t.format.Sign() - 1
			p |= laneMask(i) & maskIf(span[0] <= x && x <= span[1] || x == 0 && class == "normal")
		}
		w.setPred(in.preds[0], p, m)
	}
}
