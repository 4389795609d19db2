package cases

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/optable"
)

var (
	//go:embed layout.csv
	layoutCases string // the table that the peers run too
	//go:embed more.csv
	moreCases string // the operations and element sizes that it leaves out
	//go:embed algo.csv
	algorithmCases string
)

// Table returns the layout table: shapes that provers, models and image pipelines use.
func Table() ([]Case, error) { return embedded(layoutCases) }

// Algorithms returns the cases of package algo.
func Algorithms() ([]Case, error) { return embedded(algorithmCases) }

// Builtin returns the layout table, more cases so that every operation is among them, and the algorithms' cases.
func Builtin() ([]Case, error) {
	all, err := embedded(layoutCases, moreCases)
	if err != nil {
		return nil, err
	}
	if all, err = withEveryOperation(all); err != nil {
		return nil, err
	}
	algorithms, err := Algorithms()
	return append(all, algorithms...), err
}

// withEveryOperation appends, for each operation that has no case, its first example scaled to a floor of about 2 GiB.
func withEveryOperation(all []Case) ([]Case, error) {
	for _, op := range optable.Benchmarked() {
		if slices.ContainsFunc(all, func(c Case) bool { return c.Op == op.Op }) {
			continue
		}
		c := op.Example(0)
		c.Name = fmt.Sprintf("%s-%d", c.Op, c.Elem)
		plan, err := c.Plan()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		all = append(all, Case{Case: c.Scaled(2 << 30 / float64(plan.Floor))})
	}
	return all, nil
}

func embedded(texts ...string) ([]Case, error) {
	var all []Case
	for _, text := range texts {
		file, err := Read(strings.NewReader(text))
		if err != nil {
			return nil, err
		}
		all = append(all, file.Cases...)
	}
	return all, nil
}
