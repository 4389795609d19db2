// Package opt turns the front end's IR into IR that package codegen can write
// and a GPU runs fast.
//
// The table in passes.go is the whole pipeline. Each pass has a file, which
// opens with what it does and why that is sound. limits.go bounds the work.
//
// A pass may rely on one liberty: what a launch wrote is undefined once it
// panics. It must still report the first panic of the thread, with the right
// numbers, and touch no memory that the program could not.
package opt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// Options adjust a run.
type Options struct {
	Disable []string                // passes to leave out, from Optional
	Verify  bool                    // check the IR after every pass
	Dump    func(pass, text string) // gets the IR after each pass that changed it
}

// Result is an optimised kernel.
type Result struct {
	Kernel *ir.Func
	// Small, unless it is nil, has the same parameters and may stand in for Kernel
	// in a launch that keeps SmallWords and the other promises in small.go.
	Small      *ir.Func
	SmallWords []Word
	// PerThread is how many indices a thread of a one-index `for` kernel takes in one turn; otherwise 1.
	PerThread int
	Checks    []Remark // those that remain
	Locals    []Remark // variables that are not in registers
}

// Refusal is a reason why a kernel cannot be compiled.
type Refusal struct {
	Pos *ir.Pos
	Msg string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%v: %s", r.Pos, r.Msg) }

// Refusals is the error that Run returns for a kernel past its limits.
type Refusals []*Refusal

func (rs Refusals) Error() string {
	lines := make([]string, len(rs))
	for i, r := range rs {
		lines[i] = r.Error()
	}
	return strings.Join(lines, "\n")
}

// Run optimises a copy of kernel and of what it calls, which must not be recursive.
// It only reads the originals, so kernels that share functions may run at once.
func Run(kernel *ir.Func, opts Options) (*Result, error) {
	for _, name := range opts.Disable {
		if !slices.Contains(Optional(), name) {
			return nil, fmt.Errorf("%q is not a pass that can be turned off; those are %s", name, strings.Join(Optional(), ", "))
		}
	}
	u := &unit{Options: opts, kernel: copyProgram(kernel), perThread: 1}
	u.verify("the front end", u.kernel.Reachable()...)
	passes := pipeline()
	fork := slices.IndexFunc(passes, func(p pass) bool { return p.name == "small" })
	u.runAll(passes[:fork])
	res := &Result{Kernel: u.kernel, PerThread: u.perThread}
	if funcs := u.kernel.Reachable(); !u.skips(passes[fork]) && len(funcs) == 1 && size(u.kernel.Blocks) <= smallForm {
		s := &unit{Options: opts, kernel: copyProgram(u.kernel), perThread: u.perThread, small: true}
		s.runAll(passes[fork:])
		if u.err = s.err; len(s.smallWords) > 0 {
			res.Small, res.SmallWords = s.kernel, s.smallWords
		}
	}
	if u.runAll(passes[fork:]); u.err != nil {
		return nil, u.err
	}
	res.Checks, res.Locals = remarks(cmp.Or(res.Small, res.Kernel))
	return res, nil
}

func (u *unit) runAll(passes []pass) {
	for _, p := range passes {
		if p.program != nil {
			u.runProgram(p)
			continue
		}
		for _, f := range u.kernel.Reachable() {
			u.run(p, f)
		}
	}
}

// unit is a kernel on its way through the passes.
type unit struct {
	Options
	kernel     *ir.Func
	perThread  int
	small      bool // this is the form for small launches
	smallWords []Word
	err        error // stops all later passes
}

func (u *unit) skips(p pass) bool { return u.err != nil || slices.Contains(u.Disable, p.name) }

func (u *unit) runProgram(p pass) {
	if u.skips(p) {
		return
	}
	p.program(u)
	for _, f := range u.kernel.Reachable() {
		u.changed(p, f)
	}
}

// run applies p to f, and reports whether that changed it.
func (u *unit) run(p pass, f *ir.Func) bool {
	if u.skips(p) {
		return false
	}
	if p.repeat == nil {
		if !p.function(f) {
			return false
		}
		u.changed(p, f)
		return true
	}
	// Stop once every pass in turn has found nothing to do.
	changed, idle, rounds := false, 0, min(max(roundWork/(size(f.Blocks)+1), minRounds), maxRounds)
	for i := 0; idle < len(p.repeat) && i < rounds*len(p.repeat); i++ {
		next := p.repeat[i%len(p.repeat)]
		if idle++; u.run(next, f) {
			changed, idle = true, 0
			if next.repeat != nil {
				idle = 1 // a group has already run until it found nothing
			}
		}
	}
	return changed
}

func (u *unit) changed(p pass, f *ir.Func) {
	f.Tidy()
	if u.Dump != nil {
		u.Dump(p.name, f.String())
	}
	if u.Verify {
		u.verify("pass "+p.name, f)
	}
}

func (u *unit) verify(after string, funcs ...*ir.Func) {
	for _, f := range funcs {
		if err := ir.Verify(f); err != nil && u.err == nil {
			u.err = fmt.Errorf("internal error: bad IR after %s: %w", after, err)
		}
	}
}
