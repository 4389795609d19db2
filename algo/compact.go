package algo

import (
	"cmp"

	"github.com/purecuda/purecuda/algo/internal/compact"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
)

// Compact copies each src[i] for which keep[i] is true to the front of dst, in order, and sets count[0] to their number.
// The rest of dst stays as it is.
//
// keep is as long as src, and count has one element. dst is at least as long as src, since the host cannot know
// how many will be kept. It may start where src does.
func Compact[T any](s *driver.Stream, dst devmem.Mem[T], count devmem.Mem[int64], src devmem.Mem[T], keep devmem.Mem[bool]) error {
	return result(s, "algo.Compact", compactColumn(stream(s), columnOf(dst), columnOf(count), columnOf(src), columnOf(keep)))
}

func compactColumn(s *core.Stream, dst, count, src, keep core.Matrix) error {
	s, err := core.Begin(s, writes("dst", &dst), writes("count", &count), reads("src", &src), reads("keep", &keep))
	if err != nil {
		return err
	}
	defer s.End()
	switch {
	case keep.Rows != src.Rows:
		return badShape("keep has %d elements, but src has %d", keep.Rows, src.Rows)
	case dst.Rows < src.Rows:
		return badShape("dst has %d elements, but all %d of src may be kept", dst.Rows, src.Rows)
	case count.Rows != 1:
		return badShape("count has %d elements, but must have 1", count.Rows)
	}
	dst = dst.Sub(0, 0, src.Rows, 1)
	err = cmp.Or(
		checkSameOrDisjoint("dst", &dst, "src", &src), checkDisjoint("dst", &dst, "keep", &keep), checkDisjoint("dst", &dst, "count", &count),
		checkDisjoint("count", &count, "src", &src), checkDisjoint("count", &count, "keep", &keep))
	if err != nil {
		return err
	}
	job := compact.Job{Dst: dst.Mem, Count: count.Mem, Src: src.Mem, Keep: keep.Mem, Len: src.Rows, Size: src.Elem}
	return core.Overwritten(s, &count, compact.Enqueue(s, &job))
}
