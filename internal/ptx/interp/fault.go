package interp

import (
	"errors"
	"fmt"
	"strings"

	"github.com/purecuda/purecuda/internal/base/callsite"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
	"github.com/purecuda/purecuda/internal/ptx/syntax/demangle"
)

// FaultKind is the class of a Fault.
type FaultKind int

// The classes of faults.
const (
	IllegalAddress     FaultKind = iota + 1 // out of bounds, freed or read-only
	Misaligned                              // not a multiple of the access's size
	Race                                    // on shared memory
	Deadlock                                // a barrier that can never complete
	BadMask                                 // of a warp operation
	Trap                                    // the trap instruction
	Assert                                  // a failed assert
	StepLimit                               // see Launch.StepLimit
	StackOverflow                           // see MaxCallDepth and MaxLocalBytes
	IllegalInstruction                      // an operand that is out of range, or a bad call
	BadLaunch                               // nothing has run
	Internal                                // a bug in the interpreter
	GlobalRace                              // this and the next two only in a strict launch
	StaleRead                               // of memory that the launch writes, through the read-only cache
	Uninitialised                           // a value that decides something, or that a stored result is computed from
)

var faultNames = map[FaultKind]string{
	IllegalAddress: "illegal address", Misaligned: "misaligned address", Race: "shared-memory race",
	Deadlock: "deadlock", BadMask: "wrong warp mask", Trap: "trap", Assert: "assertion failed",
	StepLimit: "step limit reached", StackOverflow: "stack overflow", IllegalInstruction: "illegal instruction",
	BadLaunch: "invalid launch", Internal: "interpreter failure",
	GlobalRace: "global-memory race", StaleRead: "read-only cache conflict", Uninitialised: "uninitialised value",
}

func (k FaultKind) String() string { return faultNames[k] }

// Fault is a bug that a kernel showed while it ran.
type Fault struct {
	Kind          FaultKind
	Kernel        string // its symbol; Error gives its source name
	Block, Thread [3]int
	Addr          uint64 // of a memory access; for shared memory, the offset in its variable
	Line          int    // in the PTX
	Source        string // such as "scan.cu:12", if the PTX has line information
	Detail        string
	Err           error // from Memory.Find, if that is the cause

	earlier *instr // for a race, the other access
}

func (f *Fault) Error() string {
	kernel := demangle.Name(f.Kernel)
	if f.Kind == BadLaunch {
		return fmt.Sprintf("%v of kernel %s: %s", f.Kind, kernel, f.Detail)
	}
	return fmt.Sprintf("%v in kernel %s, block %s, thread %s, at %s: %s",
		f.Kind, kernel, formatIndex(f.Block), formatIndex(f.Thread), formatLine(f.Line, f.Source), f.Detail)
}

func (f *Fault) Unwrap() error { return f.Err }

func formatIndex(i [3]int) string { return fmt.Sprintf("(%d,%d,%d)", i[0], i[1], i[2]) }

func formatLine(line int, source string) string {
	if source == "" {
		return fmt.Sprintf("PTX line %d", line)
	}
	return fmt.Sprintf("PTX line %d (%s)", line, source)
}

// UnsupportedError names an instruction that the interpreter does not run. It
// matches errors.ErrUnsupported.
type UnsupportedError struct {
	Instruction string // such as "wgmma.fence.sync.aligned"
	Line        int    // in the PTX
	Source      string // as in Fault
	Reason      string // what is unsupported about it, if not all of it
}

func (e *UnsupportedError) Error() string {
	text := fmt.Sprintf("%s: the interpreter does not support %s", formatLine(e.Line, e.Source), e.Instruction)
	if e.Reason != "" {
		text += " " + e.Reason
	}
	return text
}

func (e *UnsupportedError) Unwrap() error { return errors.ErrUnsupported }

// callStack returns an instruction of the current frame, and then the calls that led to it.
func (w *warp) callStack(in *instr) []*instr {
	stack := []*instr{in}
	for f := w.frame; f != nil && f.call != nil; f = f.caller {
		stack = append(stack, f.call)
	}
	return stack
}

// newFault describes a fault of one lane at an instruction of the current frame.
func (w *warp) newFault(kind FaultKind, in *instr, lane int, format string, args ...any) *Fault {
	return w.faultAt(kind, w.callStack(in), lane, fmt.Sprintf(format, args...))
}

func (w *warp) faultAt(kind FaultKind, stack []*instr, lane int, detail string) *Fault {
	l := w.block.launch
	return &Fault{
		Kind: kind, Kernel: l.kernel.signature.Name,
		Block: w.block.coords, Thread: coordsOf(int64(w.thread(lane)), l.Block),
		Line: stack[0].text.Line, Source: l.kernel.program.source(stack...), Detail: detail,
	}
}

// fail ends the block with a fault. It unwinds to block.turn, which spares every
// instruction an error result.
func (w *warp) fail(kind FaultKind, in *instr, lane int, format string, args ...any) {
	panic(w.newFault(kind, in, lane, format, args...))
}

// where names the place of a call stack's first instruction, for the detail of a fault.
func (p *Program) where(stack ...*instr) string {
	return formatLine(stack[0].text.Line, p.source(stack...))
}

// source returns the innermost line of a call stack that the user wrote, since a
// fault in __shfl_sync is its caller's.
func (p *Program) source(stack ...*instr) (source string) {
	for _, in := range stack {
		if at, own := p.sourceLine(in.text); at.Line != 0 {
			if source = fmt.Sprintf("%s:%d", at.File, at.Line); own {
				break
			}
		}
	}
	return source
}

// SourceLine is a line of a source file, which is named without its folder.
type SourceLine struct {
	File string
	Line int
}

// sourceLine follows the calls that an instruction was inlined into, up to the first line that is
// neither in a library's header nor generated. It reports whether there is one, and else gives the last.
func (p *Program) sourceLine(text *syntax.Instruction) (line SourceLine, own bool) {
	for at := &text.Location; at != nil && !own; at = at.InlinedAt {
		if path := strings.ReplaceAll(p.module.Files[at.File], `\`, "/"); path != "" && at.Line != 0 {
			line = SourceLine{path[strings.LastIndex(path, "/")+1:], at.Line}
			own = !strings.Contains(path, "/include/") && !callsite.IsGenerated(path)
		}
	}
	return line, own
}

func mnemonic(text *syntax.Instruction) string {
	return strings.Join(append([]string{text.Op}, text.Modifiers...), ".")
}

func malformed(line int, format string, args ...any) error {
	return &syntax.Error{Line: line, Message: fmt.Sprintf(format, args...)}
}
