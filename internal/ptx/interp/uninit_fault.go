package interp

import (
	"fmt"
	"slices"
	"sync/atomic"
)

// A read also finds memory uninitialised if it runs ahead of a write that it races with, as when a barrier
// is missing. The race is the better report. So the launch goes on after such a fault, to see whether one turns up.

// maxTurnsAfterUninit bounds that, since the value may keep a loop going for ever.
const maxTurnsAfterUninit = 16

// uninitUse is a launch's first use of an uninitialised value, in the lowest block that has one.
type uninitUse struct {
	fault  *Fault
	block  int64
	origin *origin
	turns  atomic.Int32 // that blocks have had since, without ending
}

func (w *warp) uninitFault(in *instr, lane int, o *origin, use string) {
	l := w.block.launch
	if first := l.uninitUse.Load(); l.panicked.Load() || first != nil && first.block <= w.block.index {
		return
	}
	f := w.newFault(Uninitialised, in, lane, "it %s; it comes from a variable that is in a register and was never written", use)
	if o != nil {
		f.Addr = o.addr
		f.Detail = fmt.Sprintf("it %s; it comes from the read at %s, which found offset %d of %s uninitialised",
			use, l.kernel.program.where(o.stack...), o.offset, o.memory)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if first := l.uninitUse.Load(); first == nil || w.block.index < first.block {
		l.uninitUse.Store(&uninitUse{fault: f, block: w.block.index, origin: o})
	}
}

// overdueFault is called after a turn that did not end its block. It returns the fault that was put off, once that is due.
func (l *launch) overdueFault() *Fault {
	if use := l.uninitUse.Load(); use != nil && use.turns.Add(1) > maxTurnsAfterUninit {
		return use.fault
	}
	return nil
}

// chooseFault decides between the fault that ended the launch, if any, and the one that was put off.
func (l *launch) chooseFault() {
	use := l.uninitUse.Load()
	if use == nil || l.fault != nil && use.origin != nil && slices.Contains(use.origin.stack, l.fault.earlier) {
		return
	}
	if use.block <= l.firstFault.Load() || l.fault.Kind == Uninitialised {
		l.fault = use.fault
		l.firstFault.Store(use.block)
	}
}
