package simt

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A launch hands out numbered tasks, in order, to workers, until there are none left or one has failed.
type launch struct {
	tasks      int
	maxWorkers int
	work       func() // a worker: it calls next until that has nothing more

	taken   atomic.Int64
	workers atomic.Int64
	running sync.WaitGroup
	failure atomic.Pointer[error]
}

// run returns the first failure. The calling goroutine is one of the workers.
func (l *launch) run(workers int) error {
	l.workers.Store(1)
	for range min(workers, l.tasks) - 1 {
		l.addWorker()
	}
	l.work()
	l.running.Wait()
	if l.failed() {
		return *l.failure.Load()
	}
	return nil
}

func (l *launch) addWorker() {
	if int(l.taken.Load()) < l.tasks && int(l.workers.Add(1)) <= l.maxWorkers {
		l.running.Go(l.work)
	}
}

func (l *launch) next() (task int, ok bool) {
	task = int(l.taken.Add(1)) - 1
	return task, task < l.tasks && !l.failed()
}

func (l *launch) fail(err error) { l.failure.CompareAndSwap(nil, &err) }

func (l *launch) failed() bool { return l.failure.Load() != nil }

// A Grid is the threads of a launch. No size is 0.
type Grid struct {
	GridDim, BlockDim [3]int
	// Synchronizes says that threads may call Sync, Yield, Ballot and Shuffle.
	Synchronizes bool
	// Cooperative runs all blocks at once.
	Cooperative bool
}

// maxResidentThreads bounds the coroutines that are started for the sake of blocks that wait on later ones.
const maxResidentThreads = 1 << 18

// Run runs every thread of g. newBody is called for each block in flight, and makes its shared memory.
// The error is a [*Panic], or describes a deadlock.
func Run(g Grid, newBody func() func(*Thread)) error {
	threads := g.BlockDim[0] * g.BlockDim[1] * g.BlockDim[2]
	l := &launch{tasks: g.GridDim[0] * g.GridDim[1] * g.GridDim[2]}
	workers := runtime.GOMAXPROCS(0)
	if g.Cooperative {
		workers = l.tasks
	}
	l.maxWorkers = max(workers, maxResidentThreads/threads)
	l.work = func() {
		task, ok := l.next()
		if !ok {
			return
		}
		b := &Block{BlockDim: g.BlockDim, GridDim: g.GridDim, launch: l, body: newBody()}
		b.warps = make([]warp, (threads+WarpSize-1)/WarpSize)
		run := b.runInTurn
		if g.Synchronizes {
			b.threads, run = make([]Thread, threads), b.runTogether
			b.startCoroutines()
			defer b.stopCoroutines()
		} else {
			b.threads = []Thread{{Block: b}}
		}
		for ; ok; task, ok = l.next() {
			b.BlockIndex = position(task, g.GridDim)
			run()
		}
	}
	return l.run(workers)
}
