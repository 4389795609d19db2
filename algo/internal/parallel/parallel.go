// Package parallel spreads the algorithms' work over the cores of the CPU.
package parallel

import (
	"errors"
	"runtime"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/kernel/simt"
)

// WorkerBytes is the least work that pays for waking a thread.
const WorkerBytes = 256 << 10

// Workers returns how many goroutines should share that many bytes of work.
func Workers(bytes int) int { return max(min(runtime.GOMAXPROCS(0), bytes/WorkerBytes), 1) }

// For calls f for each task from 0 to n, on all cores. A panic ends the work, and is returned as an error.
func For(n int, f func(task int)) error {
	if n <= 0 {
		return nil
	}
	err := simt.For(simt.NewLoop([3]int{n, 1, 1}), func(p *simt.Part) func() {
		return func() {
			for task := p.Start[0]; task < p.End[0]; task++ {
				f(task)
			}
		}
	})
	if p := (*simt.Panic)(nil); errors.As(err, &p) {
		return errs.New(errs.Panic, "an operator panicked at %s:%d: %s", p.File, p.Line, p.Message)
	}
	return err
}
