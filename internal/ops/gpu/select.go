package gpu

import (
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

var (
	selectKernels           = &remapKernels{words: newWordKernels("select"), runs: newKernel("select_runs")}
	selectTransposedKernels = &remapKernels{words: newWordKernels("select_transposed"), runs: newKernel("select_transposed_runs")}
)

// A RowList says which rows SelectRows picks, and how.
type RowList struct {
	Indices    core.Span // of type uint32, on the device
	Transposed bool      // whether each picked row is a column of dst
	// Errors is where the kernel reports an index that is out of range. It is zero if the host checked Indices.
	Errors core.ErrorArgs
}

// Uses returns the memory that a selection touches: dst, src and the indices.
func (l *RowList) Uses(dst, src *core.Matrix) [3]core.Use {
	return [...]core.Use{writes(dst.Mem), reads(src.Mem), {Name: "rows", Mem: l.Indices.Mem}}
}

// A selection is the operands of SelectRows.
type selection struct {
	dst, src *core.Matrix
	rows     *RowList
}

// SelectRows sets dst[k,j], or dst[j,k] if the list says so, to src[rows.Indices[k], j].
func SelectRows(s *core.Stream, dst, src *core.Matrix, rows *RowList) error {
	size := dst.Elem
	m := selectSource{source: newSource(src), size: newDivisor(size), rows: uint64(src.Rows), list: rows.Indices.Mem.Addr()}
	if e := &rows.Errors; e.Slot != 0 {
		m.unchecked, m.errors = uint64(rows.Indices.Len), errorArgs{slot: e.Slot, launch: e.Launch, dst: e.Dst}
	}
	if sel := (selection{dst, src, rows}); rows.Transposed && sel.gainsFromTiles() {
		return sel.launchTiles(s, m)
	}
	access, uses := m.pattern(size, size), rows.Uses(dst, src)
	access.scattered = !rows.Transposed || access.stride > lineBytes
	if !rows.Transposed {
		return launchRemap(s, selectKernels, dst, selectMap{m}, access, uses[:]...)
	}
	// Rows that are near in src share its sectors and pages, so all rows take a few columns of src at a time.
	access.band = intmath.RoundUp(max(cacheBytes/8/max(src.Rows, 1), selectBand*size), sectorBytes)
	return launchRemap(s, selectTransposedKernels, dst, selectTransposedMap{m}, access, uses[:]...)
}
