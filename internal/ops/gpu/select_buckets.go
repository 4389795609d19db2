package gpu

import (
	"math"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/core"
)

// In a column that no cache holds, each pick reads a burst of memory. Where many share each burst, it is faster to sort the
// indices into buckets, pick those one after the other into scratch memory, and put the result back in order from there.

var countBuckets, fillBuckets = newKernel("select_count_buckets"), newKernel("select_fill_buckets")

// counterBytes is the scratch memory for totals and taken of ptx/select_buckets.cu.
const counterBytes = 2 * maxBuckets * indexBytes

// bucketedPart returns how many indices are sorted at a time within that much scratch memory, or 0 if buckets cannot serve.
func (sel *selection) bucketedPart(room int) int {
	most := (room - counterBytes) / (2*indexBytes + sel.src.Cols*sel.src.Elem) &^ (lineBytes - 1)
	if most <= 0 || sel.buckets() < minBuckets || sel.src.Rows <= maxBuckets || uint64(sel.src.Rows) > math.MaxUint32 {
		return 0
	}
	return intmath.RoundUp(evenPart(sel.list.Indices.Len, most, 1), lineBytes)
}

// bucketedBytes returns the scratch memory for parts of that many indices.
func (sel *selection) bucketedBytes(part int) int {
	return counterBytes + part*(2*indexBytes+sel.src.Cols*sel.src.Elem)
}

func (sel *selection) buckets() int {
	return min(intmath.CeilDiv(height(sel.src), BucketBytes), maxBuckets)
}

// bucketedCost is onePassCost for the selection by buckets.
func (sel *selection) bucketedCost(part int) float64 {
	size, picks := float64(sel.src.Elem), float64(sel.list.Indices.Len)
	parts, picked := math.Ceil(picks/float64(part)), picks*float64(sel.src.Cols)
	words := size / float64(alignment(sel.src.Elem, vectorBytes))
	sorting := 4*indexBytes*picks + 5*parts*float64(LaunchCost)
	picking := max(parts*float64(height(sel.src))*float64(sel.src.Cols)+picked*(indexBytes+size), picked*sectorsOf(sel.src.Elem)*cachedSectorCost)
	return sorting + picking + picked*max(indexBytes+2*size, bucketedWordCost*max(words/4, 1))
}

func (sel *selection) launchBuckets(s *core.Stream, part int, scratch core.Window) error {
	size, list, buckets := sel.src.Elem, *sel.list, sel.buckets()
	for first := 0; first < sel.list.Indices.Len; first += part {
		n := min(part, sel.list.Indices.Len-first)
		indices := func(at int) core.Span {
			return core.Span{Mem: scratch.Sub(counterBytes+at*indexBytes, n*indexBytes), Len: n}
		}
		sorted, places := IndexList{Indices: indices(0), Pick: Rows}, IndexList{Indices: indices(part), Pick: list.Pick}
		picked := core.Matrix{Elem: size, Rows: n, Cols: sel.src.Cols, Stride: part}
		picked.Mem = scratch.Sub(counterBytes+2*part*indexBytes, ((picked.Cols-1)*part+n)*size)
		dst := list.Pick.Part(sel.dst, first, n)

		args := bucketArgs{
			totals: scratch.Addr(), taken: scratch.Addr() + counterBytes/2, sorted: sorted.Indices.Mem.Addr(), places: places.Indices.Mem.Addr(),
			count: uint32(n), buckets: uint32(buckets), scale: uint32(uint64(buckets) << 32 / uint64(sel.src.Rows)),
		}
		(&selection{src: sel.src, list: &list}).describe(&args.picks, size, size, sel.src.Rows)
		args.picks.list += uint64(first * indexBytes)
		list.Errors = core.ErrorArgs{} // the first part reports a bad index of any
		if err := sortIntoBuckets(s, &args, operands{dst: &scratch, list: &list.Indices.Mem}); err != nil {
			return err
		}
		if err := (&selection{&picked, sel.src, &sorted}).launchEach(s, false); err != nil {
			return err
		}
		if err := (&selection{&dst, &picked, &places}).launchEach(s, true); err != nil {
			return err
		}
	}
	return nil
}

func sortIntoBuckets(s *core.Stream, args *bucketArgs, mem operands) error {
	cfg := remapLaunch(intmath.CeilDiv(int(args.count), bucketLoads))
	if err := core.Zero(s, mem.dst.Sub(0, counterBytes)); err != nil {
		return err
	}
	if err := launch(s, countBuckets, cfg, args, mem); err != nil {
		return err
	}
	return launch(s, fillBuckets, cfg, args, mem)
}
