package simt

import (
	"reflect"
	"runtime"
)

// A Part is a box of indices that follow each other, counting with the first index fastest.
type Part struct {
	Number     int    // parts are numbered in the order of their indices
	Start, End [3]int // half-open
	Index      [3]int // the body keeps the indices that it is at here, for the report of a panic
	// If Marker is not nil, a call that is k lines after the third from Marker's, with k below Unrolled, has Index[0]+k.
	Marker   func()
	Unrolled int
	_        [64]byte // keeps the parts of two workers off one cache line
}

// unrolledCall returns which call of an unrolled loop the goroutine is panicking in, or 0.
func (p *Part) unrolledCall() int {
	if p.Marker == nil {
		return 0
	}
	marker := runtime.FuncForPC(reflect.ValueOf(p.Marker).Pointer())
	file, line := marker.FileLine(marker.Entry())
	for frame := range callers() {
		if k := frame.Line - (line + 3); frame.File == file && k >= 0 && k < p.Unrolled {
			return k
		}
	}
	return 0
}

// A Loop is a range of indices, cut into parts. The cuts depend only on the counts, so a reduction has one order.
type Loop struct {
	counts, size, parts [3]int
}

// A loop has at least minParts, if it has the indices, since each may be slow. More parts, up to about maxParts,
// have partSize indices each.
const (
	minParts = 256
	maxParts = 1 << 14
	partSize = 1 << 14
)

// NewLoop returns the loop over counts, which are positive and whose product is an int.
func NewLoop(counts [3]int) Loop {
	total := counts[0] * counts[1] * counts[2]
	indices := ceilDiv(total, min(max(total/partSize, minParts), maxParts))
	l := Loop{counts: counts}
	for axis, n := range counts {
		l.size[axis] = min(max(indices, 1), n)
		l.parts[axis] = ceilDiv(n, l.size[axis])
		indices /= n
	}
	return l
}

func ceilDiv(a, b int) int { return (a-1)/b + 1 }

// Parts returns the number of parts.
func (l Loop) Parts() int { return l.parts[0] * l.parts[1] * l.parts[2] }

// For runs every part of the loop. newBody is called for each worker, whose body is then called with *p set
// to one part after another. The error is a [*Panic].
func For(loop Loop, newBody func(p *Part) func()) error {
	l := &launch{tasks: loop.Parts(), maxWorkers: runtime.GOMAXPROCS(0)}
	l.work = func() {
		p := new(Part)
		defer func() {
			if value := recover(); value != nil {
				p.Index[0] += p.unrolledCall()
				l.fail(newPanic(value, p.Index, [3]int{}))
			}
		}()
		body := newBody(p)
		for task, ok := l.next(); ok; task, ok = l.next() {
			p.Number = task
			for axis, n := range position(task, loop.parts) {
				p.Start[axis] = n * loop.size[axis]
				p.End[axis] = p.Start[axis] + min(loop.size[axis], loop.counts[axis]-p.Start[axis])
			}
			body()
		}
	}
	return l.run(l.maxWorkers)
}
