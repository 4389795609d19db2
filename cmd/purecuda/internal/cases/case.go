package cases

import (
	"github.com/purecuda/purecuda/cmd/purecuda/internal/algotable"
	"github.com/purecuda/purecuda/internal/optable"
)

// A Case is a line of a cases file: a layout operation, or an algorithm with its variant.
type Case struct {
	optable.Case
	algotable.Variant
}

// IsAlgorithm reports whether the case calls package algo.
func (c Case) IsAlgorithm() bool { return algotable.Find(c.Op) != nil }

// Floor checks the case, and returns the fewest bytes that it reads plus writes.
func (c Case) Floor() (int, error) {
	if !c.IsAlgorithm() {
		plan, err := c.Plan()
		return plan.Floor, err
	}
	plan, err := algotable.NewPlan(c.Case, c.Variant)
	if err != nil {
		return 0, err
	}
	return plan.Floor, nil
}

// Scaled returns the case with about factor times its bytes.
func (c Case) Scaled(factor float64) Case {
	if c.IsAlgorithm() {
		c.Case = algotable.Scaled(c.Case, factor)
	} else {
		c.Case = c.Case.Scaled(factor)
	}
	return c
}

// OfLayout returns those cases of layout operations.
func OfLayout(layout []optable.Case) []Case {
	all := make([]Case, len(layout))
	for i, c := range layout {
		all[i].Case = c
	}
	return all
}

// AlgorithmSweep returns n random cases of the algorithms, with sources of those sizes.
func AlgorithmSweep(n int, seed uint64, sizes optable.Sizes) []Case {
	all := make([]Case, n)
	for i := range all {
		all[i].Case, all[i].Variant = algotable.Random(i+1, seed, sizes)
	}
	return all
}
