// Package overlap tells exactly whether two strided views have a byte in common.
package overlap

import (
	"cmp"
	"slices"
)

// A Layout is the bytes of a view: a run of them, repeated at each level.
// The repeats at one level do not reach into each other.
type Layout struct {
	start  int
	run    int
	levels []Level // the innermost first
}

// A Level repeats what is inside it, Stride bytes apart.
type Level struct{ Count, Stride int }

// New returns the layout that starts at addr, and is not empty. It reorders levels.
func New(addr uint64, run int, levels ...Level) Layout {
	levels = slices.DeleteFunc(levels, func(l Level) bool { return l.Count == 1 })
	slices.SortFunc(levels, func(a, b Level) int { return cmp.Compare(a.Stride, b.Stride) })
	for len(levels) > 0 && levels[0].Stride == run {
		run, levels = run*levels[0].Count, levels[1:]
	}
	return Layout{int(addr), run, levels}
}

// Contains reports whether every byte of other is in l. It knows that only if l is one run, or the two are the same.
func (l Layout) Contains(other Layout) bool {
	if len(l.levels) == 0 {
		return l.start <= other.start && other.start+other.extent() <= l.start+l.run
	}
	return l.start == other.start && l.run == other.run && slices.Equal(l.levels, other.levels)
}

func (l Layout) extent() int {
	extent := l.run
	for _, level := range l.levels {
		extent += (level.Count - 1) * level.Stride
	}
	return extent
}

// outer returns the outermost level, which has a stride of 0 if there is none.
func (l Layout) outer() Level {
	if len(l.levels) == 0 {
		return Level{Count: 1}
	}
	return l.levels[len(l.levels)-1]
}

// part returns repeat i of the outermost level.
func (l Layout) part(i int) Layout {
	return Layout{l.start + i*l.outer().Stride, l.run, l.levels[:len(l.levels)-1]}
}

// Intersects reports whether two layouts have a byte in common. The time does not grow with the size
// of two matrices, or of two parts of one array.
func (l Layout) Intersects(other Layout) bool {
	if l.outer().Stride < other.outer().Stride {
		l, other = other, l
	}
	outer := l.outer()
	if outer.Stride == 0 {
		return l.start < other.start+other.run && other.start < l.start+l.run
	}
	first, last := 0, outer.Count-1
	if o := other.outer(); o.Stride == outer.Stride {
		// Only the difference between the two indices matters.
		first, other = 1-o.Count, other.part(0)
	}
	// Keep the parts that reach into the other's extent.
	first = max(first, floorDiv(other.start-l.start-l.part(0).extent(), outer.Stride)+1)
	last = min(last, floorDiv(other.start+other.extent()-1-l.start, outer.Stride))
	if first <= last && len(l.levels) == 1 && len(other.levels) == 1 {
		return l.part(first).anyCopyIntersects(last-first+1, outer.Stride, other)
	}
	for i := first; i <= last; i++ {
		if l.part(i).Intersects(other) {
			return true
		}
	}
	return false
}

// anyCopyIntersects reports whether any of n copies of the run l, a stride apart, intersects the columns of other.
// Each copy reaches into other's extent.
func (l Layout) anyCopyIntersects(n, stride int, other Layout) bool {
	// A copy intersects a column if its last byte is less than reach past that column's start.
	period, reach := other.outer().Stride, l.run+other.run-1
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
