package gpu

import "github.com/purecuda/purecuda/internal/core"

// Split puts limb k of src[i,j] at (i,j) in plane k of dst.
func Split(s *core.Stream, dst *core.Planar, src *core.Matrix) error {
	limb := dst.Elem
	var c stridedCopy
	c.start(&dst.Mem, &src.Mem, limb)
	c.add(axis{dst.Limbs, dst.PlaneStride * limb, limb})
	c.add(axis{dst.Rows, limb, src.Elem})
	c.add(axis{dst.Cols, dst.Stride * limb, pitch(src)})
	return c.launch(s)
}

// Join is the inverse of Split.
func Join(s *core.Stream, dst *core.Matrix, src *core.Planar) error {
	limb := src.Elem
	var c stridedCopy
	c.start(&dst.Mem, &src.Mem, limb)
	c.add(axis{src.Limbs, limb, src.PlaneStride * limb})
	c.add(axis{src.Rows, dst.Elem, limb})
	c.add(axis{src.Cols, pitch(dst), src.Stride * limb})
	return c.launch(s)
}
