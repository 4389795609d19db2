package backend

import (
	"context"
	"runtime"
	"time"
)

// Poll calls done until it reports true or fails, or ctx ends.
//
// It spins at first, since most waits are short, and then sleeps for a fraction of the time
// waited so far, which bounds both the processor time and the relative delay.
func Poll(ctx context.Context, done func() (bool, error)) error {
	const spin, longestSleep = 200 * time.Microsecond, 2 * time.Millisecond
	for start := time.Now(); ; {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if waited := time.Since(start); waited < spin {
			runtime.Gosched()
		} else {
			time.Sleep(min(waited/16, longestSleep))
		}
	}
}
