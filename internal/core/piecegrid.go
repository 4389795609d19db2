package core

import (
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/intmath"
)

// A pieceGrid cuts a transfer into rectangles, and hands them out in order.
type pieceGrid struct {
	whole         backend.Transfer
	width, height int // of a full piece
	across, count int // pieces in one run, and in all
	taken         int
}

// A piece is the part of a transfer that starts at byte x of run y.
type piece struct {
	backend.Transfer
	x, y int
}

func split(t backend.Transfer, width, height int) *pieceGrid {
	g := &pieceGrid{whole: t, width: width, height: min(height, t.Height), across: intmath.CeilDiv(t.Width, width)}
	g.count = g.across * intmath.CeilDiv(t.Height, height)
	return g
}

func splitBySize(t backend.Transfer, bytes int) *pieceGrid {
	return split(t, min(t.Width, bytes), max(1, bytes/t.Width))
}

func (g *pieceGrid) bytes() int { return g.whole.Width * g.whole.Height }

func (g *pieceGrid) more() bool { return g.taken < g.count }

func (g *pieceGrid) next() piece {
	p := piece{g.whole, g.taken % g.across * g.width, g.taken / g.across * g.height}
	g.taken++
	p.Dst, p.Src = p.Dst.Skip(p.y*p.Dst.Pitch+p.x), p.Src.Skip(p.y*p.Src.Pitch+p.x)
	p.Width, p.Height = min(g.width, p.Width-p.x), min(g.height, p.Height-p.y)
	return p
}

// through splits t into a transfer into a dense buffer, and one out of it.
func through(t backend.Transfer, buffer backend.Side) (in, out backend.Transfer) {
	buffer.Pitch = t.Width
	in, out = t, t
	in.Dst, out.Src = buffer, buffer
	return flatten(in), flatten(out)
}
