package frontend

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A Refusal is something that cannot be compiled.
type Refusal struct {
	Pos     token.Position
	Message string
	Advice  string // what to write instead
	Chain   []Call // from the kernel to Pos
}

// A Call is one step from a kernel to a Refusal.
type Call struct {
	Caller, Callee string
	Pos            token.Position
}

// A reason is a refusal that has no place yet.
type reason struct {
	message, advice string
	pos             token.Pos // if it is not that of the instruction
	always          bool      // lenient does not turn it into a panic
}

func brokenCode(err types.Error) *reason {
	return &reason{message: err.Msg, pos: err.Pos, always: true}
}

type refusalKey struct {
	file    string
	line    int
	message string
}

// refuse reports that the current instruction cannot be lowered. The caller goes on, so that one run finds all.
func (l *lowering) refuse(r *reason) {
	if l.Lenient && !r.always {
		l.check(l.b.Bool(false), "panic", message{format: escapeVerbs("not supported in a kernel: " + r.message)})
		return
	}
	l.report(r, l.frame, l.pos)
}

func (k *kernel) report(r *reason, f *frame, pos token.Pos) {
	if r.pos.IsValid() {
		pos = r.pos
	}
	refusal := Refusal{Pos: k.position(pos), Message: r.message, Advice: r.advice}
	key := refusalKey{refusal.Pos.Filename, refusal.Pos.Line, r.message}
	own := f == nil || k.isEditable(f.fn)
	for ; f != nil && f.caller != nil; f = f.caller {
		call := Call{displayName(f.caller.fn), displayName(f.fn), k.position(positionOf(f.call))}
		if call.Caller != call.Callee {
			refusal.Chain = append(refusal.Chain, call)
		}
		// A library may have dozens of such places behind one call, and the user can change only that call.
		if !own && k.isEditable(f.caller.fn) {
			key, own = refusalKey{file: call.Pos.Filename, line: call.Pos.Line, message: call.Callee}, true
			if !r.always {
				refusal.Advice += " If this is never reached, mark the kernel lenient."
			}
		}
	}
	if !k.reported[key] {
		k.reported[key] = true
		slices.Reverse(refusal.Chain)
		k.refusals = append(k.refusals, refusal)
	}
}

func (p *Program) isEditable(fn *ssa.Function) bool {
	pkg := p.source.Package(packageOf(fn))
	return pkg != nil && pkg.Editable
}

// positionOf returns where instr is in the source. What the source leaves implicit is given the place of its neighbours.
func positionOf(instr ssa.Instruction) token.Pos {
	if instr.Pos().IsValid() {
		return instr.Pos()
	}
	if next, ok := instr.(*ssa.Next); ok {
		return positionOf(next.Iter.(*ssa.Range))
	}
	instrs := instr.Block().Instrs
	at := slices.Index(instrs, instr)
	for _, next := range instrs[at:min(at+3, len(instrs))] {
		if next.Pos().IsValid() {
			return next.Pos()
		}
	}
	for b := instr.Block(); b != nil; b = b.Idom() {
		if b != instr.Block() {
			at = len(b.Instrs)
		}
		for _, before := range slices.Backward(b.Instrs[:at]) {
			if before.Pos().IsValid() {
				return before.Pos()
			}
		}
	}
	return instr.Parent().Pos()
}

// whyUnsupported explains an instruction that needs the heap or the runtime.
func whyUnsupported(instr ssa.Instruction) *reason {
	switch instr.(type) {
	case *ssa.MakeMap, *ssa.MapUpdate, *ssa.Lookup, *ssa.Range, *ssa.Next:
		return noMaps
	case *ssa.MakeChan, *ssa.Send, *ssa.Select, *ssa.UnOp:
		return noChannels
	case *ssa.Go:
		return &reason{message: "a kernel cannot start a goroutine", advice: "Call the function, or launch more threads."}
	case *ssa.Defer:
		return &reason{message: "defer needs the Go runtime", advice: "Make the call before each return."}
	case *ssa.MakeSlice:
		return &reason{message: "make with a capacity that is not constant needs the heap", advice: "Give it a constant capacity, slice an array, or take the memory as a parameter."}
	}
	return &reason{message: "goptx does not know the operation " + instr.String(), always: true}
}

var (
	noMaps     = &reason{message: "maps need the Go runtime", advice: "Use an array, a switch or a search of a sorted slice."}
	noChannels = &reason{message: "channels need the Go runtime", advice: "Exchange data through slices, with sync/atomic or Thread.Sync."}
)
