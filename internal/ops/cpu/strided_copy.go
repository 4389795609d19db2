package cpu

import (
	"cmp"
	"math"
	"slices"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// An axis is n steps through two layouts at once, of dst bytes in one and src bytes in the other.
type axis struct{ n, dst, src int }

// onePoint is the axis of one point.
var onePoint = axis{n: 1}

// maxAxes is the most axes that stridedCopy takes.
const maxAxes = 8

// stridedCopy copies a run of size bytes from src to dst at every point of the axes. It may reorder the axes slice.
func stridedCopy(dst, src []byte, size int, axes ...axis) {
	if size == 0 || slices.ContainsFunc(axes, func(a axis) bool { return a.n == 0 }) {
		return
	}
	p := newPlan(size, axes)
	if p.blocks == 1 {
		p.moveBlock(dst, src, 0)
		return
	}
	shared := p // only this copy goes to the heap
	parallel(p.blocks, p.bytes, func(start, end int) {
		for k := start; k < end; k++ {
			shared.moveBlock(dst, src, k)
		}
	})
}

// A plan is a strided copy cut into blocks.
type plan struct {
	size   int // bytes in a run
	pieces int // blocks in a run
	rank   int // at least 2
	axes   [maxAxes]axis
	extent [maxAxes]int // of a block, along each axis
	blocks int
	bytes  int
}

func newPlan(size int, axes []axis) plan {
	size, axes = simplify(size, axes)
	p := plan{size: size, pieces: intmath.CeilDiv(size, blockBytes), rank: max(2, len(axes))}
	p.axes[0].n, p.axes[1].n = 1, 1
	copy(p.axes[:], axes)
	p.shapeBlock()
	p.blocks, p.bytes = p.pieces, size
	for k, a := range p.axes[:p.rank] {
		p.blocks *= intmath.CeilDiv(a.n, p.extent[k])
		p.bytes *= a.n
	}
	return p
}

// simplify returns the same copy with the longest runs and the fewest axes, fastest in dst first.
func simplify(size int, axes []axis) (int, []axis) {
	slices.SortFunc(axes, func(a, b axis) int { return cmp.Compare(a.dst, b.dst) })
	kept := axes[:0]
	for _, a := range axes {
		last := len(kept) - 1
		switch {
		case a.n == 1:
		case last < 0 && a.dst == size && a.src == size:
			size *= a.n
		case last >= 0 && a.dst == kept[last].n*kept[last].dst && a.src == kept[last].n*kept[last].src:
			kept[last].n *= a.n
		default:
			kept = append(kept, a)
		}
	}
	return size, kept
}

// shapeBlock makes a block equally long in the directions in which dst and src are contiguous, so that it uses
// all of each cache line that it touches, and then puts first the two axes that the inner loops should take.
func (p *plan) shapeBlock() {
	var orders [2][maxAxes]int
	byDst, bySrc := orders[0][:p.rank], orders[1][:p.rank]
	for k := range p.rank {
		byDst[k], bySrc[k], p.extent[k] = k, k, 1
	}
	slices.SortStableFunc(bySrc, func(i, j int) int { // an axis with a stride of 0 in src comes last
		return cmp.Compare(uint(p.axes[i].src-1), uint(p.axes[j].src-1))
	})
	volume := max(1, blockBytes/p.size)
	if bySrc[0] != 0 && p.axes[0].src != 0 {
		p.lengthen(byDst, tileSide(p.size))
		p.lengthen(bySrc, tileSide(p.size))
	}
	for k := range p.rank {
		p.extent[k] = min(p.axes[k].n, p.extent[k]*max(1, volume/p.volume()))
	}
	p.swap(1, max(1, bySrc[0]))
	p.preferLongAxes()
}

// tileSide returns the side of the largest square of such elements that fits a block: a power of two.
func tileSide(size int) int {
	_, exponent := math.Frexp(math.Sqrt(float64(max(1, blockBytes/size))))
	return 1 << (exponent - 1)
}

// lengthen makes a block at least n runs long, taking the axes in the given order.
func (p *plan) lengthen(order []int, n int) {
	for _, k := range order {
		p.extent[k] = max(p.extent[k], min(n, p.axes[k].n))
		n = intmath.CeilDiv(n, p.extent[k])
	}
}

func (p *plan) volume() int {
	runs := 1
	for _, n := range p.extent[:p.rank] {
		runs *= n
	}
	return runs
}

// fewRuns is a number of runs that take less time to copy than the call to copy them.
const fewRuns = 64

// preferLongAxes brings the block's longest axis into the inner loops if they would be too short without it.
func (p *plan) preferLongAxes() {
	longest := slices.Index(p.extent[:], slices.Max(p.extent[:]))
	if longest > 1 && p.extent[0]*p.extent[1] < fewRuns {
		p.swap(1, longest)
	}
}

func (p *plan) swap(i, j int) {
	p.axes[i], p.axes[j] = p.axes[j], p.axes[i]
	p.extent[i], p.extent[j] = p.extent[j], p.extent[i]
}

func (p *plan) moveBlock(dst, src []byte, k int) {
	skip := k % p.pieces * blockBytes
	k /= p.pieces
	to, from := skip, skip
	block := p.axes
	for i, a := range p.axes[:p.rank] {
		count := intmath.CeilDiv(a.n, p.extent[i])
		first := k % count * p.extent[i]
		k /= count
		to, from = to+first*a.dst, from+first*a.src
		block[i].n = min(p.extent[i], a.n-first)
	}
	moveNested(dst[to:], src[from:], min(p.size-skip, blockBytes), block[:p.rank], storeModeFor(p.bytes))
}

func moveNested(dst, src []byte, size int, axes []axis, w storeMode) {
	if len(axes) == 2 {
		movePlane(dst, src, size, axes[0], axes[1], w)
		return
	}
	outer := axes[len(axes)-1]
	for i := range outer.n {
		moveNested(dst[i*outer.dst:], src[i*outer.src:], size, axes[:len(axes)-1], w)
	}
}

// shortLoop is the length below which an inner loop costs more to start than to run.
const shortLoop = 16

// movePlane copies the runs at the points of two axes, at most about a block in all. a is the faster axis in dst.
func movePlane(dst, src []byte, size int, a, b axis, w storeMode) {
	switch {
	case a.src == 0 && a.dst == size && a.n >= shortLoop:
		for j := range b.n {
			copy(dst[j*b.dst:][:size], src[j*b.src:])
			hostmem.Repeat(dst[j*b.dst:][:a.n*size], size)
		}
	case a.dst == size && b.src == size && size < 4*cacheLine:
		transposePlane(dst, src, size, a, b, w)
	default:
		copyPlane(dst, src, size, a, b)
	}
}
