package simt

import (
	"iter"
	"runtime"

	"github.com/purecuda/purecuda/internal/base/errs"
)

// A Block is a block of threads in flight. A goroutine has one, which it uses for one position after another.
type Block struct {
	BlockIndex, BlockDim, GridDim [3]int

	launch  *launch
	body    func(*Thread)
	threads []Thread
	warps   []warp
	arrived int // threads at the latest barrier
}

type warp struct {
	voting, votes uint32 // of the next operation, and of the latest
	operations    int
}

// runInTurn runs threads that never wait, one after the other.
func (b *Block) runInTurn() {
	t := &b.threads[0]
	defer b.catch(t)
	t.rank = 0
	for z := range b.BlockDim[2] {
		for y := range b.BlockDim[1] {
			t.Index[1], t.Index[2] = y, z
			for x := range b.BlockDim[0] {
				t.Index[0] = x
				b.body(t)
				t.rank++
			}
		}
	}
}

// catch is deferred, and makes t's panic the failure of the launch.
func (b *Block) catch(t *Thread) {
	if value := recover(); value != nil && value != (exit{}) {
		b.launch.fail(newPanic(value, t.Index, b.BlockIndex))
	}
}

// startCoroutines gives each thread a coroutine, which runs the body once for each position of the block.
func (b *Block) startCoroutines() {
	for rank := range b.threads {
		t := &b.threads[rank]
		t.Block, t.rank, t.Index = b, rank, position(rank, b.BlockDim)
		t.resume, t.stop = iter.Pull(func(suspend func(struct{}) bool) {
			t.suspend = suspend
			for more := true; more; more = suspend(struct{}{}) {
				b.runThread(t)
				t.state = ended
			}
		})
	}
}

func (b *Block) runThread(t *Thread) {
	defer b.catch(t)
	b.body(t)
}

func (b *Block) stopCoroutines() {
	for i := range b.threads {
		b.threads[i].stop()
	}
}

// patience is how many rounds of a block's threads may end in Yield before another block is started for them to wait on.
const patience = 64

// runTogether runs the coroutines until all have ended, or none can go on.
func (b *Block) runTogether() {
	for i := range b.threads {
		b.threads[i].state = runnable
	}
	for yields := 0; ; {
		var count [ended + 1]int
		for w := range b.warps {
			for s, n := range b.runWarp(w) {
				count[s] += n
			}
		}
		switch {
		case count[runnable] > 0:
			if yields++; yields%patience == 0 {
				b.launch.addWorker()
			}
			runtime.Gosched()
		case count[atWarpOperation] > 0:
			b.launch.fail(errs.New(errs.Fault, "deadlock in block %s: %d lanes are at a warp operation, and others of their warp at Sync",
				Tuple(b.BlockIndex[:]), count[atWarpOperation]))
			return
		case count[atBarrier] > 0:
			b.arrived = count[atBarrier]
			release(b.threads)
		default:
			return
		}
	}
}

// runWarp runs a warp until it waits for something other than its own lanes, and counts the lanes in each state.
func (b *Block) runWarp(index int) (count [ended + 1]int) {
	w, lanes := &b.warps[index], b.threads[index*WarpSize:min(len(b.threads), (index+1)*WarpSize)]
	for {
		clear(count[:])
		for i := range lanes {
			if lanes[i].state == runnable {
				lanes[i].resume()
			}
			count[lanes[i].state]++
		}
		if count[atWarpOperation] == 0 || count[runnable]+count[atBarrier] > 0 {
			return count
		}
		w.votes, w.voting = w.voting, 0
		w.operations++
		release(lanes)
	}
}

func release(threads []Thread) {
	for i := range threads {
		if threads[i].state != ended {
			threads[i].state = runnable
		}
	}
}

// position returns the index along each axis of item n, counted with X fastest.
func position(n int, dim [3]int) [3]int {
	return [3]int{n % dim[0], n / dim[0] % dim[1], n / dim[0] / dim[1]}
}
