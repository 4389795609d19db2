package abi

import (
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/kernel/simt"
	"github.com/purecuda/purecuda/internal/unwrap"
)

// A reduction of one block writes to dst. More blocks write to the stream's scratch memory, and a second launch
// combines their results. So does that of no block, which stores the identity.
type reduction struct {
	dst      core.Window
	grid     [3]int
	held     *core.Stream  // stands for the stream, and holds it and dst, until both launches are enqueued
	scratch  *core.Scratch // locked until then
	partials core.Window
}

// BeginReduce is [Launch.Begin] for a loop whose results are combined into dst[0].
func BeginReduce[T any](l *Launch, k *Kernel, s *driver.Stream, dst devmem.Mem[T], counts ...int) {
	l.begin(k, s, counts)
	l.reduction.dst = first(unwrap.Mem(dst), 1, elem.Size[T]())
	// The identity is only in the PTX, which the CPU can run too.
	if l.stream.Device().RunsGo() && !l.isEmpty() {
		l.cpu = &cpuLaunch{uses: []core.Use{{Name: "dst", Mem: l.reduction.dst, Access: core.Write}}}
	} else {
		l.beginReduceOnGPU(elem.Size[T]())
	}
	l.addCounts()
	if l.isEmpty() && !k.Spec.HasIdentity {
		l.refuse(errs.New(errs.Argument, "there is nothing to reduce, and the operator has no identity"))
	}
}

func (l *Launch) beginReduceOnGPU(size int) {
	k, r := l.kernel, &l.reduction
	r.grid = k.reduceGrid(&l.counts, l.stream.Device())
	if r.blocks() == 1 {
		l.args = k.entry.Args(l.stream)
		l.args.Pointer(&r.dst, core.Write)
		l.args.NameLastUse("dst")
		return
	}
	var err error
	if r.held, err = core.Begin(l.stream, core.Use{Name: "dst", Mem: r.dst, Access: core.Write}); err == nil {
		l.stream = r.held
		if r.blocks() > 0 {
			r.scratch, r.partials, err = core.LockScratch(l.stream, max(r.blocks()*size, 1))
		}
	}
	l.args = k.entry.Args(l.stream)
	l.args.Refuse(err)
	l.args.Pointer(&r.partials, core.Write)
}

func (r *reduction) blocks() int { return r.grid[0] * r.grid[1] * r.grid[2] }

func (r *reduction) end() {
	if r.scratch != nil {
		r.scratch.Unlock()
	}
	if r.held != nil {
		r.held.End()
	}
}

// reduceGrid returns a grid that fills the device once at most.
func (k *Kernel) reduceGrid(counts *[3]int, dev *core.Device) (grid [3]int) {
	props, block := dev.Properties(), &k.Spec.Block
	room := max(props.Multiprocessors*props.MaxThreadsPerSM/(block[0]*block[1]*block[2]), 1)
	k.setGrid(&grid, counts, &[3]int{room, room, room})
	if grid[0] > 0 && k.Spec.Indices > 1 {
		grid[1] = min(grid[1], room/grid[0])
		grid[2] = min(grid[2], room/grid[0]/grid[1])
	}
	return grid
}

// RunReduce enqueues a reduction. On the CPU, onCPU returns the result of each part of the indices,
// and combine joins those in order.
func RunReduce[T any](l *Launch, onCPU func(*Call) T, combine func(a, b T) T) error {
	if l.cpu == nil {
		return l.runReduceOnGPU()
	}
	if l.cpu.err != nil {
		return l.enqueue(nil)
	}
	loop, args := simt.NewLoop(l.counts), l.cpu.args
	return l.enqueue(func(mem [][]byte) error {
		results := make([]T, loop.Parts())
		if err := runLoop(loop, args, mem, func(c *Call) { results[c.part.Number] = onCPU(c) }); err != nil {
			return err
		}
		return runLoop(simt.NewLoop([3]int{1, 1, 1}), nil, nil, func(c *Call) {
			c.Index[0] = combining
			for width := 1; width < len(results); width *= 2 { // pairwise, which loses less of a sum than in turn
				for i := 0; i+width < len(results); i += 2 * width {
					results[i] = combine(results[i], results[i+width])
				}
			}
			copy(mem[0], elem.BytesOf(&results[0]))
		})
	})
}

func (l *Launch) runReduceOnGPU() error {
	k, r := l.kernel, &l.reduction
	defer r.end()
	k.chooseEntry(l.args, r.grid[0], true)
	if err := k.launch(l.stream, l.args, &backend.Shape{Grid: r.grid, Block: k.Spec.Block}); err != nil || r.blocks() == 1 {
		return err
	}
	args := k.finish.Args(l.stream)
	args.Pointer(&r.dst, core.Write)
	args.Pointer(&r.partials, core.Read)
	args.Int(r.blocks(), core.Signed)
	return k.launch(l.stream, args, &backend.Shape{Grid: [3]int{1}, Block: [3]int{finishBlock}})
}
