package algo

import (
	"github.com/purecuda/purecuda/algo/internal/histogram"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
)

// Histogram cuts [low, high) into as many even bins as counts has elements, and sets each to how many numbers
// of src are in its bin. NaNs and numbers outside the range are not counted, and -0 counts as +0.
//
// With width := (high-low)/float64(bins), bin i starts at low + float64(float64(i)*width), and the last ends at high.
// Every number is compared with those edges exactly, a 64-bit integer too, so all devices give the same counts.
// A range is refused if it is empty or infinite, or if a bin is narrower than two steps of a float64 at low or high.
func Histogram[T Number](s *driver.Stream, counts devmem.Mem[int64], src devmem.Mem[T], low, high float64) error {
	return result(s, "algo.Histogram", countInBins[T](stream(s), columnOf(counts), columnOf(src), low, high))
}

func countInBins[T Number](s *core.Stream, counts, src core.Matrix, low, high float64) error {
	s, err := core.Begin(s, writes("counts", &counts), reads("src", &src))
	if err != nil {
		return err
	}
	defer s.End()
	if counts.Empty() {
		return badShape("counts has 0 elements, so there are no bins over [%v, %v)", low, high)
	}
	bins, err := histogram.NewBins(low, high, counts.Rows)
	if err != nil {
		return err
	}
	if err := checkDisjoint("counts", &counts, "src", &src); err != nil {
		return err
	}
	return core.Overwritten(s, &counts, histogram.Count[T](s, counts.Mem, src.Mem, bins))
}
