package cases

import (
	_ "embed"
	"strings"
)

var (
	//go:embed layout.csv
	layoutCases string // the table that the peers run too
	//go:embed more.csv
	moreCases string // the operations and element sizes that it leaves out
)

// Table returns the layout table: shapes that provers, models and image pipelines use.
func Table() ([]Case, error) { return embedded(layoutCases) }

// Builtin returns the layout table, and then more cases, so that every operation is among them.
func Builtin() ([]Case, error) { return embedded(layoutCases, moreCases) }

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
