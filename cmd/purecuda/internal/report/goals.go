package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/results"
	"github.com/purecuda/purecuda/internal/optable"
)

// headline sums the run up in a sentence for each part that was measured.
func (r *run) headline() string {
	var b strings.Builder
	if s := results.Summarize(r.gpu.of(r.table)); len(s.Ranked) > 0 {
		fmt.Fprintf(&b, "On an %s, the operations take **%.2f times** as long as a plain device copy (geometric mean of %s cases; worst %.2f).\n",
			r.card(), s.Mean, caseCount(s), s.Worst().Ratio())
	}
	var best []results.Result
	for _, c := range r.table {
		best = append(best, r.fastestPeer(c.Name))
	}
	if s := results.Summarize(best); s.Failed == 0 {
		fmt.Fprintf(&b, "The fastest of PyTorch, torch.compile, JAX and cuBLAS, picked case by case, takes %.2f times (worst %.2f).\n",
			s.Mean, s.Worst().Ratio())
	}
	if s := results.Summarize(r.sweep.of(r.random)); len(s.Ranked) > 0 {
		fmt.Fprintf(&b, "Over %s random shapes, with odd sizes, offsets and strides, purecuda's median is %.2f and its worst %.2f.\n",
			caseCount(s), s.Median, s.Worst().Ratio())
	}
	return b.String()
}

// caseCount says how many cases a summary covers, and of how many if some have no figures.
func caseCount(s results.Summary) string {
	if s.Failed == 0 {
		return fmt.Sprint(len(s.Ranked))
	}
	return fmt.Sprintf("%d of %d", len(s.Ranked), len(s.Ranked)+s.Failed)
}

func (r *run) goals() string {
	t := newTable(2, "measure", "verdict", "goal", "measured")
	goal := func(name string, limit, got float64, s results.Summary) {
		t.row(name, verdict(got > limit, s.Failed), fmt.Sprintf("≤ %g", limit), number("%.3f", got))
	}
	worst := func(name string, limit float64, list []results.Result) {
		s := results.Summarize(list)
		if len(list) > 1 && len(s.Ranked) > 0 {
			name += ", worst (" + s.Worst().Name + ")"
		}
		goal(name, limit, s.Worst().Ratio(), s)
	}
	table, sweep := results.Summarize(r.gpu.of(r.table)), results.Summarize(r.sweep.of(r.random))
	goal("Layout table, geometric mean", 1.05, table.Mean, table)
	worst("Layout table", 1.20, r.gpu.of(r.table))
	worst("Time over that of the fastest peer", 1.02, r.againstPeers())
	goal("Random shapes, median", 1.10, sweep.Median, sweep)
	worst("Random shapes", 2, r.sweep.of(r.random))
	worst("`Permute`", 1.15, r.moreResults(func(c optable.Case) bool { return c.Op == optable.Permute }))
	worst("`TransposeInPlace`, square", 1.3, r.moreResults(func(c optable.Case) bool { return c.Op == optable.TransposeInPlace && c.Rows == c.Cols }))
	worst("`TransposeInPlace`, other shapes", 4, r.moreResults(func(c optable.Case) bool { return c.Op == optable.TransposeInPlace && c.Rows != c.Cols }))
	worst("`UploadRows`", 1.15, r.moreResults(func(c optable.Case) bool { return c.Op == optable.UploadRows }))
	worst("Layout table on the CPU", 3, r.cpu.of(r.table))
	for _, g := range goGoals {
		t.row(g.cells(r.goBenches[g.part].values(g.pattern, g.unit))...)
	}
	return t.String()
}

// A goGoal bounds one unit of some Go benchmarks, from above or from below.
type goGoal struct {
	name, part, pattern, unit string
	most, least               float64
}

var goGoals = []goGoal{
	{"CPU `Transpose`, speed over gonum's", "gonum", "", "x-gonum", 0, 3},
	{"A generated launcher, time over C's", "launch", "Generated", "Go/C", 1.15, 0},
	{"An operation on 32x32, time over a bare launch's", "launch", "SmallOperation", "Go/C", 1.25, 0},
	{"Eight goroutines, time over eight C threads'", "launch", "EightStreams", "Go/C", 1.11, 0},
	{"An operation's first call, in ms", "firstcall", "", "ms", 300, 0},
	{"Upload of a plain slice, speed over pinned", "memory", "PlainCopy", "up/pinned", 0, 0.8},
	{"Upload of a plain slice, speed over the driver's own", "memory", "PlainCopy", "up/pageable", 0, 3},
	{"Download to a plain slice, speed over pinned", "memory", "PlainCopy", "down/pinned", 0, 0.8},
	{"Allocating and freeing, time over the driver's", "memory", "AllocFree", "x-raw", 3, 0},
	{"A collective, time over NCCL's own", "nccl", "Reduce|Broadcast|All|SendRecv", "x-raw", 1.1, 0},
	{"A `Run` of one launch, time over the launch and a sync", "server", "RunOfOneLaunch", "Run/bare", 1.3, 0},
	{"Requests beside a stuck stream, 99th percentile over that without it", "server", "StuckStream", "p99/unstuck", 2, 0},
	{"Requests beside a stuck stream, reserved memory over the limit", "server", "StuckStream", "reserved/limit", 2, 0},
	{"Kernels in Go, time over CUDA C++'s, geometric mean", "gokernels", "GeometricMean", "checked", 1.05, 0},
	{"Kernels in Go, time over CUDA C++'s", "gokernels", "AgainstCUDA", "checked", 1.3, 0},
	{"The same, `unchecked`", "gokernels", "AgainstCUDA", "unchecked", 1.1, 0},
	{"A streaming `for` kernel, time over a copy's", "gokernels", "AgainstCopy", "checked", 1.08, 0},
	{"The interpreter on saxpy, million instructions a second", "interpreter", "Kernels/saxpy", "Minstr/s/core", 0, 100},
}

// cells returns the goal's row, with the worst of the values.
func (g goGoal) cells(values []float64) []string {
	bound, worst := fmt.Sprintf("≤ %g", g.most), slices.Max[[]float64]
	if g.least > 0 {
		bound, worst = fmt.Sprintf("≥ %g", g.least), slices.Min[[]float64]
	}
	if len(values) == 0 {
		return []string{g.name, verdict(false, 1), bound, absent}
	}
	if len(values) > 1 {
		g.name += ", worst"
	}
	got := worst(values)
	return []string{g.name, verdict(got < g.least || g.most > 0 && got > g.most, 0), bound, fmt.Sprint(got)}
}

func verdict(missed bool, unmeasured int) string {
	switch {
	case missed:
		return "**missed**"
	case unmeasured > 0:
		return fmt.Sprintf("open: %d without a figure", unmeasured)
	}
	return "met"
}

// moreResults returns the results of those cases outside the layout table that keep accepts.
func (r *run) moreResults(keep func(optable.Case) bool) []results.Result {
	return r.gpu.of(slices.DeleteFunc(slices.Clone(r.more), func(c optable.Case) bool { return !keep(c) }))
}

// againstPeers returns the table's results with the fastest peer's time in place of the floor.
func (r *run) againstPeers() []results.Result {
	list := r.gpu.of(r.table)
	for i, ours := range list {
		if ours.Measured() {
			list[i].Floor = r.fastestPeer(ours.Name).Micros
		}
	}
	return list
}
