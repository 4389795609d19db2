package hostmem

import (
	"runtime"
	"sync/atomic"
	"time"
)

// One core copies at a sixth of the rate of a GPU's bus, and waking another takes as long as copying 512 KiB.
// So the goroutine that owns a copy starts on it at once, and helpers join as they wake.
// They look for another copy for a moment, then sleep for a while, and then end.
const (
	mostHelpers  = 14
	linger       = 100 * time.Microsecond // a helper sleeps after this long without work
	yieldEvery   = 100 * time.Microsecond // and until then lets other goroutines run this often
	longestSleep = 100 * time.Millisecond
)

var awake, asleep atomic.Int32 // helpers

// Recruit sees to it that as many helpers are awake as a transfer of that many bytes is worth.
// It leaves a processor for each of the goroutines that own a transfer now.
func Recruit(bytes, owners int) {
	want, have := int32(helpersFor(bytes)), awake.Load()
	if have < want {
		want = min(want, int32(runtime.GOMAXPROCS(0)-owners)) // which takes a lock
	}
	if have >= want || !awake.CompareAndSwap(have, want) {
		return
	}
	missing := int(want - have)
	if asleep.Load() > 0 {
		missing -= wake(missing)
	}
	for range missing {
		go help()
	}
}

// helpersFor gives 1 for 64 KiB, 3 for 128 KiB, 7 for 1 MiB, and all from 3 MiB on.
func helpersFor(bytes int) int { return min(bytes/(32<<10)-1, 3+bytes/(256<<10), mostHelpers) }

func help() {
	for woken := true; woken; {
		copyUntilIdle()
		awake.Add(-1)
		woken = asleep.Add(1) <= mostHelpers && sleep(longestSleep)
		asleep.Add(-1)
	}
}

func copyUntilIdle() {
	const mostLooks = 1 << 16 // for testing/synctest, whose clock stands still while a goroutine runs
	start := time.Now()
	var worked, yielded time.Duration
	for looks := 0; looks < mostLooks; looks++ {
		c := firstOpen()
		if c != nil {
			c.Step()
		}
		now := time.Since(start)
		if c != nil {
			worked, looks = now, 0
		} else if now-worked > linger {
			return
		}
		if now-yielded > yieldEvery {
			runtime.Gosched()
			yielded = now
		}
	}
}
