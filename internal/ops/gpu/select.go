package gpu

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

var (
	selectKernels           = &remapKernels{words: newWordKernels("select"), runs: newKernel("select_runs")}
	selectTransposedKernels = &remapKernels{words: newWordKernels("select_transposed"), runs: newKernel("select_transposed_runs")}
)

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
	m := selectSource{source: newSource(&sel.Src), size: newDivisor(size), rows: uint64(sel.Src.Rows), list: sel.Rows.Mem.Addr()}
	if sel.ErrorSlots[0].Size() > 0 {
		m.unchecked, m.errorSlots = uint64(sel.Rows.Len), [2]uint64{sel.ErrorSlots[0].Addr(), sel.ErrorSlots[1].Addr()}
	}
	if sel.Transposed && sel.gainsFromTiles() {
		return sel.launchTiles(s, m)
	}
	access, uses := m.pattern(size, size), sel.Uses()
	access.scattered = !sel.Transposed || access.stride > lineBytes
	if !sel.Transposed {
		return launchRemap(s, selectKernels, &sel.Dst, selectMap{m}, access, uses[:]...)
	}
	// Rows that are near in src share its sectors and pages, so all rows take a few columns of src at a time.
	access.band = intmath.RoundUp(max(cacheBytes/8/max(sel.Src.Rows, 1), selectBand*size), sectorBytes)
	return launchRemap(s, selectTransposedKernels, &sel.Dst, selectTransposedMap{m}, access, uses[:]...)
}
