package gpu

import "github.com/purecuda/purecuda/internal/core"

// Split puts limb k of src[i,j] at (i,j) in plane k of dst.
func Split(s *core.Stream, dst *core.Planar, src *core.Matrix) error {
	limb := dst.Elem
	m := move{dst: dst.Mem, src: src.Mem, size: limb}
	m.add(axis{dst.Limbs, dst.PlaneStride * limb, limb})
	m.add(axis{dst.Rows, limb, src.Elem})
	m.add(axis{dst.Cols, dst.Stride * limb, pitch(src)})
	return m.launch(s)
}

// Join is the inverse of Split.
func Join(s *core.Stream, dst *core.Matrix, src *core.Planar) error {
	limb := src.Elem
	m := move{dst: dst.Mem, src: src.Mem, size: limb}
	m.add(axis{src.Limbs, limb, src.PlaneStride * limb})
	m.add(axis{src.Rows, dst.Elem, limb})
	m.add(axis{src.Cols, pitch(dst), src.Stride * limb})
	return m.launch(s)
}
