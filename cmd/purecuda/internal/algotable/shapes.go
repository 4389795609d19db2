package algotable

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/optable"
)

// Scaled returns a case with about factor times the elements. Its columns keep their height while there is more than one.
func Scaled(c optable.Case, factor float64) optable.Case {
	if factor == 1 {
		return c
	}
	n := int(min(max(math.Round(float64(c.Rows*c.Cols)*factor), 1), optable.MaxBytes))
	if c.Cols == 1 || n < c.Rows {
		c.Rows = min(n, math.MaxUint32)
	}
	if c.Cols > 1 {
		c.Cols = (n + c.Rows/2) / c.Rows
	}
	if mostA := Find(c.Op).mostA; mostA != nil {
		c.A = min(c.A, mostA(c.Rows))
	}
	return c
}

// Random returns a sweep's case, which depends only on the seed and its number.
func Random(number int, seed uint64, sizes optable.Sizes) (optable.Case, Variant) {
	r := rand.New(rand.NewPCG(seed, uint64(number)))
	between := func(least, most int) int { // uniform in its logarithm
		return min(most, int(float64(least)*math.Pow(float64(most+1)/float64(least), r.Float64())))
	}
	a, n := table[r.IntN(len(table))], numbers[r.IntN(len(numbers))]
	c, v := optable.Case{Op: a.Op}, Variant{Type: n.name}
	if len(a.With) > 0 {
		if v.With = a.With[r.IntN(len(a.With))]; v.With == babyBear {
			n, v.Type = uint32Type, uint32Type.name
		}
	}
	if a.anyData && r.IntN(4) == 0 {
		v.Data = dataKinds[1+r.IntN(len(dataKinds)-1)]
	}

	elements := between(sizes.Min, sizes.Max) / n.size
	if c.Rows = elements; !a.oneColumn {
		c.Rows = between(2, elements)
	}
	c.Cols = intmath.CeilDiv(elements, c.Rows)
	if a.mostA != nil {
		c.A = between(1, min(a.mostA(c.Rows), a.mostSweptA))
	}
	for _, at := range []*optable.Placement{&c.Src, &c.Dst} {
		if r.IntN(3) == 0 {
			at.Offset = between(1, 64)
		}
		if r.IntN(3) == 0 && !a.oneColumn {
			at.Gap = between(1, c.Rows)
		}
	}
	c.Name = fmt.Sprintf("sweep-%d-%s-%s", number, c.Op, v.Type)
	return c, v
}
