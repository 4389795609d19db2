package main

import (
	"github.com/purecuda/purecuda/cmd/purecuda/internal/results"
	"github.com/purecuda/purecuda/internal/optable"
)

func (r *run) layoutGoals() []outcome {
	all, table := r.table(""), r.sample("table", r.layoutTable).overFloor()
	random, isDense := r.sweep("sweep-large"), timing.IsDenseSelection
	sweep, inPlace := random.overFloor(), all.of(optable.TransposeInPlace)
	return []outcome{
		worstOf("Time over the fastest peer's", 1.02, all.onDevice().overFastest(layoutPeers...)),
		outcomeOf("The layout table, geometric mean", atMost(1.05), table.Mean, table),
		worstOf("The layout table", 1.2, table),
		worstOf("The layout table on the CPU", 3, r.sample("cpu", r.layoutTable).overFloor()),
		worstOf("`TransposePad`", 1.08, all.of("transposepad").overFloor()),
		worstOf("`Pad` and `Copy` of misaligned columns", 1.12, all.named("pad-odd", "copy-odd").overFloor()),
		worstOf("`Transpose` of those, and of pixels", 1.2, all.named("transpose-odd", "transpose-pixels").overFloor()),
		worstOf("Selecting most rows", 4, all.where(isDense).overFloor()),
		worstOf("`Permute` of images and attention heads", 1.15, all.named("permute-n", "permute-heads").overFloor()),
		worstOf("`TransposeInPlace` of a square", 1.3, inPlace.where(func(t timing) bool { return t.Rows == t.Cols }).overFloor()),
		worstOf("`TransposeInPlace` of other shapes", 4, inPlace.where(func(t timing) bool { return t.Rows != t.Cols }).overFloor()),
		worstOf("`UploadRows`, over a plain upload", 1.15, all.of(optable.UploadRows).overFloor()),
		outcomeOf("Random shapes, geometric mean", atMost(1.08), sweep.Mean, sweep),
		outcomeOf("Random shapes, percent within 1.5", atLeast(95), percentWithin(1.5, sweep), sweep),
		worstOf("Random shapes, but for dense selections", 2.5, random.where(func(t timing) bool { return !isDense(t) }).overFloor()),
		worstOf("Random dense selections", 4, random.where(isDense).overFloor()),
	}
}

func percentWithin(limit float64, s results.Summary) float64 {
	within := 0
	for _, r := range s.Ranked {
		if r.Ratio() <= limit {
			within++
		}
	}
	return 100 * float64(within) / float64(len(s.Ranked))
}

// algorithmGoals has a column for each size, with the worst of a goal's cases.
func (r *run) algorithmGoals() string {
	t := newTable(2, "measure", "time over", "goal", "2¹⁶", "2²²", "2²⁸")
	overFloor := sample.overFloor
	overCUB := func(s sample) results.Summary { return s.overFastest(cub) }
	overBest := func(s sample) results.Summary { return s.overFastest(algorithmPeers...) }
	for _, g := range []struct {
		name, base string
		summarize  func(sample) results.Summary
		limit      float64
		prefixes   []string
	}{
		{"`Reduce` of one column", "the best peer", overBest, 1.02, []string{"sum-f", "max-"}},
		{"`ArgMax`", "the best peer", overBest, 1.02, []string{"argmax-"}},
		{"`Convert`", "the best peer", overBest, 1.02, []string{"convert-"}},
		{"`Histogram`", "the best peer", overBest, 1.02, []string{"histogram-"}},
		{"`Compact`", "the best peer", overBest, 1.02, []string{"compact-"}},
		{"`Scan` of one column", "CUB", overCUB, 1, []string{"scan-u", "scan-f"}},
		{"`Scan` of one column", "the floor", overFloor, 1.15, []string{"scan-u", "scan-f"}},
		{"A user's operator", "CUB", overCUB, 1, []string{"product-babybear", "scan-babybear"}},
		{"`Sort`, `SortPairs`", "CUB", overCUB, 1.1, []string{"sort-"}},
		{"`Reduce` of columns from 2 rows up", "the floor", overFloor, 1.3, []string{"sum-columns-"}},
		{"`ReduceRows` of those", "the floor", overFloor, 1.3, []string{"sum-rows-"}},
		{"`Scan` of those", "the floor", overFloor, 1.3, []string{"scan-columns-"}},
		{"`TopK`, k up to 128", "the floor", overFloor, 2, []string{"top-"}},
	} {
		cells := []string{g.name, g.base, atMost(g.limit).String()}
		for _, size := range []string{"-16", "-22", ""} {
			cells = append(cells, worstOf(g.name, g.limit, g.summarize(r.table(size).named(g.prefixes...))).figure())
		}
		t.row(cells...)
	}
	return t.String()
}
