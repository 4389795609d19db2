package interp

import "slices"

// basicBlock is a run of instructions that lanes enter only at the top.
type basicBlock struct {
	start, end int
	next       []int // the blocks that may follow
}

func basicBlocks(code []instr) []basicBlock {
	starts := make([]bool, len(code)+1)
	starts[0] = true
	for pc, in := range code {
		starts[pc+1] = starts[pc+1] || in.stops || len(in.targets) > 0
		for _, target := range in.targets {
			starts[target.pc] = true
		}
	}
	var blocks []basicBlock
	blockOf := make([]int, len(code))
	for pc := range code {
		if starts[pc] {
			blocks = append(blocks, basicBlock{start: pc})
		}
		blockOf[pc] = len(blocks) - 1
		blocks[blockOf[pc]].end = pc + 1
	}
	for i := range blocks {
		b := &blocks[i]
		last := &code[b.end-1]
		for _, target := range last.targets {
			b.next = append(b.next, blockOf[target.pc])
		}
		if !last.stops || last.guard != (predicate{}) {
			b.next = append(b.next, i+1)
		}
	}
	return blocks
}

// rankBlocks orders the code so that running the lanes of lowest rank first makes
// them reconverge: a block comes after all that lead to it, and a loop before all
// that follows it. The order of the text will not do, as nvcc moves cold blocks
// to the end.
func rankBlocks(code []instr, blocks []basicBlock) {
	r := ranker{blocks: blocks, visit: make([]int, len(blocks))}
	r.search(0, 0)
	rank := int32(0)
	for _, b := range slices.Backward(r.reversed) {
		for pc := blocks[b].start; pc < blocks[b].end; pc++ {
			rank++
			code[pc].rank = rank
		}
	}
}

// ranker finds a weak topological order: Tarjan's search for strongly connected
// components, repeated within each component once its head is taken out.
type ranker struct {
	blocks   []basicBlock
	visit    []int // 0 for a block not yet seen
	clock    int
	stack    []int
	reversed []int
}

const (
	ranked = int(^uint(0) >> 1)
	// Each level of loops is searched again, so deeper ones keep the search's order.
	maxRankedLoopDepth = 16
)

// search returns the earliest visit that can be reached from block b.
func (r *ranker) search(b, depth int) int {
	r.clock++
	r.visit[b] = r.clock
	base, earliest := len(r.stack), r.clock
	for _, next := range r.blocks[b].next {
		if r.visit[next] == 0 {
			earliest = min(earliest, r.search(next, depth))
		} else {
			earliest = min(earliest, r.visit[next])
		}
	}
	if earliest < r.visit[b] {
		r.stack = append(r.stack, b)
		return earliest
	}
	r.visit[b] = ranked
	r.rankLoop(b, base, depth)
	r.reversed = append(r.reversed, b)
	return ranked
}

// rankLoop ranks the blocks on the stack from base, which form a loop with head.
func (r *ranker) rankLoop(head, base, depth int) {
	for _, b := range r.stack[base:] {
		r.visit[b] = 0
		if depth >= maxRankedLoopDepth {
			r.visit[b] = ranked
			r.reversed = append(r.reversed, b)
		}
	}
	r.stack = r.stack[:base]
	for _, next := range r.blocks[head].next {
		if r.visit[next] == 0 {
			r.search(next, depth+1)
		}
	}
}
