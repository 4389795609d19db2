package cpu

// Copy sets dst[i,j] = src[i,j].
func Copy(dst, src Matrix) { Collapse(dst, src, 1) }

// Collapse sets dst[i,j] = src[i*step, j].
func Collapse(dst, src Matrix, step int) {
	stridedCopy(dst.Data, src.Data, dst.Elem, axis{dst.Rows, dst.Elem, step * src.Elem}, axis{dst.Cols, dst.pitch(), src.pitch()})
}

// Transpose sets dst[j,i] = src[i,j].
func Transpose(dst, src Matrix) {
	stridedCopy(dst.Data, src.Data, dst.Elem, axis{dst.Rows, dst.Elem, src.pitch()}, axis{dst.Cols, dst.pitch(), src.Elem})
}

// Permute makes axis k of dst axis axes[k] of src. The rank is at most 8.
func Permute(dst, src Array, axes []int) {
	var all [maxAxes]axis
	for k, from := range axes {
		all[k] = axis{dst.Dims[k], dst.Strides[k] * dst.Elem, src.Strides[from] * src.Elem}
	}
	stridedCopy(dst.Data, src.Data, dst.Elem, all[:len(axes)]...)
}

// Split sets dst[i, n*j+k] to limb k of src[i,j], whose elements are n of dst's.
func Split(dst, src Matrix) { SplitPlanar(planesOf(dst, src), src) }

// Join is the inverse of Split.
func Join(dst, src Matrix) { JoinPlanar(dst, planesOf(src, dst)) }

// planesOf returns the columns of limbs as the planes of a matrix like whole.
func planesOf(limbs, whole Matrix) Planar {
	if limbs.empty() {
		return Planar{}
	}
	n := whole.Elem / limbs.Elem
	return Planar{Matrix{limbs.Data, limbs.Elem, whole.Rows, whole.Cols, n * limbs.Stride}, n, limbs.Stride}
}

// SplitPlanar puts limb k of src[i,j] at (i,j) in plane k of dst.
func SplitPlanar(dst Planar, src Matrix) {
	axes := limbAxes(dst, src)
	stridedCopy(dst.Data, src.Data, dst.Elem, axes[:]...)
}

// JoinPlanar is the inverse of SplitPlanar.
func JoinPlanar(dst Matrix, src Planar) {
	axes := limbAxes(src, dst)
	for k, a := range axes {
		axes[k] = axis{a.n, a.src, a.dst}
	}
	stridedCopy(dst.Data, src.Data, src.Elem, axes[:]...)
}

func limbAxes(dst Planar, src Matrix) [3]axis {
	return [3]axis{
		{dst.Rows, dst.Elem, src.Elem},
		{dst.Limbs, dst.PlaneStride * dst.Elem, dst.Elem},
		{dst.Cols, dst.pitch(), src.pitch()},
	}
}
