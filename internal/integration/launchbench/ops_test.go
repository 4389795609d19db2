package launchbench

import (
	"testing"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/testing/opstest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
)

// forEachOperation runs a benchmark for each function of ops that stays on the device. prepare gives it the memory
// of the function's first example.
func forEachOperation(b *testing.B, run func(b *testing.B, prepare func(*driver.Stream) *opstest.Call)) {
	b.Helper()
	done := map[string]bool{}
	for _, op := range optable.All() {
		if op.IsTransfer() || done[op.Name] {
			continue
		}
		done[op.Name] = true
		b.Run(op.Name, func(b *testing.B) {
			run(b, func(s *driver.Stream) *opstest.Call { return testkit.Keep(b, opstest.New(op.Example(0)).Prepare(b, s)) })
		})
	}
}

// BenchmarkSmallOperation times each operation on a 32x32 matrix against a bare launch: in C, and by a generated launcher.
func BenchmarkSmallOperation(b *testing.B) {
	c := newComparison(b, 1)
	c.bare = generated
	forEachOperation(b, func(b *testing.B, prepare func(*driver.Stream) *opstest.Call) {
		call := prepare(c.workers[0].s)
		c.run(b, func(w *worker) error { return call.Enqueue(w.s) })
	})
}
