package core

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// One core may copy at a fifteenth of the rate of the bus, so a large copy takes many, with two slots each.
// With slots of 4 MiB and the small ones, that is 128 MiB.
const maxWorkers = 15

func mostWorkers() int { return min(maxWorkers, runtime.GOMAXPROCS(0)) }

// A dealer deals out the numbers of count pieces, to any number of goroutines.
type dealer struct {
	count int
	dealt atomic.Int64
}

func (d *dealer) deal() (i int, ok bool) {
	i = int(d.dealt.Add(1) - 1)
	return i, i < d.count
}

// share runs work on up to that many goroutines, each with one or two slots, and stops the dealing when one fails.
// It runs nothing if no slot is free.
func (r *ring) share(workers int, d *dealer, work func([]*slot) error) (ran bool, err error) {
	slots, err := r.take(min(2*workers, d.count))
	if len(slots) == 0 {
		return false, err
	}
	defer r.put(slots)
	failures := make([]error, min(workers, len(slots)))
	run := func(k int) {
		n := len(failures)
		if failures[k] = work(slots[k*len(slots)/n : (k+1)*len(slots)/n]); failures[k] != nil {
			d.dealt.Store(int64(d.count))
		}
	}
	var wg sync.WaitGroup
	for k := 1; k < len(failures); k++ {
		wg.Go(func() { run(k) })
	}
	run(0)
	wg.Wait()
	return true, cmp.Or(failures...)
}
