package simt

// WarpSize is the number of lanes in a warp.
const WarpSize = 32

// A Thread is one thread of a launch. Its methods are for the kernel to call.
type Thread struct {
	Index [3]int
	*Block

	rank      int // the thread's place in its block, with X fastest
	state     state
	suspend   func(struct{}) bool
	resume    func() (struct{}, bool)
	stop      func()
	exchanged [2][]byte // what it gave to the warp's latest two shuffles
}

type state uint8

const (
	runnable state = iota
	atBarrier
	atWarpOperation
	ended
)

// exit is what a thread panics with to end without an error.
type exit struct{}

// Lane returns the thread's place in its warp.
func (t *Thread) Lane() int { return t.rank & (WarpSize - 1) }

// wait gives way to the block's other threads until the scheduler resumes this one.
func (t *Thread) wait(s state) {
	if t.suspend == nil {
		panic("the kernel waits for other threads, which it did not when its launcher was generated: run go generate")
	}
	if t.state = s; !t.suspend(struct{}{}) {
		panic(exit{})
	}
}

// Sync waits for the block's other threads, and returns how many have not ended.
func (t *Thread) Sync() int {
	t.wait(atBarrier)
	return t.arrived
}

// Yield lets other threads run, and ends this one if the launch has failed.
func (t *Thread) Yield() {
	if t.wait(runnable); t.launch.failed() {
		panic(exit{})
	}
}

// Ballot waits for the warp's other lanes, and returns their votes.
func (t *Thread) Ballot(vote bool) uint32 {
	w := &t.warps[t.rank/WarpSize]
	if vote {
		w.voting |= 1 << t.Lane()
	}
	t.wait(atWarpOperation)
	return w.votes
}

// Shuffle waits for the warp's other lanes, and overwrites value with that of a lane, if it took part.
func (t *Thread) Shuffle(value []byte, lane int) {
	// A lane may reach its next shuffle before the others have read this one, so the two buffers take turns.
	turn := t.warps[t.rank/WarpSize].operations & 1
	t.exchanged[turn] = append(t.exchanged[turn][:0], value...)
	if lanes := t.Ballot(true); lanes>>lane&1 != 0 {
		copy(value, t.threads[t.rank-t.Lane()+lane].exchanged[turn])
	}
}
