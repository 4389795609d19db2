package main

import (
	"fmt"
	"strings"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/results"
	"github.com/purecuda/purecuda/internal/optable"
)

// headline sums the run up in a line for each kind of work that was measured.
func (r *run) headline() string {
	var b strings.Builder
	fmt.Fprintf(&b, "On an %s, as geometric means:\n\n", r.card())
	line := func(s results.Summary, format string) {
		if len(s.Ranked) > 0 {
			fmt.Fprintf(&b, "- "+format+" (%s cases; median %.2f, worst %.2f).\n", s.Mean, caseCount(s), s.Median, s.Worst().Ratio())
		}
	}
	line(r.kernels(), "Kernels in Go take **%.2f times** as long as in CUDA C++")
	// CUB is hundreds of times slower on short columns, which would flatter the mean.
	oneColumn := r.table("").where(func(t timing) bool { return t.Cols == 1 })
	line(oneColumn.overFastest(cub), "Algorithms on one long column take **%.2f times** as long as CUB's")
	line(r.table("").onDevice().overFloor(), "Layout operations take **%.2f times** as long as a plain device copy")
	line(r.sweep("sweep-large").overFloor(), "On random shapes, with odd sizes, offsets and strides, those take **%.2f times**")
	return b.String()
}

// kernels compares each kernel in Go, with its checks, to its twin in CUDA C++.
func (r *run) kernels() results.Summary {
	var all []results.Result
	for _, row := range r.kernelRows() {
		all = append(all, results.Result{Name: row.name, Micros: row.values["checked"], Floor: 1})
	}
	return results.Summarize(all)
}

func (r *run) kernelRows() []goRow {
	return r.goBenches["gokernels"].with("AgainstCUDA", "baseline-µs")
}

// caseCount says how many cases a summary covers, and of how many if some have no figures.
func caseCount(s results.Summary) string {
	if s.Failed == 0 {
		return fmt.Sprint(len(s.Ranked))
	}
	return fmt.Sprintf("%d of %d", len(s.Ranked), len(s.Ranked)+s.Failed)
}

// layoutSummary has a row for each set of layout cases.
func (r *run) layoutSummary() string {
	all := r.table("").onDevice()
	shared := all.withPeer(layoutPeers...)
	noBitReversal := shared.where(func(t timing) bool { return t.Op != optable.BitReverse })
	random := r.sweep("sweep-large")
	gapped := random.where(func(t timing) bool { return t.bound > 0 })
	others := random.where(func(t timing) bool { return t.bound == 0 })
	return summaryTable([]summaryRow{
		{"all named cases on the device", all.overFloor()},
		{"those that a peer has", shared.overFloor()},
		{"the fastest peer on each of them", shared.fastestOverFloor(layoutPeers...)},
		{"those without bit reversal", noBitReversal.overFloor()},
		{"the fastest peer on each of them", noBitReversal.fastestOverFloor(layoutPeers...)},
		{"random shapes from 256 MiB", random.overFloor()},
		{"those that write short columns with gaps", gapped.overFloor()},
		{"a kernel that only reads and writes their bytes", gapped.summarize(func(t timing) (float64, float64) { return t.bound, 1 })},
		{"dense selections among the others", others.where(timing.IsDenseSelection).overFloor()},
		{"the remaining ones", others.where(func(t timing) bool { return !t.IsDenseSelection() }).overFloor()},
		{"random shapes from 1 MiB", r.sweep("sweep-small").overFloor()},
		{"the layout table", r.sample("table", r.layoutTable).overFloor()},
		{"at a tenth of the size", r.sample("tenth", r.layoutTable).overFloor()},
		{"at ten times the size", r.sample("tenfold", r.layoutTable).overFloor()},
		{"on the CPU, at a quarter of the size", r.sample("cpu", r.layoutTable).overFloor()},
	})
}

// algorithmSummary has a row for each kind of algorithm in the sweep.
func (r *run) algorithmSummary() string {
	all := r.sweep("sweep-algo")
	return summaryTable([]summaryRow{
		{"`Reduce`, `ReduceRows`, `ArgMax`", all.of("reduce", "reducerows", "argmax").overFloor()},
		{"`Scan`, `ScanExclusive`, `Compact`", all.of("scan", "scanexclusive", "compact").overFloor()},
		{"`Convert`", all.of("convert").overFloor()},
		{"`Histogram`", all.of("histogram").overFloor()},
		{"`TopK`", all.of("topk").overFloor()},
		{"`Sort`, `SortPairs`", all.of("sort", "sortpairs").overFloor()},
	})
}

type summaryRow struct {
	name string
	results.Summary
}

func summaryTable(rows []summaryRow) string {
	t := newTable(1, "time over the floor", "cases", "geometric mean", "median", "worst")
	for _, s := range rows {
		t.row(s.name, caseCount(s.Summary), ratio(s.Mean), ratio(s.Median), ratio(s.Worst().Ratio()))
	}
	return t.String()
}

// searchSummary describes the search server at twice the load that it can carry.
func (r *run) searchSummary() string {
	rows := r.goBenches["search"].with("Overload", "capacity/s")
	if len(rows) == 0 {
		return "The search server was not measured.\n"
	}
	v := rows[0].values
	return fmt.Sprintf("The search server answers a query in %.2f ms, and can carry %.0f a second. Offered %.0f, it serves %.0f, "+
		"and refuses the rest in %.1f ms (99th percentile). Meanwhile its memory goes from %.0f to %.0f MiB on the device, and from %.0f to %.0f on the host.\n",
		v["alone-ms"], v["capacity/s"], v["offered/s"], v["served/s"], v["refused-p99-ms"],
		v["device-early-MiB"], v["device-late-MiB"], v["host-early-MiB"], v["host-late-MiB"])
}
