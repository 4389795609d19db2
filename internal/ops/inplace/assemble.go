package inplace

import (
	"cmp"
	"slices"

	"github.com/purecuda/purecuda/internal/base/intmath"
)

// A piece is a part of the result that the first pass has left somewhere else.
type piece struct {
	dst Rect
	at  int // index of its place
}

// A place is where the first pass put a piece.
type place struct {
	Rect
	piece int // index of the piece there now, or none
}

const none = -1

// An assembly is the second pass: it moves the pieces to their destinations, in order.
type assembly struct {
	*bands
	pieces  []piece // in the order of their destinations
	places  []place // by address, with the scratch last
	empty   []int   // empty places that any piece fits
	cleared int     // the places before this one lie where the result has been, or is about to be, written
}

// assemble adds the second pass to p. It reports false if there is too little room to move.
func (b *bands) assemble(p *Plan) bool {
	a := newAssembly(b)
	for done := 0; done < len(a.pieces); {
		end, blocking := a.nextStep(done)
		if end == done {
			return false
		}
		p.copy(a.evict(blocking)...)
		p.copy(a.moveToDst(done, end)...)
		done = end
	}
	return true
}

func newAssembly(b *bands) *assembly {
	groups, height := intmath.CeilDiv(b.rows, b.group), b.width/b.strips
	a := &assembly{bands: b, places: make([]place, (b.count*b.strips+1)*groups)}
	a.pieces = make([]piece, 0, len(a.places))
	for g := range groups {
		col, cols := b.columns(g)
		add := func(at int, band Rect, row, rows, dstRow int) {
			a.places[at] = place{Rect{band.Scratch, band.Offset + col*band.Stride + row, rows, cols, band.Stride}, len(a.pieces)}
			a.pieces = append(a.pieces, piece{Rect{false, col*b.cols + dstRow, rows, cols, b.cols}, at})
		}
		for k := range b.count {
			for s := range b.strips {
				add((k*groups+g)*b.strips+s, b.transposed(k), s*height, height, k*b.width+s*height)
			}
		}
		if b.rest > 0 {
			add(b.count*groups*b.strips+g, b.transposedRest(), 0, b.rest, b.count*b.width)
		}
	}
	return a
}

// covers reports whether writing the result as far as the destination of piece i reaches the place.
func (a *assembly) covers(i, at int) bool {
	return !a.places[at].Scratch && a.places[at].Offset < a.pieces[i].dst.End()
}

// fitsAny reports whether a place has the full size, so that any piece fits it.
func (a *assembly) fitsAny(at int) bool {
	return a.places[at].Rows == a.width/a.strips && a.places[at].Cols == a.group && a.places[at].Stride == a.width
}

// nextStep returns how far the pieces from start on can reach their destinations in one step,
// and the pieces that must be evicted from there first.
func (a *assembly) nextStep(start int) (end int, blocking []int) {
	from, spare := a.cleared, len(a.empty)
	for end = start; end < len(a.pieces); end++ {
		at := a.cleared
		for ; a.covers(end, at); at++ {
			if a.places[at].piece != none || a.fitsAny(at) { // takes an empty place, or was one
				spare--
			}
		}
		if spare < 0 {
			break
		}
		a.cleared = at
	}
	for _, place := range a.places[from:a.cleared] {
		if place.piece != none {
			blocking = append(blocking, place.piece)
		}
	}
	return end, blocking
}

// evict moves pieces into empty places. The later a piece is due, the further it goes, so few move twice.
func (a *assembly) evict(pieces []int) []Move {
	a.empty = slices.DeleteFunc(a.empty, func(at int) bool { return at < a.cleared })
	slices.Sort(a.empty)
	slices.SortFunc(pieces, func(i, j int) int { return cmp.Compare(j, i) })
	moves := make([]Move, len(pieces))
	for k, i := range pieces {
		at, from := a.empty[len(a.empty)-1], a.source(i)
		a.empty = a.empty[:len(a.empty)-1]
		a.pieces[i].at, a.places[at].piece = at, i
		moves[k] = Move{a.source(i).flat(), from.flat()}
	}
	return moves
}

// flat returns a place, which is dense, as one column.
func (r Rect) flat() Rect { return dense(r.Scratch, r.Offset, r.Rows*r.Cols, 1) }

// source returns where piece i is.
func (a *assembly) source(i int) Rect {
	r := a.places[a.pieces[i].at].Rect
	r.Cols = a.pieces[i].dst.Cols
	return r
}

// moveToDst moves the pieces from start up to end to their destinations.
func (a *assembly) moveToDst(start, end int) []Move {
	moves := make([]Move, 0, end-start)
	for i := start; i < end; i++ {
		moves = append(moves, Move{a.pieces[i].dst, a.source(i)})
		at := a.pieces[i].at
		if a.places[at].piece = none; a.fitsAny(at) {
			a.empty = append(a.empty, at)
		}
	}
	return moves
}
