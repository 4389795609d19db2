// Package opstest checks the operations of package ops against plain loops.
package opstest

import (
	"bytes"
	"fmt"
	"math/rand/v2"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/views"
)

// Element stands in for element types of every size up to its own: package ops takes the size from the view.
type Element [600]byte

// A Placing says how a view lies in its memory.
type Placing struct {
	Skew int // bytes by which it starts past an aligned address
	Gap  int // elements after each column, and after each higher dimension
}

// A Layout is a strided view, with the fastest axis first.
type Layout struct {
	Size, Skew    int // bytes
	Dims, Strides []int
}

func (p Placing) layout(size int, dims ...int) Layout {
	l := Layout{Size: size, Skew: p.Skew, Dims: dims}
	stride := 1
	for _, dim := range dims {
		l.Strides = append(l.Strides, stride)
		stride = stride*dim + p.Gap
	}
	return l
}

// offset returns the bytes from the first element to the one at index.
func (l Layout) offset(index ...int) int {
	n := 0
	for k, i := range index {
		n += i * l.Strides[k]
	}
	return n * l.Size
}

// each calls visit with every index.
func (l Layout) each(visit func(index []int)) {
	index := make([]int, len(l.Dims))
	var loop func(k int)
	loop = func(k int) {
		if k < 0 {
			visit(index)
			return
		}
		for index[k] = 0; index[k] < l.Dims[k]; index[k]++ {
			loop(k - 1)
		}
	}
	loop(len(index) - 1)
}

// extent returns the bytes from the first element to the end of the last.
func (l Layout) extent() int {
	last := make([]int, len(l.Dims))
	for k, dim := range l.Dims {
		if dim == 0 {
			return 0
		}
		last[k] = dim - 1
	}
	return l.offset(last...) + l.Size
}

// A view is a layout over device memory.
type view struct {
	Layout
	mem core.Window
}

func (v view) matrix() views.Matrix[Element] {
	return core.Seal[views.Matrix[Element]](core.Matrix{Mem: v.mem, Elem: v.Size, Rows: v.Dims[0], Cols: v.Dims[1], Stride: v.Strides[1]})
}

func (v view) planar() views.Planar[Element] {
	return core.Seal[views.Planar[Element]](core.Planar{
		Mem: v.mem, Elem: v.Size, Rows: v.Dims[0], Cols: v.Dims[1], Limbs: v.Dims[2], Stride: v.Strides[1], PlaneStride: v.Strides[2],
	})
}

func (v view) array() views.Array[Element] {
	a := core.Array{Mem: v.mem, Elem: v.Size, Rank: len(v.Dims), ColMajor: true}
	copy(a.Dims[:], v.Dims)
	copy(a.Strides[:], v.Strides)
	return core.Seal[views.Array[Element]](a)
}

// A Case is one call, and what it must give.
type Case struct {
	Name     string
	Dst, Src Layout
	inPlace  bool // src is dst
	call     func(s *driver.Stream, dst, src view) error
	// from returns the offset in src of the element that belongs at an index of dst, or zero.
	from  func(index []int) int
	value []byte // takes the place of src
}

// zero is the offset of an element of zeros.
const zero = -1

func (c Case) String() string { return fmt.Sprintf("%s dst %+v src %+v", c.Name, c.Dst, c.Src) }

// guardBytes lie on each side of dst. src has none after it, so that the emulator sees a read past its end.
const guardBytes = 256

// Check makes the call on random bytes. All of dst's memory must then be what a plain loop makes of it.
func (c Case) Check(t require.TestingT, s *driver.Stream) {
	c.CheckWith(t, s, func(call func(*driver.Stream) error) error { return call(s) })
}

// CheckWith is Check, but leaves it to enqueue to make the call's work happen on s.
func (c Case) CheckWith(t require.TestingT, s *driver.Stream, enqueue func(call func(*driver.Stream) error) error) {
	dstStart := guardBytes + c.Dst.Skew
	before, source := noise(1, dstStart+c.Dst.extent()+guardBytes), noise(2, c.Src.Skew+c.Src.extent())
	dstBuffer, err := devmem.Upload(s, before)
	require.NoError(t, err)
	defer dstBuffer.Free()
	srcBuffer, err := devmem.Upload(s, source)
	require.NoError(t, err)
	defer srcBuffer.Free()

	dst := view{c.Dst, unwrap.Mem(dstBuffer).Mem.Sub(dstStart, c.Dst.extent())}
	src := view{c.Src, unwrap.Mem(srcBuffer).Mem.Sub(c.Src.Skew, c.Src.extent()).ReadOnly()}
	source = source[c.Src.Skew:]
	if c.inPlace {
		src, source = dst, before[dstStart:]
	} else if c.value != nil {
		source = c.value
	}
	require.NoError(t, enqueue(func(s *driver.Stream) error { return c.call(s, dst, src) }), c)
	got, err := dstBuffer.Download(s)
	require.NoError(t, err, c)

	want := bytes.Clone(before)
	c.apply(want[dstStart:], source)
	for at := range want {
		if got[at] != want[at] {
			require.Failf(t, "wrong result", "%v: byte %d from the start of dst is %#x, want %#x", c, at-dstStart, got[at], want[at])
		}
	}
}

// apply is the plain loop.
func (c Case) apply(dst, src []byte) {
	c.Dst.each(func(index []int) {
		element := dst[c.Dst.offset(index...):][:c.Dst.Size]
		if from := c.from(index); from == zero {
			clear(element)
		} else {
			copy(element, src[from:][:c.Dst.Size])
		}
	})
}

func noise(seed byte, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // it cannot fail
	return data
}
