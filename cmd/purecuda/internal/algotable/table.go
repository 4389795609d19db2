// Package algotable describes each function of package algo for purecuda bench: its operands, its floor, how to call it,
// and plain loops that check its result. Package optable does that for the layout operations.
package algotable

import (
	"github.com/purecuda/purecuda/internal/optable"
)

// A Variant is what a case of an algorithm has besides its shape.
type Variant struct {
	Type string // of the source's elements
	With string // the operator, or the type to convert to
	Data string // one of dataKinds; empty is random
}

// An Algorithm is one way to call a function of package algo.
type Algorithm struct {
	Op   optable.Op // the function's name, in lower case
	A    string     // what that number of a case means, if it has one
	With []string   // what a case may have there; the first is the default

	note       string // for the manual
	oneColumn  bool   // the function takes a slice
	anyData    bool   // its time may depend on the data, so a case can choose that
	mostA      func(rows int) int
	mostSweptA int
	// plan adds the operands after the source, and the check.
	plan func(p *Plan)
}

var (
	operatorNames = []string{"sum", "max", babyBear}
	dataKinds     = []string{"random", sorted, equal}
)

const (
	babyBear      = "babybear"
	sorted, equal = "sorted", "equal"
)

var table = []*Algorithm{
	{Op: "argmax", anyData: true, plan: planArgMax},
	{
		Op: "compact", A: "the percentage to keep", oneColumn: true, plan: planCompact,
		mostA: func(int) int { return 100 }, mostSweptA: 100,
	},
	{Op: "convert", With: TypeNames(), plan: planConvert},
	{
		Op: "histogram", A: "the number of bins", oneColumn: true, anyData: true, plan: planHistogram,
		mostA: func(int) int { return 1 << 24 }, mostSweptA: 1 << 16, note: "over an integer type's range, or from 0 to 1",
	},
	{Op: "reduce", With: operatorNames, plan: planReduce},
	{Op: "reducerows", With: operatorNames, plan: planReduceRows},
	{Op: "scan", With: operatorNames, plan: func(p *Plan) { planScan(p, false) }},
	{Op: "scanexclusive", With: operatorNames, plan: func(p *Plan) { planScan(p, true) }},
	{Op: "sort", oneColumn: true, anyData: true, plan: planSort},
	{Op: "sortpairs", oneColumn: true, anyData: true, plan: planSortPairs, note: "the values are `uint32`"},
	{Op: "topk", A: "k", anyData: true, plan: planTopK, mostA: func(rows int) int { return rows }, mostSweptA: 128},
}

// All returns the algorithms, sorted by Op.
func All() []*Algorithm { return table }

// Find returns the algorithm of that name, or nil if there is none.
func Find(op optable.Op) *Algorithm {
	for _, a := range table {
		if a.Op == op {
			return a
		}
	}
	return nil
}

// Notes returns what the manual says of the algorithm's cases.
func (a *Algorithm) Notes() (notes []string) {
	if a.oneColumn {
		notes = append(notes, "one column")
	}
	if a.anyData {
		notes = append(notes, "takes `data`")
	}
	if a.note != "" {
		notes = append(notes, a.note)
	}
	return notes
}
