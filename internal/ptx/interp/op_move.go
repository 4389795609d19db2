package interp

import (
	"strconv"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

func move(w *warp, in *instr, m mask) { w.arg(in, 0).assign(w.arg(in, 1), m) }

// vectorLength takes .v2, .v4 or .v8.
func (d *decoder) vectorLength() int {
	if v := d.option("v2 v4 v8"); v != "" {
		return int(v[1] - '0')
	}
	return 1
}

func decodeMov(d *decoder) action {
	n, t, all := d.vectorLength(), d.dtype(scalarTypes+"pred b128"), d.operands(2, 2)
	to, from := all[0], all[1]
	if t == b128 {
		n, t = 2*n, b64
	}
	switch {
	case t == pred && n == 1:
		d.bind(t, t)
		return func(w *warp, in *instr, m mask) { w.setPred(in.preds[0], w.pred(in.preds[1]), m) }
	case t == pred:
		return d.unsupported("")
	case n > 1:
		return moveVector(d, t, n)
	case to.Kind == syntax.Vector:
		return unpack(d, t)
	case from.Kind == syntax.Vector:
		return pack(d, t)
	case from.Kind == syntax.Name && !d.lookup(from.Name).isRegister():
		d.write(to, t)
		return d.producer(from, t).run
	}
	d.bind(t, t)
	return move
}

func moveVector(d *decoder, t *dtype, n int) action {
	d.writeAll(d.in.text.Operands[0], t, n)
	d.readAll(d.in.text.Operands[1], t, n)
	return func(w *warp, in *instr, m mask) {
		sources := make([]vec, n) // the destinations may be among them
		for i := range sources {
			sources[i] = *w.arg(in, n+i)
		}
		for i := range sources {
			w.arg(in, i).assign(&sources[i], m)
		}
	}
}

// pieces returns the type and number of the parts that a vector operand cuts t into.
func (d *decoder) pieces(t *dtype, vector syntax.Operand) (*dtype, int) {
	n := max(len(vector.Elements), 1)
	piece := dtypes["b"+strconv.Itoa(t.bits/n)]
	if piece == nil || piece.bits*n != t.bits {
		d.malformed("a .%s cannot be cut into %d", t.name, n)
		return t, 1
	}
	return piece, n
}

func pack(d *decoder, t *dtype) action {
	all := d.in.text.Operands
	piece, n := d.pieces(t, all[1])
	d.write(all[0], t)
	d.readAll(all[1], piece, n)
	return func(w *warp, in *instr, m mask) {
		var whole vec
		for k := range n {
			ones, shift := piece.ones, k*piece.bits&63
			for i, x := range w.arg(in, 1+k) {
				whole[i] |= x & ones << shift
			}
		}
		w.arg(in, 0).assign(&whole, m)
	}
}

func unpack(d *decoder, t *dtype) action {
	all := d.in.text.Operands
	piece, n := d.pieces(t, all[0])
	d.writeAll(all[0], piece, n)
	d.read(all[1], t)
	return func(w *warp, in *instr, m mask) {
		rest, shift := *w.arg(in, n), piece.bits&63
		for k := range n {
			w.arg(in, k).assign(&rest, m)
			for i := range rest {
				rest[i] >>= shift
			}
		}
	}
}

func decodeCvta(d *decoder) action {
	toSpace, window, t := d.flag("to"), spaces[d.choice(allSpaces)].window(), d.dtype("u64")
	d.bind(t, t)
	switch {
	case window == 0:
		return move
	case toSpace:
		return unary(func(a uint64) uint64 { return a - window })
	}
	return unary(func(a uint64) uint64 { return uint64(uint32(a)) + window })
}

func decodeIsspacep(d *decoder) action {
	name, program := d.choice(allSpaces), d.program
	d.bind(pred, u64)
	want, constant := spaces[name], name == "const"
	return func(w *warp, in *instr, m mask) {
		var p mask
		for i, addr := range w.arg(in, 0) {
			p |= laneMask(i) & maskIf(spaceOf(addr) == want && program.isConstant(addr) == constant)
		}
		w.setPred(in.preds[0], p, m)
	}
}

func (p *Program) isConstant(addr uint64) bool {
	for base, r := range p.constant {
		if addr-base < uint64(len(r.Data)) {
			return true
		}
	}
	return false
}
