package main

import (
	"fmt"
	"strings"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/algotable"
	"github.com/purecuda/purecuda/internal/optable"
)

const absent = "–" // a figure that was not measured

func (r *run) sections() map[string]string {
	all := map[string]string{
		"headline":        r.headline(),
		"machine":         fmt.Sprintf("One %s with a driver for CUDA %s, %d CPU cores, %s.\n", r.card(), r.machine.Driver.CUDA, r.machine.Cores, r.machine.Go),
		"layout":          r.layoutSummary(),
		"layout-goals":    goalTable(r.layoutGoals()),
		"algorithm-goals": r.algorithmGoals(),
		"algorithm-sweep": r.algorithmSummary(),
		"search":          r.searchSummary(),
		"ops":             opsTable(),
		"algorithms":      algorithmsTable(),
	}
	for name, list := range goGoals {
		all[name] = goalTable(r.measure(list))
	}
	return all
}

// A table is Markdown.
type table struct{ strings.Builder }

// newTable begins a table with that many columns of text, and then columns of numbers.
func newTable(text int, titles ...string) *table {
	t := &table{}
	t.row(titles...)
	t.WriteString("|" + strings.Repeat("---|", text) + strings.Repeat("--:|", len(titles)-text) + "\n")
	return t
}

func (t *table) row(cells ...string) { t.WriteString("| " + strings.Join(cells, " | ") + " |\n") }

func ratio(x float64) string {
	switch {
	case x >= 100:
		return fmt.Sprintf("%.0f", x)
	case x > 0: // and so not NaN
		return fmt.Sprintf("%.2f", x)
	}
	return absent
}

// opsTable tells what the columns of a cases file mean for each operation.
func opsTable() string {
	t := newTable(5, "`op`", "function", "`a`", "`b`", "notes")
	for _, op := range optable.Benchmarked() {
		t.row("`"+string(op.Op)+"`", "`"+op.Name+"`", op.A.Meaning, op.B.Meaning, op.Note)
	}
	return t.String()
}

// algorithmsTable does the same for the algorithms.
func algorithmsTable() string {
	t := newTable(4, "`op`", "`a`", "`with`", "notes")
	for _, a := range algotable.All() {
		t.row("`"+string(a.Op)+"`", a.A, strings.Join(a.With, ", "), strings.Join(a.Notes(), "; "))
	}
	return t.String()
}
