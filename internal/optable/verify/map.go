// Package verify fills device memory with a pattern and checks what an operation made of it.
//
// It shares no code with package ops. Every byte is checked, on a GPU by a kernel and on the CPU in Go,
// so that a gigabyte takes a small part of the time that a benchmark of it does.
package verify

import "math/bits"

// Guard is how many bytes must lie before and after a result, to show that they were left alone.
const Guard = 1024

// A Map says where each element of a result comes from.
type Map struct {
	Elem     int      // bytes in an element
	Dst, Src int      // byte offsets of the first element on each side
	Axes     []Axis   // of the result, fastest first
	Indices  []uint32 // for an axis with Indexed
	From     Pattern  // what the source held
}

// An Axis is one dimension of a result. The fields after Src turn its index into the source's,
// in the order in which they stand; one that is 0 does nothing.
type Axis struct {
	Len      int
	Dst, Src int // strides, in elements
	// Of every Block indices only the first Kept have a source, and those are numbered without gaps.
	Block, Kept int
	Shift       int // added to the index
	Period      int // the index wraps here
	Reversed    int // the index has this many bits, which are reversed
	Indexed     int // if 1, the index is looked up in Indices
}

// What origin returns for an element without a source.
const (
	zeroed    = -1
	untouched = -2
)

// extent returns the number of elements from the result's first to its last.
func (m *Map) extent() int {
	n := 1
	for _, a := range m.Axes {
		n += (a.Len - 1) * a.Dst
	}
	return n
}

// origin returns the source of the element at that distance from the result's first.
func (m *Map) origin(at int) int {
	if at < 0 {
		return untouched
	}
	from, zero := 0, false
	for k := len(m.Axes) - 1; k >= 0; k-- {
		a := &m.Axes[k]
		i := at / a.Dst
		if at -= i * a.Dst; i >= a.Len {
			return untouched
		}
		if a.Block > 0 {
			zero = zero || i%a.Block >= a.Kept
			i = i/a.Block*a.Kept + i%a.Block
		}
		if i += a.Shift; a.Period > 0 {
			i %= a.Period
		}
		if a.Reversed > 0 {
			i = int(bits.Reverse64(uint64(i)) >> (64 - a.Reversed))
		}
		if a.Indexed == 1 {
			i = int(m.Indices[i])
		}
		from += i * a.Src
	}
	if zero {
		return zeroed
	}
	return from
}

// want writes what belongs at that distance from the result's first element.
func (m *Map) want(element []byte, at int) {
	switch from := m.origin(at); from {
	case zeroed:
		clear(element)
	case untouched:
		Poison.Read(element, m.Dst+at*m.Elem)
	default:
		m.From.Read(element, m.Src+from*m.Elem)
	}
}
