package verify

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
)

// ErrWrong means that a result is not what its map says.
var ErrWrong = errors.New("wrong result")

// Check waits for the stream and compares the result in mem with the map.
// The gaps in the result, and the guards on both sides of it, must still hold [Poison].
func (m *Map) Check(s *driver.Stream, mem devmem.Slice[byte]) error {
	margin := Guard / m.Elem
	first, n := -margin, m.extent()+2*margin
	if err := mem.Range(m.Dst+first*m.Elem, m.Dst+(first+n)*m.Elem).Err(); err != nil {
		return err
	}
	if onHost(s) {
		return inPieces(n, m.Elem, func(start int, piece []byte) error { return m.compare(s, mem, first+start, piece) })
	}
	wrong, err := m.search(s, mem, first, n)
	if err != nil || wrong == math.MaxInt64 {
		return err
	}
	if err := m.compare(s, mem, int(wrong), make([]byte, m.Elem)); err != nil {
		return err
	}
	return fmt.Errorf("%w: the element at offset %d was wrong when first read, and right when read again", ErrWrong, wrong)
}

// search runs the kernel over n elements from first on. It returns the first wrong one, or math.MaxInt64.
func (m *Map) search(s *driver.Stream, mem devmem.Slice[byte], first, n int) (int64, error) {
	axes, axesErr := devmem.Upload(s, m.Axes)
	indices, indicesErr := devmem.Upload(s, m.Indices)
	wrong, wrongErr := devmem.Upload(s, []int64{math.MaxInt64})
	defer func() { _ = errors.Join(axes.Free(), indices.Free(), wrong.Free()) }() // fails only for a buffer that was never made
	if err := errors.Join(axesErr, indicesErr, wrongErr); err != nil {
		return 0, err
	}
	job := kernelJob{
		Elem: int64(m.Elem), Dst: int64(m.Dst), Src: int64(m.Src), Rank: int64(len(m.Axes)),
		First: int64(first), End: int64(first + n), From: uint64(m.From), Poison: uint64(Poison),
	}
	if err := kernelSearch(s, grid(s, n), job, axes, indices, mem, wrong); err != nil {
		return 0, err
	}
	var found [1]int64
	err := wrong.CopyTo(s, found[:])
	return found[0], err
}

// compare downloads the elements from first on into got, and reports the first wrong one.
func (m *Map) compare(s *driver.Stream, mem devmem.Slice[byte], first int, got []byte) error {
	start := m.Dst + first*m.Elem
	if err := mem.Range(start, start+len(got)).CopyTo(s, got); err != nil {
		return err
	}
	want := make([]byte, m.Elem)
	for at := first; len(got) > 0; at, got = at+1, got[m.Elem:] {
		if m.want(want, at); !bytes.Equal(got[:m.Elem], want) {
			return fmt.Errorf("%w: %s is %x, want %x", ErrWrong, m.describe(at), got[:m.Elem], want)
		}
	}
	return nil
}

func (m *Map) describe(at int) string {
	if m.origin(at) == untouched {
		return fmt.Sprintf("the element at offset %d, which is outside the result,", at)
	}
	index := make([]int, len(m.Axes))
	for k, a := range slices.Backward(m.Axes) {
		index[k], at = at/a.Dst, at%a.Dst
	}
	return fmt.Sprintf("element %v", index)
}
