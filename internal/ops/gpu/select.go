package gpu

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

var (
	selectKernels           = &remapKernels{words: newWordKernels("select"), runs: newKernel("select_runs")}
	selectTransposedKernels = &remapKernels{words: newWordKernels("select_transposed"), runs: newKernel("select_transposed_runs")}
)

// selectionMap is Selection in ptx/select.cu.
type selectionMap struct {
	source
	size                  divisor
	rows, list, unchecked uint64
	alarms                [2]uint64
}

// A Selection is the operands of SelectRows.
type Selection struct {
	Dst, Src   core.Matrix
	Rows       core.Span // indices of type uint32, on the device
	Transposed bool      // whether each picked row is a column of Dst
	// ErrorSlots get a core.ErrorRecord of an index that is out of range. They are empty if the host checked Rows.
	ErrorSlots [2]core.Window
}

// Uses returns the memory that a selection touches: Dst, Src, Rows and the error slots.
func (sel *Selection) Uses() [5]core.Use {
	return [...]core.Use{
		writes(sel.Dst.Mem), reads(sel.Src.Mem), {Name: "rows", Mem: sel.Rows.Mem},
		{Mem: sel.ErrorSlots[0], Access: core.Write}, {Mem: sel.ErrorSlots[1], Access: core.Write},
	}
}

// SelectRows sets Dst[k,j], or Dst[j,k] if it is transposed, to Src[Rows[k], j].
func SelectRows(s *core.Stream, sel *Selection) error {
	size := sel.Dst.Elem
	m := selectionMap{source: newSource(&sel.Src), size: newDivisor(size), rows: uint64(sel.Src.Rows), list: sel.Rows.Mem.Addr()}
	if sel.ErrorSlots[0].Size() > 0 {
		m.unchecked, m.alarms = uint64(sel.Rows.Len), [2]uint64{sel.ErrorSlots[0].Addr(), sel.ErrorSlots[1].Addr()}
	}
	if sel.Transposed && sel.gainsFromTiles() {
		return sel.launchTiles(s, m)
	}
	kernels, x := selectKernels, m.texture(size, size)
	x.scattered = !sel.Transposed || x.stride > lineBytes
	if sel.Transposed {
		// Rows that are near in src share its sectors and pages, so all rows take a few columns of src at a time.
		kernels, x.band = selectTransposedKernels, intmath.RoundUp(max(cacheBytes/8/max(sel.Src.Rows, 1), selectBand*size), sectorBytes)
	}
	uses := sel.Uses()
	return launchRemap(s, kernels, &sel.Dst, m, x, uses[:]...)
}
