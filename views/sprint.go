package views

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
)

// These are NumPy's defaults.
const (
	mostPrinted = 1000 // a view of more elements is cut short
	edgeItems   = 3    // what is then left at each end of an axis
	lineWidth   = 75
)

// Sprint waits for the stream's earlier work and returns the elements as NumPy prints them, a row to a line.
// It is meant for debugging. Of more than 1000 elements, it downloads and shows only the first and last
// three along each axis. An element is formatted by its String method, or else as by %v.
func (m Matrix[T]) Sprint(s *driver.Stream) (string, error) {
	return m.Array(ColMajor).sprint(s, "Matrix.Sprint")
}

// Sprint is [Matrix.Sprint].
func (v Vector[T]) Sprint(s *driver.Stream) (string, error) {
	return v.Matrix().Array(ColMajor).Index(0).sprint(s, "Vector.Sprint")
}

// Sprint is [Matrix.Sprint]. The last axis runs along a line, in either order.
func (a Array[T]) Sprint(s *driver.Stream) (string, error) { return a.sprint(s, "Array.Sprint") }

func (a Array[T]) sprint(s *driver.Stream, call string) (string, error) {
	return sprint(s, call, a.core().Mem, a.Dims(), a.texts)
}

// Sprint is [Matrix.Sprint], with the limbs of each element in parentheses.
func (p Planar[B]) Sprint(s *driver.Stream) (string, error) {
	return sprint(s, "Planar.Sprint", p.core().Mem, []int{p.Rows(), p.Cols()}, func(s *driver.Stream, start, end []int) ([]string, error) {
		limbs := make([][]string, (end[0]-start[0])*(end[1]-start[1]))
		for k := range p.Limbs() {
			plane, err := p.Plane(k).Array(ColMajor).texts(s, start, end)
			if err != nil {
				return nil, err
			}
			for i, text := range plane {
				limbs[i] = append(limbs[i], text)
			}
		}
		texts := make([]string, len(limbs))
		for i := range limbs {
			texts[i] = "(" + strings.Join(limbs[i], " ") + ")"
		}
		return texts, nil
	})
}

// Sprint is [Matrix.Sprint].
func (t Tagged) Sprint(s *driver.Stream) (string, error) {
	return sprint(s, "Tagged.Sprint", t.data, []int{t.len}, func(s *driver.Stream, start, end []int) ([]string, error) {
		values := make([]any, end[0]-start[0])
		err := t.Chunk(start[0], len(values)).copy(s, outOfView, values)
		texts := make([]string, len(values))
		for i := range values {
			texts[i] = textOf(&values[i])
		}
		return texts, err
	})
}

// A boxReader formats the elements from start up to end along each axis, with the last axis fastest.
type boxReader func(s *driver.Stream, start, end []int) ([]string, error)

// texts is the array's boxReader.
func (a Array[T]) texts(s *driver.Stream, start, end []int) ([]string, error) {
	for axis := range start {
		a = a.Range(axis, start[axis], end[axis])
	}
	values, dims := make([]T, a.Len()), a.Dims()
	if err := a.copy(s, outOfView, pageable(values)); err != nil {
		return nil, err
	}
	texts := make([]string, len(values))
	for n := range values {
		place := n
		if a.Order() == ColMajor {
			place = 0
			for axis, rest := 0, n; axis < len(dims); axis, rest = axis+1, rest/dims[axis] {
				place = place*dims[axis] + rest%dims[axis]
			}
		}
		texts[place] = textOf(&values[n])
	}
	return texts, nil
}

// textOf also finds a String method that takes a pointer, as those of field elements do.
func textOf[T any](p *T) string {
	if stringer, ok := any(p).(fmt.Stringer); ok {
		return stringer.String()
	}
	return fmt.Sprint(*p)
}

func sprint(s *driver.Stream, call string, view core.Window, dims []int, read boxReader) (string, error) {
	text := "[]"
	err := outOfView.inSteps(s, view, func(s *driver.Stream) error {
		if slices.Contains(dims, 0) {
			return nil
		}
		e := newExcerpt(dims)
		texts, err := e.read(s, read, make([]int, len(dims)), slices.Clone(dims), 0)
		if err == nil {
			text = e.format(texts)
		}
		return err
	})
	if err != nil {
		return "", result(s, call, err)
	}
	return text, nil
}

// An excerpt is the part of a view that is printed.
type excerpt struct {
	dims  []int // of the view
	shown []int // less than dims where an axis has lost its middle
}

func newExcerpt(dims []int) excerpt {
	e := excerpt{dims, slices.Clone(dims)}
	if n, _ := core.Count(dims...); n > mostPrinted { // it was checked when the view was made
		for axis, dim := range dims {
			e.shown[axis] = min(dim, 2*edgeItems)
		}
	}
	return e
}

func (e excerpt) isCut(axis int) bool { return e.shown[axis] < e.dims[axis] }

// read returns what is shown of a box that is whole from axis on, with the last axis fastest.
func (e excerpt) read(s *driver.Stream, read boxReader, start, end []int, axis int) ([]string, error) {
	for axis < len(e.dims) && !e.isCut(axis) {
		axis++
	}
	if axis == len(e.dims) {
		return read(s, start, end)
	}
	var edges [2][]string
	for i, first := range [2]int{0, e.dims[axis] - edgeItems} {
		start[axis], end[axis] = first, first+edgeItems
		var err error
		if edges[i], err = e.read(s, read, start, end, axis+1); err != nil {
			return nil, err
		}
	}
	// The two edges take turns, once for each index of the axes before this one.
	inner, _ := core.Count(e.shown[axis+1:]...)
	run := edgeItems * inner
	var texts []string
	for at := 0; at < len(edges[0]); at += run {
		texts = append(append(texts, edges[0][at:at+run]...), edges[1][at:at+run]...)
	}
	return texts, nil
}

// format pads the texts to one width, and puts them in brackets.
func (e excerpt) format(texts []string) string {
	width := 0
	for _, text := range texts {
		width = max(width, utf8.RuneCountInString(text))
	}
	for i, text := range texts {
		texts[i] = fmt.Sprintf("%*s", width, text)
	}
	return e.bracket(texts, 0)
}

// bracket lays out the texts of one part, whose first axis is axis.
func (e excerpt) bracket(texts []string, axis int) string {
	rank := len(e.dims)
	if axis == rank {
		return texts[0]
	}
	var parts []string
	for part := range slices.Chunk(texts, len(texts)/e.shown[axis]) {
		parts = append(parts, e.bracket(part, axis+1))
	}
	if e.isCut(axis) {
		parts = slices.Insert(parts, edgeItems, "...")
	}
	indent := strings.Repeat(" ", axis+1)
	if axis < rank-1 {
		return "[" + strings.Join(parts, strings.Repeat("\n", rank-1-axis)+indent) + "]"
	}
	return "[" + strings.Join(wrap(parts, lineWidth-2*rank), "\n"+indent) + "]"
}

// wrap joins words into lines of at most that width, or else of one word.
func wrap(words []string, width int) []string {
	lines := []string{words[0]}
	for _, word := range words[1:] {
		if last := &lines[len(lines)-1]; utf8.RuneCountInString(*last+word) < width {
			*last += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
