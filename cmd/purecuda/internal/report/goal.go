package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/results"
)

// A bound is what a goal allows.
type bound struct {
	limit   float64
	atLeast bool
}

func atMost(limit float64) bound  { return bound{limit: limit} }
func atLeast(limit float64) bound { return bound{limit, true} }

func (b bound) String() string {
	if b.atLeast {
		return fmt.Sprintf("≥ %g", b.limit)
	}
	return fmt.Sprintf("≤ %g", b.limit)
}

// An outcome is a goal and what was measured for it.
type outcome struct {
	name string
	bound
	value             float64
	worstCase         string // if the value is the worst of several
	measured, lacking int    // cases
}

func (o outcome) missed() bool {
	return o.measured > 0 && (o.atLeast && o.value < o.limit || !o.atLeast && o.value > o.limit)
}

// figure is the value to three digits, in bold if it misses the goal.
func (o outcome) figure() string {
	if o.measured == 0 {
		return absent
	}
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", o.value), 64) // which it has just written
	if rounded == o.limit && o.missed() {
		rounded, _ = strconv.ParseFloat(fmt.Sprintf("%.4g", o.value), 64)
	}
	text := strconv.FormatFloat(rounded, 'f', -1, 64)
	if o.missed() {
		text = "**" + text + "**"
	}
	if o.lacking > 0 {
		text += fmt.Sprintf(", %d without a figure", o.lacking)
	}
	return text
}

func outcomeOf(name string, b bound, value float64, s results.Summary) outcome {
	return outcome{name: name, bound: b, value: value, measured: len(s.Ranked), lacking: s.Failed}
}

func worstOf(name string, limit float64, s results.Summary) outcome {
	o := outcomeOf(name, atMost(limit), s.Worst().Ratio(), s)
	if len(s.Ranked) > 1 {
		o.worstCase = s.Worst().Name
	}
	return o
}

func goalTable(all []outcome) string {
	t := newTable(2, "measure", "worst case", "goal", "measured")
	for _, o := range all {
		t.row(o.name, o.worstCase, o.String(), o.figure())
	}
	return t.String()
}

// A goGoal bounds one unit of the Go benchmarks of a part whose names match a pattern.
type goGoal struct {
	name, part, pattern, unit string
	bound
}

// measure returns the worst value for each goal.
func (r *run) measure(goals []goGoal) []outcome {
	all := make([]outcome, len(goals))
	for i, g := range goals {
		rows := r.goBenches[g.part].with(g.pattern, g.unit)
		if all[i] = (outcome{name: g.name, bound: g.bound, measured: len(rows)}); len(rows) == 0 {
			continue
		}
		slices.SortStableFunc(rows, func(a, b goRow) int { return cmp.Compare(a.values[g.unit], b.values[g.unit]) })
		worst := rows[len(rows)-1]
		if g.atLeast {
			worst = rows[0]
		}
		if all[i].value = worst.values[g.unit]; len(rows) > 1 {
			all[i].worstCase = worst.label()
		}
	}
	return all
}
