package opt

// The pass "inline" replaces calls by the bodies of their callees. It goes
// twice: up from the leaves for small functions, and then down from the kernel,
// when it is known how many copies of each large one there would be. A large
// function with many copies stays a call, since the driver's time to load
// grows faster than the code does.
//
// A callee's allocas move to the caller's entry. Calls in a loop then share a
// slot, which is sound because a slot's contents start undefined.

import (
	"fmt"
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func inline(u *unit) {
	chosen := map[*ir.Func]bool{}
	for _, f := range u.kernel.Reachable() {
		u.inlineInto(f, chosen)
		// The other passes may take it that no call waits for other threads.
		chosen[f] = f.Inline || size(f.Blocks) <= smallFunction && len(f.Blocks) <= smallFunction || contains(f.Blocks, isConvergent)
	}

	funcs := u.kernel.Reachable()
	copies := map[*ir.Func]int{u.kernel: 1}
	for _, f := range slices.Backward(funcs) {
		if chosen[f] = size(f.Blocks)*(copies[f]-1) <= inlineGrowth; !chosen[f] {
			copies[f] = 1
		}
		for v := range f.Values() {
			if v.Op == ir.OpCall {
				copies[v.Callee] += copies[f]
			}
		}
	}
	for _, f := range funcs {
		u.inlineInto(f, chosen)
	}
}

// inlineInto inlines f's calls of the chosen functions, and cleans f up.
func (u *unit) inlineInto(f *ir.Func, chosen map[*ir.Func]bool) {
	if u.err != nil {
		return
	}
	isChosen := func(v *ir.Value) bool { return v.Op == ir.OpCall && chosen[v.Callee] }
	total := size(f.Blocks)
	for v := range f.Values() {
		if isChosen(v) {
			total += size(v.Callee.Blocks)
		}
		if total > maxFunction {
			u.err = Refusals{{v.Pos, fmt.Sprintf("%s has more than %d instructions once its calls are inlined; split the kernel", f.Name, maxFunction)}}
			return
		}
	}
	results := resultsOf(f)
	var allocas []*ir.Value
	replaceByBlocks(f, isChosen, func(b *ir.Builder, call *ir.Value) {
		allocas = append(allocas, inlineCall(b, call, results[call])...)
	})
	for _, a := range allocas {
		a.Block = f.Entry()
	}
	f.Entry().Values = append(allocas, f.Entry().Values...)
	f.Tidy()
	u.run(cleanup(), f)
}

// inlineCall writes the callee's body at b, and returns its allocas.
func inlineCall(b *ir.Builder, call *ir.Value, results []*ir.Value) (allocas []*ir.Value) {
	callee, c := call.Callee, newCloner(b.Func)
	c.region(callee.Blocks)
	b.Jump(c.block(callee.Entry()))
	b.Block = b.Func.NewBlock()
	returned := make([]*ir.Value, len(callee.Results))
	for i, t := range callee.Results {
		returned[i] = b.Phi(t)
	}
	positions := map[*ir.Pos]*ir.Pos{nil: call.Pos}
	for original := range callee.Values() {
		v := c.values[original]
		v.Pos = calledFrom(v.Pos, positions)
		switch v.Op {
		case ir.OpParam:
			v.ReplaceWith(call.Args[v.Aux])
		case ir.OpAlloca:
			allocas = append(allocas, v)
		case ir.OpReturn:
			for i, x := range v.Args {
				returned[i].AddIncoming(v.Block, x)
			}
			endWith(v.Block).Jump(b.Block)
		}
	}
	for _, r := range results {
		r.ReplaceWith(returned[r.Aux])
	}
	return allocas
}

// calledFrom returns pos with its chain of callers continued by made[nil].
func calledFrom(pos *ir.Pos, made map[*ir.Pos]*ir.Pos) *ir.Pos {
	if p, ok := made[pos]; ok {
		return p
	}
	p := *pos
	p.Caller = calledFrom(pos.Caller, made)
	made[pos] = &p
	return &p
}
