package ops

import (
	"cmp"
	"slices"

	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/errs"
)

// A lattice is the bytes of a view: a run of them, repeated at each level.
// The repeats at one level do not reach into each other.
type lattice struct {
	start  int
	run    int
	levels []level // the innermost first
}

type level struct{ count, stride int }

func newLattice(w core.Window, run int, levels ...level) lattice {
	levels = slices.DeleteFunc(levels, func(l level) bool { return l.count == 1 })
	slices.SortFunc(levels, func(a, b level) int { return cmp.Compare(a.stride, b.stride) })
	for len(levels) > 0 && levels[0].stride == run {
		run, levels = run*levels[0].count, levels[1:]
	}
	return lattice{int(w.Addr()), run, levels}
}

// apart refuses a dst that shares an element with src.
func (p *pair) apart() error {
	if !overlap(&p.dst, &p.src) {
		return nil
	}
	return errOverlap(shapeOf(p.dst), shapeOf(p.src), p.dst.Mem, p.src.Mem)
}

func errOverlap(dstShape, srcShape string, dst, src core.Window) error {
	return errs.New(ErrOverlap, "the %s dst overlaps the %s src, which starts %+d bytes from it", dstShape, srcShape, int64(src.Addr()-dst.Addr()))
}

// overlap reports whether two matrices have a byte in common.
func overlap(a, b *core.Matrix) bool {
	return a.Mem.Overlaps(b.Mem) &&
		newLattice(a.Mem, height(a), level{a.Cols, pitch(a)}).meets(newLattice(b.Mem, height(b), level{b.Cols, pitch(b)}))
}

func (l lattice) extent() int {
	extent := l.run
	for _, level := range l.levels {
		extent += (level.count - 1) * level.stride
	}
	return extent
}

// outer returns the outermost level, which has a stride of 0 if there is none.
func (l lattice) outer() level {
	if len(l.levels) == 0 {
		return level{count: 1}
	}
	return l.levels[len(l.levels)-1]
}

// part returns repeat i of the outermost level.
func (l lattice) part(i int) lattice {
	return lattice{l.start + i*l.outer().stride, l.run, l.levels[:len(l.levels)-1]}
}

// meets reports whether two lattices have a byte in common. The time does not grow with the size
// of two matrices, or of two parts of one array.
func (l lattice) meets(other lattice) bool {
	if l.outer().stride < other.outer().stride {
		l, other = other, l
	}
	outer := l.outer()
	if outer.stride == 0 {
		return l.start < other.start+other.run && other.start < l.start+l.run
	}
	first, last := 0, outer.count-1
	if o := other.outer(); o.stride == outer.stride {
		// Only the difference between the two indices matters.
		first, other = 1-o.count, other.part(0)
	}
	// Keep the parts that reach into the other's extent.
	first = max(first, floorDiv(other.start-l.start-l.part(0).extent(), outer.stride)+1)
	last = min(last, floorDiv(other.start+other.extent()-1-l.start, outer.stride))
	if first <= last && len(l.levels) == 1 && len(other.levels) == 1 {
		return l.part(first).hits(last-first+1, outer.stride, other)
	}
	for i := first; i <= last; i++ {
		if l.part(i).meets(other) {
			return true
		}
	}
	return false
}

// hits reports whether any of n copies of the run l, a stride apart, meets the columns of other.
// Each copy reaches into other's extent.
func (l lattice) hits(n, stride int, other lattice) bool {
	// A copy meets a column if its last byte is less than reach past that column's start.
	period, reach := other.outer().stride, l.run+other.run-1
	end := l.start + l.run - 1 - other.start
	return reach >= period || floorSum(n, stride, end+period, period) != floorSum(n, stride, end+period-reach, period)
}

// floorSum returns the sum of (a*i + b) / m for i below n, modulo the size of an int, by Euclid's algorithm.
func floorSum(n, a, b, m int) int {
	sum := 0
	for n > 0 {
		sum += n/2*((n-1)|1)*(a/m) + n*(b/m) // the first factor is n*(n-1)/2, without overflow before the division
		a, b = a%m, b%m
		top := a*n + b
		n, a, b, m = top/m, m, top%m, a
	}
	return sum
}

func floorDiv(a, b int) int {
	if a < 0 {
		a -= b - 1
	}
	return a / b
}
