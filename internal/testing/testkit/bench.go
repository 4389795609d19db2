package testkit

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
)

// Alone says that tests may fill the GPU.
var Alone = flag.Bool("gpu-alone", false, "nothing else uses the GPU, so tests may fill its memory")

// Compare is the loop of a benchmark that takes the candidates in turn, each to the end of the stream's work.
// It returns the median seconds of each, after one round to warm up.
func Compare(b *testing.B, s *driver.Stream, candidates ...func() error) []float64 {
	seconds := make([][]float64, len(candidates))
	round := func() {
		for i, candidate := range candidates {
			start := time.Now()
			require.NoError(b, candidate())
			require.NoError(b, s.Sync())
			seconds[i] = append(seconds[i], time.Since(start).Seconds())
		}
	}
	round()
	clear(seconds)
	for b.Loop() {
		round()
	}
	medians := make([]float64, len(candidates))
	for i, all := range seconds {
		slices.Sort(all)
		medians[i] = all[len(all)/2]
	}
	return medians
}
