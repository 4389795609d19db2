package interp

// lifetime says where a virtual register is used.
type lifetime struct {
	block, last int // the block it is first used in, counting from 1, and its last use
	longLived   bool
	slot        int32
	placed      bool
}

// assignSlots packs a function's virtual registers into the slots of its frame.
// nvcc uses each for one value, so most live within one basic block and can share
// a few slots, which then stay in the processor's cache.
func assignSlots(f *function, blocks []basicBlock, registers int) {
	lives := lifetimes(f.code, blocks, registers)
	for _, formals := range [][]variable{f.params, f.results} {
		for i, v := range formals {
			if !v.inFrame {
				lives[v.slot].longLived = true
				formals[i].slot = lives[v.slot].place(f, nil)
			}
		}
	}
	for i := range lives {
		if lives[i].longLived {
			lives[i].place(f, nil)
		}
	}
	f.longLived = f.slots

	var free, ended []int32
	for pc := range f.code {
		args := f.code[pc].args
		for i, arg := range args {
			if arg.slot < 0 {
				continue
			}
			life := &lives[arg.slot]
			args[i].slot = life.place(f, &free)
			if !life.longLived && life.last == pc {
				life.last = -1
				ended = append(ended, life.slot)
			}
		}
		free, ended = append(free, ended...), ended[:0]
	}
}

func (life *lifetime) place(f *function, free *[]int32) int32 {
	switch {
	case life.placed:
	case free != nil && len(*free) > 0:
		last := len(*free) - 1
		life.slot, *free = (*free)[last], (*free)[:last]
	default:
		life.slot = int32(f.slots)
		f.slots++
	}
	life.placed = true
	return life.slot
}

// lifetimes marks as long-lived each register that is used in two blocks, or that a
// lane may read before it writes it.
func lifetimes(code []instr, blocks []basicBlock, registers int) []lifetime {
	lives := make([]lifetime, registers)
	for b, block := range blocks {
		for pc := block.start; pc < block.end; pc++ {
			for _, written := range []bool{false, true} {
				for _, arg := range code[pc].args {
					if arg.slot < 0 || arg.written != written {
						continue
					}
					life := &lives[arg.slot]
					if life.block == 0 {
						life.block, life.longLived = b+1, !written || code[pc].guard != predicate{}
					}
					life.last, life.longLived = pc, life.longLived || life.block != b+1
				}
			}
		}
	}
	return lives
}
