package interp

import (
	"math/bits"
	"slices"
)

// Past these limits, the search for registers that are read before they are written finds fewer than there are.
const (
	maxLivenessWords  = 1 << 22
	maxLivenessPasses = 16
)

// readBeforeWritten returns the slots, and after them the predicates, that some path through
// the function reads before it writes them. They are its variables that have no initialiser.
func (f *function) readBeforeWritten() []int {
	f.unwrittenOnce.Do(func() {
		if f.code == nil {
			return
		}
		live := f.liveAtEntry()
		for _, v := range f.params {
			if !v.inFrame && live != nil {
				live[v.slot/wordBits] &^= 1 << (v.slot % wordBits)
			}
		}
		for i, word := range live {
			for ; word != 0; word &= word - 1 {
				f.unwritten = append(f.unwritten, i*wordBits+bits.TrailingZeros64(word))
			}
		}
	})
	return f.unwritten
}

// liveAtEntry returns a bit for each slot and predicate.
func (f *function) liveAtEntry() []uint64 {
	blocks, words := basicBlocks(f.code), (f.slots+f.preds)/wordBits+1
	if len(blocks)*words > maxLivenessWords {
		return nil
	}
	all, live := make([]uint64, len(blocks)*words), make([]uint64, words)
	for pass, changed := 0, true; changed && pass < maxLivenessPasses; pass++ {
		changed = false
		for b, block := range slices.Backward(blocks) {
			clear(live)
			for _, next := range block.next {
				for i := 0; next < len(blocks) && i < words; i++ {
					live[i] |= all[next*words+i]
				}
			}
			for pc := block.end - 1; pc >= block.start; pc-- {
				f.liveBefore(&f.code[pc], live)
			}
			changed = changed || !slices.Equal(live, all[b*words:][:words])
			copy(all[b*words:], live)
		}
	}
	return all[:words]
}

// liveBefore turns what is live after an instruction into what is live before it.
func (f *function) liveBefore(in *instr, live []uint64) {
	if in.guard == (predicate{}) {
		in.eachRegister(f.slots, true, func(r int) { live[r/wordBits] &^= 1 << (r % wordBits) })
	}
	in.eachRegister(f.slots, false, func(r int) { live[r/wordBits] |= 1 << (r % wordBits) })
}

// eachRegister visits the registers that an instruction writes, or else those that it reads.
// Predicates are numbered from firstPredicate on.
func (in *instr) eachRegister(firstPredicate int, written bool, visit func(r int)) {
	for _, arg := range in.args {
		if arg.slot >= 0 && arg.written == written {
			visit(int(arg.slot))
		}
	}
	for i, p := range in.preds {
		if p.index >= fixedPredicates && in.writesPred(i) == written {
			visit(firstPredicate + int(p.index))
		}
	}
	if in.guard.index >= fixedPredicates && !written {
		visit(firstPredicate + int(in.guard.index))
	}
}
