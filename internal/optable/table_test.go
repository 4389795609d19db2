package optable

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// An operation is a function of package ops that takes a stream. Another test keeps api/ops.txt complete.
func TestEveryExportedOperationIsInTheTable(t *testing.T) {
	api, err := os.ReadFile(filepath.Join("..", "..", "api", "ops.txt"))
	require.NoError(t, err)
	var exported, described []string
	for _, match := range regexp.MustCompile(`(?m)^func (\w+)(?:\[.*\])?\(\*driver\.Stream\b`).FindAllStringSubmatch(string(api), -1) {
		exported = append(exported, match[1])
	}
	for _, op := range All() {
		if !slices.Contains(described, op.Name) {
			described = append(described, op.Name)
		}
	}
	assert.ElementsMatch(t, exported, described)
}

func TestEntriesAreComplete(t *testing.T) {
	for _, op := range All() {
		t.Run(string(op.Op), func(t *testing.T) {
			assert.Same(t, op, op.Op.Operation())
			assert.NotNil(t, op.Func)
			assert.NotNil(t, op.Call)
			assert.NotEqual(t, op.From == nil, op.loop == nil, "it needs either From or loop")
			assert.False(t, op.sweep != nil && op.plan == nil, "the sweep needs a plan")
			assert.NotEmpty(t, op.Examples)
			for i := range op.Examples {
				assert.NoError(t, op.Example(i).checkNumbers(op))
			}
		})
	}
}

func TestPlanRefusesWhatTheBenchmarkDoesNotKnow(t *testing.T) {
	for _, op := range []Op{"flip", SplitPlanar} {
		_, err := Case{Op: op, Elem: 4, Rows: 2, Cols: 2, A: 2}.Plan()
		assert.ErrorContains(t, err, "is not one of bitreverse, ")
	}
}
