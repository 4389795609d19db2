package codegen

import (
	"fmt"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// Offsets in a stream's error slot, in device memory, and in its error queue,
// in host memory. Package core has the other side. Users commit their PTX, so these never change.
const (
	slotFailed = 0 // the ID of the latest launch that failed
	slotQueue  = 8 // the queue's address

	queueWritten = 0   // records so far
	queueLimit   = 8   // one may be written while written < limit
	queueMask    = 16  // the capacity less one
	queueDropped = 24  // the ID of the latest launch whose record found no room
	queueRecords = 128 // each is the launch's ID and then the payload
	recordSize   = 128
)

// failure is a check's way out, which is written after the function's blocks.
type failure struct {
	label string
	check *ir.Value
}

func (e *function) check(v *ir.Value) {
	f := failure{fmt.Sprint("$fail", len(e.checks)), v}
	e.checks, e.sites[v.Aux], e.carry = append(e.checks, f), true, nil
	if v.Args[0].Is(0) {
		e.emit("bra %s", f.label)
	} else {
		e.emit("@!%s bra %s", e.register(v.Args[0]), f.label)
	}
}

func (e *function) hiddenParams() (slot, launch string) {
	load := func(i int) string { return e.compute(b64, "ld.param.u64", "["+e.param(len(e.f.Params)+i)+"]") }
	return load(0), load(1)
}

func (e *function) yield() {
	slot, launch := e.hiddenParams()
	failed := e.compute(b64, "ld.volatile.u64", field(slot, slotFailed))
	e.emit("@%s exit", e.compute(pred, "setp.eq.u64", failed, launch))
	e.carry = nil
}

func field(base string, offset int) string { return fmt.Sprintf("[%s+%d]", base, offset) }

// failures writes, for each check, the moves of its payload, and then the code that they all go on to.
func (e *function) failures() {
	if len(e.checks) == 0 {
		return
	}
	words := ir.PayloadArgs
	for _, f := range e.checks {
		words = max(words, ir.PayloadArgs+len(f.check.Args)-1-int(f.check.Off))
	}
	payload := make([]string, words)
	for i := range payload {
		if where := i - ir.PayloadWhere; where < e.kernel.Indices || i >= ir.PayloadArgs {
			payload[i] = e.temp(b64)
		}
	}
	for _, f := range e.checks {
		e.label(f.label)
		e.locate(f.check.Pos)
		for i, r := range payload {
			if r != "" {
				e.emit("mov.b64 %s, %s", r, e.payloadWord(f.check, i))
			}
		}
		e.emit("bra $report")
	}
	e.label("$report")
	if e.kernel.Indices == 0 {
		for i, axis := range axes {
			thread, block := e.compute(b32, "mov.u32", "%tid."+axis), e.compute(b32, "mov.u32", "%ctaid."+axis)
			payload[ir.PayloadWhere+i] = e.compute(b64, "mov.b64", "{"+thread+", "+block+"}")
		}
	}
	e.report(payload)
}

func (e *function) payloadWord(check *ir.Value, word int) string {
	n := len(check.Args) - int(check.Off)
	from, i := check.Args[1:n], word-ir.PayloadArgs
	switch {
	case word == ir.PayloadSite:
		return fmt.Sprint(check.Aux)
	case word < ir.PayloadArgs:
		from, i = check.Args[n:], word-ir.PayloadWhere
	}
	if i < len(from) {
		return e.operand(from[i])
	}
	return "0"
}

// report has the launch's first failing thread write a record, and ends the thread.
// It exits and does not trap, so the others go on and the context stays usable.
func (e *function) report(payload []string) {
	slot, launch := e.hiddenParams()
	slot = e.compute(b64, "cvta.to.global.u64", slot)
	previous := e.compute(b64, "atom.global.exch.b64", field(slot, slotFailed), launch)
	e.emit("@%s exit", e.compute(pred, "setp.eq.u64", previous, launch))

	queue := e.compute(b64, "cvta.to.global.u64", e.compute(b64, "ld.global.u64", field(slot, slotQueue)))
	read := func(offset int) string { return e.compute(b64, "ld.volatile.global.u64", field(queue, offset)) }
	written := read(queueWritten)
	full := e.compute(pred, "setp.ge.u64", written, read(queueLimit))
	e.emit("@%s st.volatile.global.u64 %s, %s", full, field(queue, queueDropped), launch)
	e.emit("@%s exit", full)

	record := e.compute(b64, "mad.lo.s64", e.compute(b64, "and.b64", written, read(queueMask)), recordSize, queue)
	for i, r := range append([]string{launch}, payload...) {
		if r != "" {
			e.emit("st.volatile.global.u64 %s, %s", field(record, queueRecords+8*i), r)
		}
	}
	e.emit("membar.sys")
	e.emit("st.volatile.global.u64 %s, %s", field(queue, queueWritten), e.compute(b64, "add.s64", written, 1))
	e.emit("exit")
}
