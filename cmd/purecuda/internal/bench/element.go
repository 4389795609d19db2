package bench

import (
	"github.com/purecuda/purecuda/cmd/purecuda/internal/cases"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/views"
)

// element stands in for the element type of every size. Package ops takes the size from a view and
// not from its type, and 64 instantiations of the views would add a minute to each build.
type element [cases.MaxElem]byte

func matrix(block devmem.Slice[byte], l cases.Layout) views.Matrix[element] {
	mem := core.Open(block.Range(l.Start, l.Start+l.Extent())).Mem
	return core.Seal[views.Matrix[element]](core.Matrix{Mem: mem, Elem: l.Elem, Rows: l.Rows, Cols: l.Cols, Stride: l.Stride})
}

func array(block devmem.Slice[byte], l cases.Layout, dims []int) views.Array[element] {
	a := core.Array{Mem: core.Open(matrix(block, l)).Mem, Elem: l.Elem, Rank: len(dims)}
	copy(a.Dims[:], dims)
	copy(a.Strides[:], l.Strides(dims))
	return core.Seal[views.Array[element]](a)
}

func span(block devmem.Host[byte], l cases.Layout) devmem.Host[element] {
	mem := core.Open(block.Range(l.Start, l.Start+l.Extent())).Mem
	return core.Seal[devmem.Host[element]](core.Span{Mem: mem, Len: l.Rows * l.Cols})
}
