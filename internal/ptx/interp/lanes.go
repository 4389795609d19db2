package interp

import "math/bits"

const warpSize = 32

// mask is a set of lanes, or the value of a predicate in each lane.
type mask uint32

const allLanes = ^mask(0)

// Loops over a mask read: for ; m != 0; m = m.rest() { lane := m.first(); ... }.
func (m mask) first() int { return bits.TrailingZeros32(uint32(m)) % warpSize }

func (m mask) rest() mask { return m & (m - 1) }

func (m mask) count() int { return bits.OnesCount32(uint32(m)) }

func (m mask) has(lane int) bool { return m.bit(lane) != 0 }

func (m mask) bit(lane int) uint64 { return uint64(m >> (lane & 31) & 1) }

// blend returns m with the given lanes taken from other.
func (m mask) blend(other, lanes mask) mask { return m&^lanes | other&lanes }

func laneMask(lane int) mask { return 1 << (lane & 31) }

func maskIf(holds bool) mask { return -mask(boolBit(holds)) }

func boolBit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// vec is one register in each lane. The bits above the width of the instruction
// that wrote it are arbitrary, so whatever reads a register cuts it to size.
type vec [warpSize]uint64

func (v *vec) fill(x uint64, m mask) {
	if m == allLanes {
		for i := 0; i < warpSize; i += 4 {
			v[i], v[i+1], v[i+2], v[i+3] = x, x, x, x
		}
		return
	}
	for ; m != 0; m = m.rest() {
		v[m.first()] = x
	}
}

func (v *vec) assign(from *vec, m mask) {
	if m == allLanes {
		*v = *from
		return
	}
	for ; m != 0; m = m.rest() {
		v[m.first()] = from[m.first()]
	}
}

// equal returns the lanes of m that hold x in the given bits.
func (v *vec) equal(x, width uint64, m mask) (same mask) {
	for i, y := range v {
		same |= mask(boolBit((x^y)&width == 0)) << i
	}
	return same & m
}

// action runs an instruction in the lanes m, of which there is at least one.
type action func(w *warp, in *instr, m mask)

// unary, binary and ternary apply f to each lane. They are kept small enough to
// inline, so that a function literal given as f is compiled into the loops.
func unary(f func(a uint64) uint64) action {
	return func(w *warp, in *instr, m mask) {
		d, a := w.arg(in, 0), w.arg(in, 1)
		if m == allLanes {
			for i := range d {
				d[i] = f(a[i])
			}
			return
		}
		for ; m != 0; m = m.rest() {
			i := m.first()
			d[i] = f(a[i])
		}
	}
}

func binary(f func(a, b uint64) uint64) action {
	return func(w *warp, in *instr, m mask) {
		d, a, b := w.arg(in, 0), w.arg(in, 1), w.arg(in, 2)
		if m == allLanes {
			for i := range d {
				d[i] = f(a[i], b[i])
			}
			return
		}
		for ; m != 0; m = m.rest() {
			i := m.first()
			d[i] = f(a[i], b[i])
		}
	}
}

func ternary(f func(a, b, c uint64) uint64) action {
	return func(w *warp, in *instr, m mask) {
		d, a, b, c := w.arg(in, 0), w.arg(in, 1), w.arg(in, 2), w.arg(in, 3)
		if m == allLanes {
			for i := range d {
				d[i] = f(a[i], b[i], c[i])
			}
			return
		}
		for ; m != 0; m = m.rest() {
			i := m.first()
			d[i] = f(a[i], b[i], c[i])
		}
	}
}

func nothing(*warp, *instr, mask) {}
