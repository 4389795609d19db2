package opstest

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/ops"
)

// TransposeInPlace is a case of ops.TransposeInPlace. The matrix has dst's skew, and no gaps.
func (u Setup) TransposeInPlace(rows, cols int) Case {
	u.Dst.Gap = 0
	u.Src = u.Dst
	c := u.Transpose(rows, cols)
	c.Name, c.inPlace = "TransposeInPlace", true
	c.call = func(s *driver.Stream, m, _ view) error {
		_, err := ops.TransposeInPlace(s, view{c.Src, m.mem}.matrix())
		return err
	}
	return c
}
