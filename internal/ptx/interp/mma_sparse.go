package interp

import "github.com/purecuda/purecuda/internal/ptx/syntax"

// sparsity says where the elements of a sparse A belong. A keeps two of each four
// elements of a row, or for tf32 one of each two, and four bits of metadata say which.
type sparsity struct {
	*product
	metadata  int  // the argument
	firstLane int  // of those in each four that hold it
	ordered   bool // each pair must be in increasing order
}

// denseColumns is operands.columns for every row of a dense A.
var denseColumns = func() (all [64]uint8) {
	for i := range all {
		all[i] = uint8(i)
	}
	return all
}()

// kept is the number of elements that four bits of metadata describe.
func (s *sparsity) kept() int { return min(32/s.a.bits, 2) }

func (d *decoder) sparsity(p *product, metadata, selector syntax.Operand, ordered bool) *sparsity {
	s := &sparsity{product: p, metadata: len(d.in.args), ordered: ordered}
	d.read(metadata, b32)
	lanes := p.a.length / s.kept() / 4 // two rows of 4-bit fields, over registers of 32 bits
	s.firstLane = lanes * int(d.literal(selector, uint64(4/lanes-1)))
	return s
}

// field returns where the metadata of a row's ith group of elements is.
func (s *sparsity) field(row, i int) (lane, shift int) {
	lane = row%8*4 + s.firstLane
	if s.a.bits == 8 { // a register has eight fields of one row, and not four of each of two
		return lane + i/8*2 + row/8, i % 8 * 4
	}
	return lane + i/4, row/8*16 + i%4*4
}

func (s *sparsity) findColumns(w *warp, in *instr, x *operands) {
	x.columns = x.columnStorage[:len(x.a)]
	metadata, kept := w.arg(in, s.metadata), s.kept()
	for at := 0; at < len(x.columns); at += kept {
		group := at % s.a.length / kept
		lane, shift := s.field(at/s.a.length, group)
		field := uint8(metadata[lane] >> shift & 0xf)
		first, second := field&3, field>>2
		if first == second || s.ordered && first > second || kept == 1 && field != 0b0100 && field != 0b1110 {
			w.fail(IllegalInstruction, in, lane, "%04b, at bit %d of the metadata, does not choose elements of a sparse matrix", field, shift)
		}
		if kept == 1 {
			x.columns[at] = uint8(2*group) + first/2
		} else {
			x.columns[at], x.columns[at+1] = uint8(4*group)+first, uint8(4*group)+second
		}
	}
}
