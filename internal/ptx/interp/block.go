package interp

import (
	"fmt"
	"slices"
)

// block is a thread block in flight. Its memory is used again by later blocks.
type block struct {
	worker *worker
	launch *launch
	index  int64
	coords [3]int
	shape  [3]int // the Launch.Block that the warps were made for

	warps       []*warp
	running     mask // the warps that have a thread left
	shared      []byte
	barriers    [barrierCount]barrier
	races       *raceDetector // nil if races are not looked for
	detector    raceDetector
	frames      [][]*frame // idle ones, by function.id
	place       place      // scratch for the access under way
	laneInputs  laneInputs // scratch for the warp operation under way
	printed     []byte
	lastPrinted map[int]string // by thread

	// What happened in the latest turn.
	polled bool // a warp yielded because it kept reading the same global memory
	wrote  bool // global memory changed
}

func newBlock(k *worker) *block {
	b, _ := k.kernel.idle.Get().(*block)
	if b == nil {
		b = &block{frames: make([][]*frame, len(k.kernel.functions))}
	}
	b.worker, b.launch = k, k.launch
	if b.shape != k.Block {
		b.shape, b.warps = k.Block, make([]*warp, (k.threads+warpSize-1)/warpSize)
		for i := range b.warps {
			b.warps[i] = newWarp(b, i)
		}
	}
	size := k.kernel.sharedEnd + k.SharedBytes
	b.shared = slices.Grow(b.shared[:0], size)[:size]
	if b.races = nil; k.Strict && size > 0 {
		b.races = &b.detector
		b.races.resize(size, k.kernel.cellSize, len(b.warps))
	}
	return b
}

// recycle keeps a finished block for a later launch, but nothing that it refers to.
func (b *block) recycle() {
	kernel := b.launch.kernel
	b.worker, b.launch, b.place, b.printed, b.lastPrinted = nil, nil, place{}, nil, nil
	kernel.idle.Put(b)
}

func (b *block) start(index int64) {
	b.index, b.coords = index, coordsOf(index, b.launch.Grid)
	b.running, b.barriers, b.printed, b.lastPrinted = 1<<len(b.warps)-1, [barrierCount]barrier{}, nil, nil
	if b.races != nil {
		fillPoison(b.shared)
		b.races.syncBlock()
	}
	reserved := b.launch.kernel.reserved
	clear(b.shared[reserved.start:][:reserved.size])
	for _, w := range b.warps {
		w.reset()
	}
}

// turn runs the block until it ends, faults, or has a warp that yields.
func (b *block) turn() (fault *Fault) {
	var w *warp
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Fault:
			fault = cause
		default:
			fault = &Fault{Kind: Internal, Kernel: b.launch.kernel.signature.Name, Block: b.coords, Detail: fmt.Sprint(cause)}
		}
	}()
	b.polled, b.wrote = false, false
	for _, w = range b.warps {
		w.stepsAtTurn = w.steps
	}
	for yielded := false; b.running != 0 && !yielded; {
		ran := false
		for m := b.running; m != 0; m = m.rest() {
			w = b.warps[m.first()]
			before := w.steps
			yielded = w.run() || yielded
			ran = ran || w.steps != before
		}
		if !ran && !yielded {
			return b.deadlock()
		}
	}
	return nil
}

// discountTurn takes the latest turn off each warp's count of steps.
func (b *block) discountTurn() {
	for _, w := range b.warps {
		w.steps = w.stepsAtTurn
	}
}

// deadlock explains why no thread can go on. A warp operation is the likelier
// cause, since lanes stuck in one keep a barrier waiting too.
func (b *block) deadlock() *Fault {
	for _, atBarrier := range []bool{false, true} {
		for m := b.running; m != 0; m = m.rest() {
			w := b.warps[m.first()]
			for _, p := range w.paths {
				if (p.collective == nil) != atBarrier {
					continue
				}
				if w.frame = p.frame; atBarrier {
					return w.barrierFault(p)
				}
				return w.collectiveFault(p)
			}
		}
	}
	return nil
}

// describeWait says where one of the given lanes of a stuck warp waits.
func (w *warp) describeWait(lanes mask) string {
	for _, p := range w.paths {
		if both := p.lanes & lanes; both != 0 {
			l := w.block.launch
			thread := formatIndex(coordsOf(int64(w.thread(both.first())), l.Block))
			text := fmt.Sprintf("thread %s waits at %s, %s", thread, mnemonic(p.waitsAt.text), l.kernel.program.where(p.waitsAt))
			if p.collective != nil {
				text += fmt.Sprintf(", with mask 0x%08x", p.members)
			}
			return text
		}
	}
	return "no other thread is left"
}
