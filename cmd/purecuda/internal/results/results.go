// Package results holds the figures of a benchmark run and sums them up.
package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A Result holds the microseconds that one call of a case takes, and one copy of its floor.
type Result struct {
	Name          string
	Micros, Floor float64 // 0 if the case failed
}

// Measured reports whether the case has figures.
func (r Result) Measured() bool { return r.Floor > 0 }

// Ratio returns the time as a multiple of the floor.
func (r Result) Ratio() float64 { return r.Micros / r.Floor }

// Header returns the names of the CSV's columns.
func Header() []string { return []string{"name", "micros", "floor", "ratio"} }

// Record returns the result's cells. Those of a case that failed are empty.
func (r Result) Record() []string {
	if !r.Measured() {
		return []string{r.Name, "", "", ""}
	}
	return []string{r.Name, fmt.Sprintf("%.1f", r.Micros), fmt.Sprintf("%.1f", r.Floor), fmt.Sprintf("%.3f", r.Ratio())}
}

// A Summary describes the ratios of the cases that were measured.
type Summary struct {
	Mean, Median float64  // the mean is geometric
	Ranked       []Result // worst first
	Failed       int
}

// Summarize sums up a run.
func Summarize(all []Result) Summary {
	ranked := slices.DeleteFunc(slices.Clone(all), func(r Result) bool { return !r.Measured() })
	slices.SortStableFunc(ranked, func(a, b Result) int { return cmp.Compare(b.Ratio(), a.Ratio()) })
	s, n := Summary{Ranked: ranked, Failed: len(all) - len(ranked)}, len(ranked)
	if n == 0 {
		return s
	}
	logs := 0.0
	for _, r := range ranked {
		logs += math.Log(r.Ratio())
	}
	s.Mean, s.Median = math.Exp(logs/float64(n)), (ranked[n/2].Ratio()+ranked[(n-1)/2].Ratio())/2
	return s
}

// String gives the summary in one line.
func (s Summary) String() string {
	text := fmt.Sprintf("%d measured, %d failed", len(s.Ranked), s.Failed)
	if len(s.Ranked) == 0 {
		return text
	}
	worst := s.Worst()
	return fmt.Sprintf("%s; ratio: geometric mean %.3f, median %.3f, worst %.3f (%s)", text, s.Mean, s.Median, worst.Ratio(), worst.Name)
}

// Worst returns the result with the highest ratio, or the zero Result if none was measured.
func (s Summary) Worst() Result {
	if len(s.Ranked) == 0 {
		return Result{}
	}
	return s.Ranked[0]
}
