package opt

// These passes make a second form of a kernel, for small launches, which nearly
// all are. Its launcher promises that the integer arguments which indices come
// from are below 2^31, as are the threads along X; that slices of wide elements
// are aligned to them; and that the grid gives each thread of a `for` kernel one
// turn. The pass "small" writes the first two into the IR, so that "narrow" finds
// most index arithmetic to fit 32 bits and "coalesce" loads structs whole. The
// pass "oneturn" removes the grid-stride loops. Any other launch runs the general form.

import (
	"cmp"
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// smallLimit is what the integers of a small launch are below. Package abi has it too.
const smallLimit = 1 << 31

// A Word is 8 bytes at an offset in one of a kernel's parameters, and the bits that must be clear in a small launch.
type Word struct {
	Param, Offset int
	Clear         uint64
}

// maxSmallGrid returns the most blocks along X of a small launch.
func maxSmallGrid(kernel *ir.Func) int64 {
	const maxBlock = 1024
	return int64((smallLimit - 1) / cmp.Or(kernel.BlockDim[0], maxBlock))
}

func (u *unit) requireClear(param *ir.Value, bits uint64) {
	if w := (Word{int(param.Aux), int(param.Off), bits}); !slices.Contains(u.smallWords, w) {
		u.smallWords = append(u.smallWords, w)
	}
}

// assumeAligned gives the uses of each argument whose elements may take several accesses its alignment.
func (u *unit) assumeAligned() {
	f, aligned := u.kernel, map[*ir.Value]*ir.Value{}
	narrowest := map[*ir.Value]int64{}
	for v := range f.Values() {
		if v.Op == ir.OpLoad || v.Op == ir.OpStore {
			l := locationOf(v)
			narrowest[l.object] = min(cmp.Or(narrowest[l.object], vectorBytes), l.size)
		}
	}
	for _, v := range slices.Clone(f.Entry().Values) {
		if n := min(v.Aux&-v.Aux, vectorBytes); v.Op == ir.OpExtent && isArgument(v.Args[0]) && n > cmp.Or(narrowest[v.Args[0]], n) {
			p := v.Args[0]
			a := f.NewValue(ir.OpAligned, ir.Ptr, p)
			a.Aux, a.Block, a.Pos, aligned[p] = n, p.Block, p.Pos, a
			p.Block.Values = slices.Insert(p.Block.Values, slices.Index(p.Block.Values, p)+1, a)
			u.requireClear(p, uint64(n-1))
		}
	}
	for v := range f.Values() {
		for i, p := range v.Args {
			if a := aligned[p]; a != nil && v.Op != ir.OpAligned && v.Op != ir.OpExtent {
				v.Args[i] = a
			}
		}
	}
}

func assumeSmall(u *unit) {
	if !u.small {
		return
	}
	u.assumeAligned()
	f := u.kernel
	isIndex := indexSources(f)
	for _, block := range f.Blocks {
		values, b := block.Values, at(block, nil)
		block.Values = nil
		for _, v := range values {
			block.Values, b.Pos = append(block.Values, v), v.Pos
			switch {
			case v.Op == ir.OpParam && v.Type == ir.I64 && isIndex[v.ID]:
				b.Op(ir.OpAssume, withConst(b, ir.OpLtU, v, smallLimit))
				u.requireClear(v, 1<<64-smallLimit)
			case v.Op == ir.OpBlockIdx && v.Aux == 0:
				b.Op(ir.OpAssume, withConst(b, ir.OpLtU, v, maxSmallGrid(f)))
			case v.Op == ir.OpGridDim && v.Aux == 0:
				b.Op(ir.OpAssume, withConst(b, ir.OpLeU, v, maxSmallGrid(f)))
			}
		}
	}
}

// indexSources marks, by ID, what is an index, a length or a loop's limit, or makes one by plain arithmetic.
// A seed that is hashed into an index is not: it is seldom small.
func indexSources(f *ir.Func) []bool {
	marked := make([]bool, f.NumValues())
	var mark func(v *ir.Value)
	mark = func(v *ir.Value) {
		if marked[v.ID] || v.Type != ir.I64 && v.Type != ir.Bool {
			return
		}
		marked[v.ID] = true
		switch v.Op {
		case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl, ir.OpDivS, ir.OpRemS, ir.OpMinS, ir.OpMaxS, ir.OpSelect, ir.OpPhi,
			ir.OpLtS, ir.OpLeS, ir.OpLtU, ir.OpLeU, ir.OpEq, ir.OpNe, ir.OpNot:
		case ir.OpAnd, ir.OpOr:
			if v.Type != ir.Bool {
				return
			}
		default:
			return
		}
		for _, a := range v.Args {
			mark(a)
		}
	}
	for v := range f.Values() {
		switch v.Op {
		case ir.OpAddPtr:
			mark(v.Args[1])
		case ir.OpCheck, ir.OpIf:
			mark(v.Args[0])
		}
	}
	return marked
}

// The Aux of a branch that goes back for a thread's next turn in a `for` kernel. Its first target is the loop's header.
const (
	nextTurn     = 1
	nextWideTurn = 2
)

func removeTurns(u *unit) {
	for _, b := range u.kernel.Blocks {
		// Where there is a wide loop, the grid is made for that, and the other needs several turns.
		if t := b.Terminator(); u.small && t.Op == ir.OpIf && (t.Aux == nextWideTurn || t.Aux == nextTurn && u.perThread == 1) {
			endWith(b).Jump(t.Blocks[1])
		}
	}
}
