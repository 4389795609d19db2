package command

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/cases"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/results"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/sheet"
)

const (
	worstListed   = 10              // cases at the end of a sweep
	progressEvery = 5 * time.Second // in a log; a terminal shows every case
)

// A printer prints each result as it comes, so that a run that is cut short loses none.
type printer struct {
	Streams
	csv       bool
	notes     io.Writer // for all that is not a result
	cases     []cases.Case
	results   []results.Result
	nameWidth int
	err       error // of writing a result

	terminal     bool
	shown        int // the length of the progress line on a terminal
	lastProgress time.Time
}

func newPrinter(std Streams, asCSV bool, all []cases.Case) *printer {
	p := &printer{Streams: std, csv: asCSV, notes: std.Out, cases: all, terminal: isTerminal(std.Err), lastProgress: time.Now()}
	if asCSV {
		p.notes = std.Err
	}
	for _, c := range all {
		p.nameWidth = max(p.nameWidth, len("name"), utf8.RuneCountInString(c.Name))
	}
	return p
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func (p *printer) begin(title string) {
	fmt.Fprintln(p.notes, title)
	p.row(results.Header())
}

func (p *printer) row(cells []string) {
	var err error
	if p.csv {
		cells[0] = sheet.Text(cells[0])
		err = csv.NewWriter(p.Out).WriteAll([][]string{cells})
	} else {
		_, err = fmt.Fprintf(p.Out, "%-*s %10s %10s %7s\n", p.nameWidth, cells[0], cells[1], cells[2], cmp.Or(cells[3], "failed"))
	}
	p.err = cmp.Or(p.err, err)
}

// starting shows that case i is under way.
func (p *printer) starting(i int) {
	line := fmt.Sprintf("[%d/%d] %s", i+1, len(p.cases), p.cases[i].Name)
	switch {
	case p.terminal:
		fmt.Fprint(p.Err, line)
		p.shown = len(line)
	case time.Since(p.lastProgress) >= progressEvery:
		fmt.Fprintln(p.Err, line)
		p.lastProgress = time.Now()
	}
}

func (p *printer) eraseProgress() {
	if p.shown > 0 {
		fmt.Fprintf(p.Err, "\r%*s\r", p.shown+len("^C"), "")
		p.shown = 0
	}
}

func (p *printer) add(r results.Result, failure error) {
	p.eraseProgress()
	p.results = append(p.results, r)
	p.row(r.Record())
	if failure != nil {
		fmt.Fprintf(p.Err, "%s: %v\n", r.Name, failure)
	}
}

// end prints the summary and, if asked to, the failed and the slowest cases in a form that -cases reads.
func (p *printer) end(listWorst bool) {
	p.eraseProgress()
	summary := results.Summarize(p.results)
	var operations, algorithms []results.Result
	for i, r := range p.results {
		if p.cases[i].IsAlgorithm() {
			algorithms = append(algorithms, r)
		} else {
			operations = append(operations, r)
		}
	}
	if len(operations) > 0 && len(algorithms) > 0 { // a sort's ratio would hide a transpose's
		fmt.Fprintf(p.notes, "\n%v\nand of the algorithms, %v\n", results.Summarize(operations), results.Summarize(algorithms))
	} else {
		fmt.Fprintf(p.notes, "\n%v\n", summary)
	}
	if !listWorst || len(p.results) == 0 {
		return
	}
	var worst []cases.Case
	for i, r := range p.results {
		if !r.Measured() {
			worst = append(worst, p.cases[i])
		}
	}
	for _, r := range summary.Ranked[:min(worstListed, len(summary.Ranked))] {
		worst = append(worst, p.cases[slices.Index(p.results, r)])
	}
	fmt.Fprintln(p.notes, "\nThe worst cases, worst first. Save these lines for -cases, or give a name to -run:")
	p.err = cmp.Or(p.err, cases.Write(p.notes, worst))
}
