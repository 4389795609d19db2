package topk

import (
	"math/bits"
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/launch"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// Run enqueues the search of src, which has numbers of type T. The shapes fit each other, and values is not empty.
func Run[T any](s *core.Stream, values, index, src *core.Matrix) error {
	c := call{s: s, values: values, index: index, src: src, problem: problem{
		rows: src.Rows, cols: src.Cols, k: values.Rows, srcStride: src.Stride, valuesStride: values.Stride,
		indexStride: index.Stride, indexWords: index.Elem / 4, order: keys.OrderOf[T](false),
	}}
	switch unsafe.Sizeof(*new(T)) { // a constant, so the linker drops the other sizes
	case 1:
		c.kernels = kernels8()
	case 2:
		c.kernels = kernels16()
	case 4:
		c.kernels = kernels32()
	default:
		c.kernels = kernels64()
	}
	return c.run()
}

// kernels are those for one size of element.
type kernels struct {
	takeShort, findMaxima, descend, selectByDigits, sortTiles, sortAcrossTiles *abi.Kernel

	onCPU func(p *problem, values, index, src []byte) error
}

// These are not inlined, or each package that calls TopK would compile onCPU for all sizes.

//go:noinline
func kernels8() kernels {
	return kernels{takeShortUint8Uint32Kernel, findMaximaUint8Uint32Kernel, descendUint8Uint32Kernel,
		selectByDigitsUint8Uint32Kernel, sortTilesUint8Kernel, sortAcrossTilesUint8Kernel, onCPU[uint8]}
}

//go:noinline
func kernels16() kernels {
	return kernels{takeShortUint16Uint32Kernel, findMaximaUint16Uint32Kernel, descendUint16Uint32Kernel,
		selectByDigitsUint16Uint32Kernel, sortTilesUint16Kernel, sortAcrossTilesUint16Kernel, onCPU[uint16]}
}

//go:noinline
func kernels32() kernels {
	return kernels{takeShortUint32Uint32Kernel, findMaximaUint32Uint32Kernel, descendUint32Uint32Kernel,
		selectByDigitsUint32Uint32Kernel, sortTilesUint32Kernel, sortAcrossTilesUint32Kernel, onCPU[uint32]}
}

//go:noinline
func kernels64() kernels {
	return kernels{takeShortUint64Uint64Kernel, findMaximaUint64Uint64Kernel, descendUint64Uint64Kernel,
		selectByDigitsUint64Uint64Kernel, sortTilesUint64Kernel, sortAcrossTilesUint64Kernel, onCPU[uint64]}
}

type call struct {
	problem
	kernels            kernels
	s                  *core.Stream
	values, index, src *core.Matrix
}

func (c *call) run() error {
	if c.s.Device().RunsGo() {
		p, onCPU := c.problem, c.kernels.onCPU
		return core.RunGoKernel(c.s, func(mem [][]byte) error { return onCPU(&p, mem[0], mem[1], mem[2]) },
			core.Use{Name: "values", Mem: c.values.Mem, Access: core.Write},
			core.Use{Name: "index", Mem: c.index.Mem, Access: core.Write},
			core.Use{Name: "src", Mem: c.src.Mem, Access: core.Read})
	}
	if c.k > maxCandidates {
		return c.selectAndSort()
	}
	if c.rows <= shortRows && max(c.srcStride, c.valuesStride, 2*c.indexStride) < 1<<32/warp.Size {
		plan, cost := planShort(c.rows, c.k)
		if cost <= tuning.TopKDirectCost(c.k, threadsFor(c.rows)/warp.Size) {
			return c.takeShort(plan)
		}
	}
	return c.descend(planDescent(c.positions(), c.k))
}

func (c *call) positions() int {
	return mostPositions(c.src.Mem.Addr(), c.src.Elem, c.rows, c.cols, c.srcStride)
}

// begin begins a launch of a kernel whose first parameters are values and index.
func (c *call) begin(a *launch.Args, k *abi.Kernel) {
	a.Begin(k, c.s)
	a.Write(c.values.Mem)
	a.Write(c.index.Mem)
}

// planShort returns the cheapest plan, and its cost for a column.
func planShort(rows, k int) (best shortPlan, cost int) {
	var least int
	for logLanes := range bits.Len(warp.Size) {
		run := (rows-1)>>logLanes + 1
		part := (run-1)>>logLanes + 1
		if c := tuning.TopKShortCost(k, logLanes, run, part) << logLanes; run <= shortRows/warp.Size && (least == 0 || c < least) {
			best, least = shortPlan{logLanes: uint32(logLanes), run: uint32(run), part: uint32(part)}, c
		}
	}
	best.byRows, best.byK = intmath.NewSmallDivisor(rows), intmath.NewSmallDivisor(k)
	return best, least / warp.Size
}

func (c *call) takeShort(plan shortPlan) error {
	var a launch.Args
	c.begin(&a, c.kernels.takeShort)
	a.Read(c.src.Mem)
	launch.Value(&a, c.problem)
	launch.Value(&a, plan)
	return a.Run(intmath.CeilDiv(c.cols, tuning.TopKShortWarps*warp.Size>>plan.logLanes), 0)
}

// threadsFor returns the whole warps' threads that hold n keys.
func threadsFor(n int) int { return intmath.RoundUp(intmath.CeilDiv(n, runLength), warp.Size) }

func planDescent(positions, k int) (d descent, threads int) {
	room := min(tuning.TopKCandidates(k), maxCandidates)
	threads = threadsFor(room * groupSize)
	d = descent{last: positions - 1, room: uint32(room)}
	if positions <= max(tuning.TopKDirectRows(k), threads*runLength) {
		return d, threadsFor(positions)
	}
	top := 1
	for ; levelLength(positions, top) > max(tuning.TopKTopLevel, threads*runLength); top++ {
		d.topOffset += levelSpace(positions, top)
	}
	// Levels are written two at a time.
	if d.top, d.treeStride = uint32(top), d.topOffset+levelSpace(positions, top); top%2 == 1 {
		d.treeStride += levelSpace(positions, top+1)
	}
	threads = max(threads, threadsFor(levelLength(positions, top)))
	d.room = uint32(min(threads/runsPerGroup, 2*room))
	return d, threads
}

func (c *call) descend(d descent, threads int) error {
	tree := c.src.Mem // a column without a tree does not read it
	if d.top > 0 {
		scratch, err := launch.NewScratch(c.s, d.treeStride*c.cols*c.src.Elem)
		if err != nil {
			return err
		}
		defer scratch.Release()
		tree = scratch.Mem
		if err := c.buildTree(tree, &d); err != nil {
			return err
		}
	}
	var a launch.Args
	c.begin(&a, c.kernels.descend)
	a.Read(c.src.Mem)
	a.Read(tree)
	launch.Value(&a, c.problem)
	launch.Value(&a, d)
	return a.RunBlocks(c.cols, threads, 0)
}

func (c *call) buildTree(tree core.Window, d *descent) error {
	src, args := c.src.Mem, maximaArgs{rows: c.rows, stride: c.srcStride, treeStride: d.treeStride, order: c.order}
	after := func(w core.Window, level int) core.Window {
		bytes := levelSpace(d.last+1, level) * c.src.Elem
		return w.Sub(bytes, w.Size()-bytes)
	}
	for level := 0; ; level += 2 {
		args.tiles = levelLength(d.last+1, level+2)
		args.warps = args.tiles * c.cols
		var a launch.Args
		a.Begin(c.kernels.findMaxima, c.s)
		a.Write(tree)
		a.Read(src)
		launch.Value(&a, args)
		if err := a.Run(intmath.CeilDiv(args.warps, tuning.TopKMaximaBlock/warp.Size), 0); err != nil || level+2 >= int(d.top) {
			return err
		}
		src = after(tree, level+1)
		tree = after(src, level+2)
		args.rows, args.stride, args.order = args.tiles, d.treeStride, keys.Order{}
	}
}

func (c *call) selectAndSort() error {
	if c.rows <= sortTile {
		return c.sortTiles(sortSource)
	}
	if err := c.selectByDigits(); err != nil {
		return err
	}
	err := c.sortTiles(sortResult)
	for width := sortTile; width < c.k && err == nil; width *= 2 {
		for distance := width; distance >= sortTile && err == nil; distance /= 2 {
			err = c.sortAcrossTiles(sortStep{distance, distance == width})
		}
		if err == nil {
			err = c.sortTiles(finishMerge)
		}
	}
	return err
}

func planRadix(positions, cols, multiprocessors int) radixPlan {
	const longestChunk = 1 << 31
	chunks := 1
	if positions >= tuning.TopKRadixSplitRows {
		chunks = min(intmath.CeilDiv(multiprocessors*tuning.TopKRadixBlocksPerSM, cols), positions/tuning.TopKRadixChunkRows)
	}
	length := min(intmath.RoundUp(intmath.CeilDiv(positions, chunks), radixTile), longestChunk)
	return radixPlan{chunks: intmath.CeilDiv(positions, length), chunkLength: length}
}

func (c *call) selectByDigits() error {
	plan := planRadix(c.positions(), c.cols, c.s.Device().Properties().Multiprocessors)
	counts, steps := c.index.Mem, 1 // one block for each column needs no counts
	if plan.chunks > 1 {
		scratch, err := launch.NewScratch(c.s, 8*radixWords(c.src.Elem, plan.chunks)*c.cols)
		if err != nil {
			return err
		}
		defer scratch.Release()
		counts, steps = scratch.Mem, c.src.Elem+2
		if err := core.Zero(c.s, counts); err != nil {
			return err
		}
	}
	for plan.step = range steps {
		var a launch.Args
		c.begin(&a, c.kernels.selectByDigits)
		a.Write(counts)
		a.Read(c.src.Mem)
		launch.Value(&a, c.problem)
		launch.Value(&a, plan)
		if err := a.Run(c.cols*plan.chunks, 0); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) sortTiles(job tileJob) error {
	tiles := intmath.CeilDiv(c.k, sortTile)
	var a launch.Args
	c.begin(&a, c.kernels.sortTiles)
	a.Read(c.src.Mem)
	launch.Value(&a, c.problem)
	launch.Value(&a, uint32(tiles))
	launch.Value(&a, job)
	return a.Run(c.cols*tiles, 0)
}

func (c *call) sortAcrossTiles(step sortStep) error {
	logPairs := bits.Len(uint(c.k-1)) - 1
	var a launch.Args
	c.begin(&a, c.kernels.sortAcrossTiles)
	launch.Value(&a, c.problem)
	launch.Value(&a, uint32(logPairs))
	launch.Value(&a, step)
	return a.Run(c.cols<<logPairs/tuning.TopKSortBlock, 0)
}
