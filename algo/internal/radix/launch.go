package radix

import (
	"cmp"

	"github.com/purecuda/purecuda/algo/internal/launch"
	"github.com/purecuda/purecuda/algo/internal/tally"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// Scratch memory starts with a control, a row of counts for each place and one more, and the words of each tile of a launch.
const (
	controlBytes = scratchAlign
	rowBytes     = digits * 8
	chainBytes   = digits * 4
)

// portions returns into how many launches a pass is cut, and the tiles of each. A launch has few enough keys
// for its counts to fit countBits, and few enough tiles for their words to be a small share of the input.
func (j *job) portions(tile int) (portions, tiles int) {
	limit := max(j.n*(j.keySize+j.valueSize)/tuning.SortCountsShare/chainBytes, tuning.SortMinTiles)
	limit = min(limit, (1<<countBits-1)/tile)
	tiles = intmath.CeilDiv(j.n, tile)
	portions = intmath.CeilDiv(tiles, limit)
	return portions, intmath.CeilDiv(tiles, portions)
}

// launch enqueues the sort on a GPU. scatter has tiles of that many keys.
func (j *job) launch(s *core.Stream, count, scatter *abi.Kernel, tile int) error {
	portions, tiles := j.portions(tile)
	chainsAt := controlBytes + (j.keySize+1)*rowBytes
	zeroedBytes := chainsAt + tiles*chainBytes
	sc, err := j.reserve(s, zeroedBytes)
	if err != nil {
		return err
	}
	defer sc.Release()
	if j.keySize == 1 { // its one pass cannot be in place
		if err := cmp.Or(j.keys.readFromCopy(s), j.values.readFromCopy(s)); err != nil {
			return err
		}
	}
	if err := core.Zero(s, sc.Mem.Sub(0, zeroedBytes)); err != nil {
		return err
	}
	control, counts := sc.Mem.Sub(0, controlBytes), sc.Mem.Sub(controlBytes, chainsAt-controlBytes)
	if err := j.plan(s, count, control, counts); err != nil {
		return err
	}
	p := pass{order: j.order, n: j.n, portions: uint32(portions), wordBytes: j.valueWord()}
	p.words = uint32(j.valueSize / int(p.wordBytes))
	for place := range j.keySize {
		// Each portion leaves the next one its starts.
		starts, nextStarts := counts.Sub(place*rowBytes, rowBytes), counts.Sub(j.keySize*rowBytes, rowBytes)
		for portion := range portions {
			p.place, p.portion, p.first = uint32(place), uint32(portion), portion*tiles*tile
			var a launch.Args
			a.Begin(scatter, s)
			j.keys.addTo(&a)
			if j.valueSize > 0 {
				j.values.addTo(&a)
			}
			a.Write(control)
			a.Write(sc.Mem.Sub(chainsAt, tiles*chainBytes))
			a.Read(starts)
			a.Write(nextStarts)
			launch.Value(&a, p)
			if err := a.Run(tiles, 0); err != nil {
				return err
			}
			starts, nextStarts = nextStarts, starts
		}
	}
	return nil
}

// plan enqueues the kernels that come before the passes.
func (j *job) plan(s *core.Stream, count *abi.Kernel, controlMem, counts core.Window) error {
	var a launch.Args
	a.Begin(count, s)
	a.Write(counts)
	a.Read(j.keys.Src)
	a.Int(j.n)
	launch.Value(&a, j.order)
	if err := a.Run(tally.Blocks(j.n, j.keySize, tuning.SortCountBytes, s.Device().Properties().Multiprocessors*tuning.SortCountBlocks), 0); err != nil {
		return err
	}
	var next launch.Args
	next.Begin(planPassesKernel, s)
	next.Write(controlMem)
	next.Write(counts)
	next.Int(j.n)
	launch.Value(&next, j.inPlace())
	return next.RunBlocks(1, j.keySize*warp.Size, 0)
}

// readFromCopy makes a sort in place one from the spare copy.
func (o *Operand) readFromCopy(s *core.Stream) error {
	if !o.inPlace() {
		return nil
	}
	o.Src = o.spare
	return core.Copy(s, core.ByteColumn(o.spare), core.ByteColumn(o.Dst))
}

func (o *Operand) addTo(a *launch.Args) {
	a.Write(o.Dst)
	a.Write(o.spare)
	a.Read(o.Src)
}

// valueWord returns the size of the widest word, up to a vector, to which all values are aligned.
func (j *job) valueWord() uint32 {
	all := uint32(j.values.Dst.Addr()|j.values.Src.Addr()) | uint32(j.valueSize) | 16
	return all & -all
}
