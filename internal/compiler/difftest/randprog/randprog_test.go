package randprog

import (
	"flag"
	"go/importer"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var count = flag.Uint64("programs", 100, "how many programs to type-check")

func TestProgramsAreGo(t *testing.T) {
	c := checker{importer.Default()}
	for seed := range *count {
		source := Generate(seed).Source
		assert.NoError(t, c.check(source), "seed %d:\n%s", seed, source)
	}
}

func TestASeedGivesOneProgram(t *testing.T) {
	for seed := range uint64(20) {
		p, again, next := Generate(seed), Generate(seed), Generate(seed+1)
		require.Equal(t, p.Source, again.Source)
		require.Equal(t, p.Cases, again.Cases)
		require.NotEqual(t, p.Source, next.Source)
	}
}

func TestReduce(t *testing.T) {
	for _, culprit := range []string{"bits.Sub64(", "fallthrough", "bits.Reverse32("} {
		t.Run(culprit, func(t *testing.T) {
			var p Program
			for seed := uint64(0); !strings.Contains(p.Source, culprit) || len(p.Source) < 1500; seed++ {
				p = Generate(seed)
			}
			small := Reduce(p, func(programs []Program) (fails []bool) {
				for _, candidate := range programs {
					fails = append(fails, strings.Contains(candidate.Source, culprit))
				}
				return fails
			})
			require.Contains(t, small.Source, culprit)
			require.NoError(t, checker{importer.Default()}.check(small.Source))
			require.Less(t, len(small.Source), 500, small.Source)
		})
	}
}
