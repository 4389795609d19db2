package dl

// A Batch is calls that are made one after the other on one thread. Where it can, it enters C only once for all,
// which saves most of what a short call costs. Each returns a status of 32 bits, and after one that is not 0,
// only those that undo an earlier success are made. The zero Batch is empty.
// It must be on the heap, since C writes to it.
type Batch struct {
	batch
	cells *[2]uintptr
	err   error
}

// batch and step are known to the assembly.
type batch struct {
	steps  []step
	failed int // the index of the first that did, or else their number
	status uintptr
}

type step struct {
	addr  uintptr
	args  [8]uintptr
	after int // it is made only if that many steps at the start have succeeded
	proc  *Proc
}

// Reset empties the batch.
func (b *Batch) Reset() { b.steps, b.err = b.steps[:0], nil }

// Cells returns memory whose address may be an argument, since it does not move.
func (b *Batch) Cells() *[2]uintptr {
	if b.cells == nil {
		b.cells = new([2]uintptr)
	}
	return b.cells
}

// Add appends a call, and returns its index. An argument must not point to Go memory, other than Cells.
func (b *Batch) Add(p *Proc, a1, a2, a3, a4, a5, a6, a7, a8 uintptr) int {
	i := len(b.steps)
	if i == cap(b.steps) {
		b.steps = append(b.steps, step{})
	}
	b.steps = b.steps[:i+1]
	s := &b.steps[i]
	s.args[0], s.args[1], s.args[2], s.args[3], s.args[4], s.args[5], s.args[6], s.args[7] = a1, a2, a3, a4, a5, a6, a7, a8
	if s.after = i; s.proc != p || s.addr == 0 { // a batch is mostly what it was the last time
		b.resolve(s, p)
	}
	return i
}

func (b *Batch) resolve(s *step, p *Proc) {
	var err error
	if s.addr, err = p.resolve(); err != nil && b.err == nil {
		b.err, b.failed = err, s.after
	}
	s.proc = p
}

// AddUndo appends a call that is made if the one with that index has succeeded, whatever has failed since.
func (b *Batch) AddUndo(index int, p *Proc, arg uintptr) {
	b.steps[b.Add(p, arg, 0, 0, 0, 0, 0, 0, 0)].after = index + 1
}

// Run makes the calls, or none if a function is missing.
func (b *Batch) Run() {
	if b.err == nil {
		b.failed = len(b.steps)
		b.run()
	}
}

// Failure returns the first function of the last Run that failed, or nil. The rest is what its Call would have returned.
func (b *Batch) Failure() (p *Proc, status uintptr, err error) {
	if b.failed >= len(b.steps) {
		return nil, 0, nil
	}
	return b.steps[b.failed].proc, b.status, b.err
}
