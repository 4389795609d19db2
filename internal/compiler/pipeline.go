package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/compiler/codegen"
	"github.com/purecuda/purecuda/internal/compiler/frontend"
	"github.com/purecuda/purecuda/internal/compiler/ir"
	"github.com/purecuda/purecuda/internal/compiler/opt"
)

func (opts Options) check() error {
	for _, pass := range opts.Disable {
		if !slices.Contains(opt.Optional(), pass) {
			return fmt.Errorf("%q is not a pass that can be left out; those are %s", pass, strings.Join(opt.Optional(), ", "))
		}
	}
	_, err := codegen.EmitAll(nil, codegen.Options{Arch: opts.Arch})
	return err
}

// compile takes one kernel through the front end, the passes and the code generator.
func (p *Package) compile(plan *plan, opts Options) (k *Kernel, problems Diagnostics) {
	defer func() {
		if r := recover(); r != nil {
			k, problems = nil, plan.internalError(fmt.Errorf("%v\n%s", r, debug.Stack()))
		}
	}()
	lowered, refusals := p.program.Lower(plan.spec)
	for _, r := range refusals {
		problems = append(problems, Diagnostic(r))
	}
	if len(problems) > 0 {
		return nil, problems
	}
	kernel := plan.Kernel
	kernel.Params, kernel.Synchronizes = slices.Clone(kernel.Params), lowered.Synchronizes
	for i := range kernel.Params {
		kernel.Params[i].Written = lowered.Written[i]
	}
	if plan.oneEntry {
		opts.Disable = append(slices.Clone(opts.Disable), "small")
	}
	if err := kernel.generate(lowered, opts); err != nil {
		var refused opt.Refusals
		if !errors.As(err, &refused) {
			return nil, plan.internalError(err)
		}
		for _, r := range refused {
			problems = append(problems, Diagnostic{Pos: sourcePosition(lowered, r.Pos, plan.Pos), Message: r.Msg, Chain: callsTo(lowered, r.Pos)})
		}
		return nil, problems
	}
	return &kernel, nil
}

func (p *plan) internalError(err error) Diagnostics {
	return Diagnostics{{Pos: p.Pos, Message: fmt.Sprintf("internal error in goptx while compiling %s: %v", p.Name, err), Advice: "Please report this, with the kernel."}}
}

// generate fills in what the passes and the code generator decide.
func (k *Kernel) generate(lowered *frontend.Lowered, opts Options) error {
	var entries []*ir.Func
	var dump strings.Builder
	for _, entry := range []*ir.Func{lowered.Entry, lowered.Finish} {
		if entry == nil {
			continue
		}
		for _, fn := range entry.Reachable() {
			if err := ir.Verify(fn); err != nil {
				return err
			}
		}
		passes := opt.Options{Disable: opts.Disable, Verify: opts.Verify}
		if entry != lowered.Entry {
			passes.Disable = append(slices.Clone(opts.Disable), "small")
		}
		if opts.DumpIR {
			passes.Dump = func(pass, text string) { fmt.Fprintf(&dump, "// %s, after %s\n%s\n", entry.Name, pass, text) }
		}
		result, err := opt.Run(entry, passes)
		if err != nil {
			return err
		}
		if entries = append(entries, result.Kernel); entry == lowered.Entry {
			if result.Small != nil {
				// It keeps the plain name, since it is the one that a profiler nearly always shows.
				k.Small, result.Kernel.Name = SmallEntry{Name: entry.Name}, entry.Name+"_large"
				for _, w := range result.SmallWords {
					k.Small.Words = append(k.Small.Words, [3]int64{int64(w.Param), int64(w.Offset), int64(w.Clear)})
				}
				entries = append(entries, result.Small)
			}
			k.Entry = Entry{Name: result.Kernel.Name, PerThread: [3]int{max(result.PerThread, 1), 1, 1}}
		} else {
			k.FinishEntry = entry.Name
		}
		for _, r := range slices.Concat(result.Checks, result.Locals) {
			k.Report = append(k.Report, Remark{sourcePosition(lowered, r.Pos, k.Pos), r.Text})
		}
	}
	slices.SortFunc(k.Report, func(a, b Remark) int {
		return cmp.Or(cmp.Compare(a.Pos.Filename, b.Pos.Filename), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Text, b.Text))
	})
	k.Report, k.Sites, k.IR = slices.Compact(k.Report), renumberSites(entries, lowered.Sites), dump.String()

	out, err := codegen.EmitAll(entries, codegen.Options{Arch: opts.Arch})
	if err != nil {
		return err
	}
	k.PTX, k.SharedBytes = out.PTX, int(out.SharedBytes)
	if out.Reports && len(k.Sites) == 0 { // it only yields
		k.Sites = []Site{{Format: "another thread has panicked", File: lowered.Entry.Pos.File, Line: lowered.Entry.Pos.Line}}
	}
	return nil
}

// renumberSites returns the sites of the checks that the passes have left, and makes the checks refer to that list.
func renumberSites(entries []*ir.Func, all []frontend.Site) (sites []Site) {
	var checks []*ir.Value
	var left []int64
	seen := map[*ir.Func]bool{}
	for _, entry := range entries {
		for _, fn := range entry.Reachable() {
			for v := range fn.Values() {
				if v.Op == ir.OpCheck && !seen[fn] {
					checks, left = append(checks, v), append(left, v.Aux)
				}
			}
			seen[fn] = true
		}
	}
	slices.Sort(left)
	left = slices.Compact(left)
	for _, check := range checks {
		i, _ := slices.BinarySearch(left, check.Aux)
		check.Aux = int64(i)
	}
	for _, n := range left {
		sites = append(sites, Site(all[n]))
	}
	return sites
}

func sourcePosition(lowered *frontend.Lowered, pos *ir.Pos, otherwise token.Position) token.Position {
	if pos == nil {
		return otherwise
	}
	return token.Position{Filename: lowered.Files[pos.File], Line: pos.Line}
}

// callsTo returns the calls that were inlined on the way to pos.
func callsTo(lowered *frontend.Lowered, pos *ir.Pos) []Call {
	if pos == nil || pos.Caller == nil {
		return nil
	}
	return append(callsTo(lowered, pos.Caller), Call{Caller: pos.Caller.Func, Callee: pos.Func, Pos: sourcePosition(lowered, pos.Caller, token.Position{})})
}
