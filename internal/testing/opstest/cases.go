package opstest

import (
	"fmt"
	"math/bits"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// A Setup is what every case has: the bytes in an element, and how the views lie. Its methods make cases;
// their rows and cols are src's unless they say otherwise.
type Setup struct {
	Size     int
	Dst, Src Placing
}

type matrixCall func(s *driver.Stream, dst, src views.View[Element]) error

// matrices returns a case in which dst[i,j] is the element of src that from names, or zero if that is outside src.
func (u Setup) matrices(name string, dstRows, dstCols, rows, cols int, call matrixCall, from func(i, j int) (int, int)) Case {
	src := u.Src.layout(u.Size, rows, cols)
	return Case{
		Name: name, Dst: u.Dst.layout(u.Size, dstRows, dstCols), Src: src,
		call: func(s *driver.Stream, dst, src view) error { return call(s, dst.matrix(), src.matrix()) },
		from: func(index []int) int {
			if i, j := from(index[0], index[1]); i < rows && j < cols {
				return src.offset(i, j)
			}
			return zero
		},
	}
}

func same(i, j int) (int, int) { return i, j }

// Transpose is a case of ops.Transpose.
func (u Setup) Transpose(rows, cols int) Case {
	return u.matrices("Transpose", cols, rows, rows, cols, ops.Transpose, func(i, j int) (int, int) { return j, i })
}

// Copy is a case of ops.Copy.
func (u Setup) Copy(rows, cols int) Case {
	return u.matrices("Copy", rows, cols, rows, cols, ops.Copy, same)
}

// Pad is a case of ops.Pad.
func (u Setup) Pad(rows, cols, dstRows, dstCols int) Case {
	return u.matrices("Pad", dstRows, dstCols, rows, cols, ops.Pad, same)
}

// RotatePad is a case of ops.RotatePad.
func (u Setup) RotatePad(blocks, domain, padded, cols int) Case {
	rows := blocks * domain
	call := func(s *driver.Stream, dst, src views.View[Element]) error { return ops.RotatePad(s, dst, src, domain) }
	return u.matrices(fmt.Sprint("RotatePad ", domain), blocks*padded, cols, rows, cols, call, func(i, j int) (int, int) {
		if i%padded >= domain {
			return rows, j
		}
		return (i/padded*domain + i%padded + 1) % rows, j
	})
}

// Collapse is a case of ops.Collapse.
func (u Setup) Collapse(rows, cols, step int) Case {
	call := func(s *driver.Stream, dst, src views.View[Element]) error { return ops.Collapse(s, dst, src, step) }
	return u.matrices(fmt.Sprint("Collapse ", step), (rows+step-1)/step, cols, rows, cols, call, func(i, j int) (int, int) { return i * step, j })
}

// Broadcast is a case of ops.Broadcast.
func (u Setup) Broadcast(rows, cols, dstRows, dstCols int) Case {
	return u.matrices("Broadcast", dstRows, dstCols, rows, cols, ops.Broadcast, func(i, j int) (int, int) { return i % rows, j % cols })
}

// Lift is a case of ops.Lift.
func (u Setup) Lift(rows, cols, height int) Case {
	u.Src = u.Dst
	call := func(s *driver.Stream, m, _ views.View[Element]) error { return ops.Lift(s, m, height) }
	c := u.matrices(fmt.Sprint("Lift ", height), rows, cols, rows, cols, call, func(i, j int) (int, int) { return i % height, j })
	c.inPlace = true
	return c
}

// BitReverse is a case of ops.BitReverse with 2^rowBits rows.
func (u Setup) BitReverse(rowBits, cols int, inPlace bool) Case {
	if inPlace {
		u.Src = u.Dst
	}
	c := u.matrices(fmt.Sprint("BitReverse, in place: ", inPlace), 1<<rowBits, cols, 1<<rowBits, cols, ops.BitReverse, func(i, j int) (int, int) {
		return int(bits.Reverse64(uint64(i)) >> (64 - rowBits)), j
	})
	c.inPlace = inPlace
	return c
}

// Fill is a case of ops.Fill; rows and cols are dst's.
func (u Setup) Fill(rows, cols int) Case {
	value := Element(noise(3, len(Element{})))
	call := func(s *driver.Stream, dst, _ views.View[Element]) error { return ops.Fill(s, dst, value) }
	c := u.matrices("Fill", rows, cols, 1, 1, call, func(int, int) (int, int) { return 0, 0 })
	c.value = value[:]
	return c
}

// SelectRows is a case of ops.SelectRows.
func (u Setup) SelectRows(rows, cols int, list []uint32, onDevice bool) Case {
	call := withList(ops.SelectRows, list, onDevice)
	return u.matrices("SelectRows", len(list), cols, rows, cols, call, func(k, j int) (int, int) { return int(list[k]), j })
}

// SelectRowsTransposed is a case of ops.SelectRowsTransposed.
func (u Setup) SelectRowsTransposed(rows, cols int, list []uint32, onDevice bool) Case {
	call := withList(ops.SelectRowsTransposed, list, onDevice)
	return u.matrices("SelectRowsTransposed", cols, len(list), rows, cols, call, func(j, k int) (int, int) { return int(list[k]), j })
}

type selectCall func(s *driver.Stream, dst, src views.View[Element], rows devmem.Span[uint32]) error

func withList(call selectCall, list []uint32, onDevice bool) matrixCall {
	return func(s *driver.Stream, dst, src views.View[Element]) error {
		if !onDevice {
			return call(s, dst, src, devmem.HostOf(list))
		}
		uploaded, err := devmem.Upload(s.Device().Stream(), list) // s may be recording
		if err != nil {
			return err
		}
		defer uploaded.Free()
		return call(s, dst, src, uploaded)
	}
}

// Split is a case of ops.Split, or of ops.SplitPlanar. The setup's size is a limb's.
func (u Setup) Split(rows, cols, limbs int, planar bool) Case {
	src := u.Src.layout(u.Size*limbs, rows, cols)
	if planar {
		return Case{
			Name: "SplitPlanar", Dst: u.Dst.layout(u.Size, rows, cols, limbs), Src: src,
			call: func(s *driver.Stream, dst, src view) error { return ops.SplitPlanar(s, dst.planar(), src.matrix()) },
			from: func(at []int) int { return src.offset(at[0], at[1]) + at[2]*u.Size },
		}
	}
	return Case{
		Name: "Split", Dst: u.Dst.layout(u.Size, rows, cols*limbs), Src: src,
		call: func(s *driver.Stream, dst, src view) error { return ops.Split(s, dst.matrix(), src.matrix()) },
		from: func(at []int) int { return src.offset(at[0], at[1]/limbs) + at[1]%limbs*u.Size },
	}
}

// Join is a case of ops.Join, or of ops.JoinPlanar. The setup's size is a limb's, and rows and cols are dst's.
func (u Setup) Join(rows, cols, limbs int, planar bool) Case {
	whole := u.Dst.layout(u.Size*limbs, rows, cols)
	asWhole := func(v view) views.Matrix[Element] { return view{whole, v.mem}.matrix() }
	// The plain loop goes limb by limb.
	dst := Layout{u.Size, whole.Skew, []int{limbs, rows, cols}, []int{1, limbs, limbs * whole.Strides[1]}}
	if planar {
		src := u.Src.layout(u.Size, rows, cols, limbs)
		return Case{
			Name: "JoinPlanar", Dst: dst, Src: src,
			call: func(s *driver.Stream, dst, src view) error { return ops.JoinPlanar(s, asWhole(dst), src.planar()) },
			from: func(at []int) int { return src.offset(at[1], at[2], at[0]) },
		}
	}
	src := u.Src.layout(u.Size, rows, cols*limbs)
	return Case{
		Name: "Join", Dst: dst, Src: src,
		call: func(s *driver.Stream, dst, src view) error { return ops.Join(s, asWhole(dst), src.matrix()) },
		from: func(at []int) int { return src.offset(at[1], at[2]*limbs+at[0]) },
	}
}

// Permute is a case of ops.Permute on column-major arrays.
func (u Setup) Permute(dims []int, axes ...int) Case {
	src, permuted := u.Src.layout(u.Size, dims...), make([]int, len(dims))
	for k, axis := range axes {
		permuted[k] = dims[axis]
	}
	return Case{
		Name: fmt.Sprint("Permute ", axes), Dst: u.Dst.layout(u.Size, permuted...), Src: src,
		call: func(s *driver.Stream, dst, src view) error { return ops.Permute(s, dst.array(), src.array(), axes...) },
		from: func(at []int) int {
			index := make([]int, len(at))
			for k, axis := range axes {
				index[axis] = at[k]
			}
			return src.offset(index...)
		},
	}
}
