package backend

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

// longSpinners counts the calls of Poll that are in their second, longer spin.
var (
	longSpinners     atomic.Int32
	mostLongSpinners = int32(runtime.GOMAXPROCS(0) / 4)
)

// Poll calls done until it reports true or fails, or ctx ends.
//
// It spins at first, since most waits are short, and a sleep may last a millisecond however short it is meant to be.
// Then it sleeps for a fraction of the time waited so far, which bounds both the processor time and the relative delay.
func Poll(ctx context.Context, done func() (bool, error)) (err error) {
	const shortSpin, longSpin, longestSleep = 200 * time.Microsecond, 4 * time.Millisecond, 2 * time.Millisecond
	start := time.Now()
	over := func() (ok bool) {
		if ok, err = done(); !ok && err == nil {
			err = ctx.Err()
		}
		return ok || err != nil
	}
	spin := func(until time.Duration) bool {
		for !over() {
			if time.Since(start) >= until {
				return false
			}
			runtime.Gosched()
		}
		return true
	}
	if spin(shortSpin) {
		return err
	}
	if ctx.Done() != nil { // a wait that cannot be cancelled polls only to spare the processor
		ended := longSpinners.Add(1) <= mostLongSpinners && spin(longSpin)
		if longSpinners.Add(-1); ended {
			return err
		}
	}
	for !over() {
		time.Sleep(min(time.Since(start)/16, longestSleep))
	}
	return err
}
