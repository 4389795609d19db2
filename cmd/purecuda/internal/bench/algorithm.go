package bench

import (
	"cmp"
	"context"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/algotable"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/cases"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/results"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/internal/optable/verify"
)

// runAlgorithm makes the inputs on the host, and checks the result there.
func (r *Runner) runAlgorithm(ctx context.Context, c cases.Case) (results.Result, error) {
	plan, err := algotable.NewPlan(c.Case, c.Variant)
	if err != nil {
		return results.Result{}, err
	}
	s, floorBytes := r.stream, (plan.Floor+1)/2
	if err := r.reserve(max(plan.InputBytes, floorBytes), max(plan.OutputBytes, floorBytes)); err != nil {
		return results.Result{}, err
	}
	host, err := r.plainMemory(plan.InputBytes + plan.OutputBytes)
	if err != nil {
		return results.Result{}, err
	}
	hostInputs, hostOutputs := host[:plan.InputBytes], host[plan.InputBytes:]
	inputs, outputs := r.src.Slice().Range(0, plan.InputBytes), r.dst.Slice().Range(0, plan.OutputBytes)
	plan.Fill(hostInputs)
	if err := cmp.Or(inputs.CopyFrom(s, hostInputs), verify.Poison.Fill(s, outputs)); err != nil {
		return results.Result{}, err
	}

	call := plan.Call(s, outputs, inputs)
	if err := cmp.Or(call(), s.SyncContext(ctx)); err != nil {
		return results.Result{}, err
	}
	if err := outputs.CopyTo(s, hostOutputs); err != nil {
		return results.Result{}, err
	}
	if err := plan.Check(hostOutputs); err != nil {
		return results.Result{}, err
	}
	to, from := r.dst.Slice().Range(0, floorBytes), r.src.Slice().Range(0, floorBytes)
	return r.timeBoth(ctx, call, func() error { return devmem.Copy[byte](s, to, from) })
}
