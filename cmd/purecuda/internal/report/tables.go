package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/results"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/optable"
)

const (
	absent      = "–" // a figure that was not measured
	worstListed = 10
)

func (r *run) sections() map[string]string {
	all := map[string]string{
		"headline": r.headline(),
		"machine":  fmt.Sprintf("One %s with a driver for CUDA %s, %d CPU cores, %s.\n", r.card(), r.machine.Driver.CUDA, r.machine.Cores, r.machine.Go),
		"goals":    r.goals(),
		"table":    r.peerTable(),
		"more":     r.moreTable(),
		"sweep":    r.sweepTable(),
		"scaling":  r.scalingTable(),
		"cpu":      r.cpuTable(),
		"ops":      opsTable(),
	}
	for part, b := range r.goBenches {
		all[part] = b.tables()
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

func number(format string, x float64) string {
	if x > 0 { // and so not NaN
		return fmt.Sprintf(format, x)
	}
	return absent
}

func micros(x float64) string { return number("%.0f", x) }
func ratio(x float64) string  { return number("%.2f", x) }

func timing(r results.Result, before ...string) []string {
	return append(before, ratio(r.Ratio()), micros(r.Micros), micros(r.Floor))
}

// opsTable tells what the columns of a cases file mean for each operation.
func opsTable() string {
	t := newTable(5, "`op`", "function", "`a`", "`b`", "notes")
	for _, op := range optable.Benchmarked() {
		t.row("`"+string(op.Op)+"`", "`"+op.Name+"`", op.A.Meaning, op.B.Meaning, op.Note)
	}
	return t.String()
}

// shape describes a case in a few words.
func shape(c optable.Case) string {
	text := fmt.Sprintf("%dx%d", c.Rows, c.Cols)
	if len(c.Dims) > 0 {
		text = fmt.Sprintf("%s to %v", core.Shape(c.Dims...), c.Axes)
	}
	text += fmt.Sprintf(", %d B", c.Elem)
	for _, n := range []struct {
		name  string
		value int
	}{{"a", c.A}, {"b", c.B}, {"srcoffset", c.Src.Offset}, {"srcgap", c.Src.Gap}, {"dstoffset", c.Dst.Offset}, {"dstgap", c.Dst.Gap}} {
		if n.value != 0 {
			text += fmt.Sprintf(", %s=%d", n.name, n.value)
		}
	}
	return text
}

// fastestPeer returns the best time of any peer against purecuda's floor, or no figures if none ran the case.
func (r *run) fastestPeer(name string) results.Result {
	best := results.Result{Name: name}
	for _, p := range peers {
		if t := r.peers[name][p.column]; t > 0 && t <= cmp.Or(best.Micros, t) {
			best.Micros, best.Floor = t, r.gpu.result(name).Floor
		}
	}
	return best
}

func (r *run) peerTable() string {
	titles := []string{"case", "shape", "ratio", "purecuda", "floor"}
	for _, p := range peers {
		titles = append(titles, p.title)
	}
	t := newTable(2, titles...)
	for _, c := range r.table {
		cells := timing(r.gpu.result(c.Name), c.Name, shape(c))
		for _, p := range peers {
			cells = append(cells, micros(r.peers[c.Name][p.column]))
		}
		t.row(cells...)
	}
	return t.String()
}

func (r *run) moreTable() string {
	t := newTable(2, "case", "shape", "ratio", "purecuda", "floor")
	for _, c := range r.more {
		t.row(timing(r.gpu.result(c.Name), c.Name, shape(c))...)
	}
	return t.String()
}

func (r *run) sweepTable() string {
	shapes := map[string]string{}
	for _, c := range r.random {
		shapes[c.Name] = shape(c)
	}
	s := results.Summarize(r.sweep.of(r.random))
	t := newTable(2, "case", "shape", "ratio", "purecuda", "floor")
	for _, c := range r.random {
		if _, ran := r.sweep[c.Name]; ran && !r.sweep.result(c.Name).Measured() {
			t.row(c.Name, shapes[c.Name], "failed", absent, absent)
		}
	}
	for _, worst := range s.Ranked[:min(worstListed, len(s.Ranked))] {
		t.row(timing(worst, worst.Name, shapes[worst.Name])...)
	}
	return t.String()
}

func (r *run) scalingTable() string {
	t := newTable(2, "size", "worst case", "cases measured", "geometric mean", "median", "worst")
	for _, size := range []struct {
		name string
		figures
	}{{"a tenth", r.tenth}, {"the table's", r.gpu}, {"ten times", r.tenfold}} {
		s := results.Summarize(size.of(r.table))
		t.row(size.name, cmp.Or(s.Worst().Name, absent), fmt.Sprint(len(s.Ranked)), ratio(s.Mean), ratio(s.Median), ratio(s.Worst().Ratio()))
	}
	return t.String()
}

func (r *run) cpuTable() string {
	t := newTable(1, "case", "ratio", "purecuda", "floor")
	for _, result := range r.cpu.of(r.table) {
		t.row(timing(result, result.Name)...)
	}
	return t.String()
}
