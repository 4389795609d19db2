package reduce

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

type columnsArgs struct {
	pieces
	laneShift uint32 // 1<<laneShift threads share a column; all of a block's, if it has several pieces
	pieceRows uint32
}

type columnsShared[A any] struct {
	warps  [threads / warp.Size]partial[A]
	isLast bool
}

//purecuda:kernel operators block=256 shared=sh unchecked oneentry
func reduceColumns[T, A any, O operator.Of[T, A]](t gpu.Thread, sh *columnsShared[A], op O, dst *byte, src gpu.Matrix[T], args columnsArgs, counters *uint32, partials *A) {
	if src.Rows() > 0 {
		foldColumns(t, sh, byOperator[T, A, O]{op}, dst, src, args, counters, partials)
	} else if j := t.GlobalIndex().X; op.HasIdentity() && j < src.Cols() {
		*intrinsic.Advance(intrinsic.Cast[T](dst), j) = op.Empty()
	}
}

func foldColumns[T, A any, R reducer[T, A]](t gpu.Thread, sh *columnsShared[A], r R, dst *byte, src gpu.Matrix[T], args columnsArgs, counters *uint32, partials *A) {
	thread, shift := uint32(t.ThreadIndex().X), args.laneShift&15
	at := place{unit: uint32(t.BlockIndex().X), rows: 1, lane: thread & (1<<shift - 1), lanes: 1 << shift}
	if args.count > 1 {
		unit := divide(at.unit, args.count)
		at.unit, at.piece = unit, at.unit-unit*args.count
	}
	column := int(at.unit)*int(uint32(threads)>>shift) + int(thread>>shift)
	acc := emptyPartial[T](r)
	if at.active = column < src.Cols(); at.active {
		start := int(at.piece) * int(args.pieceRows)
		foldPiece(r, &acc, src.Ptr(start, column), start, uint32(min(src.Rows()-start, int(args.pieceRows))), at)
	}
	if finish[T](t, r, &sh.isLast, &acc, at, args.pieces, counters, partials, func() { foldNeighbours[T](t, sh, r, &acc, at) }) {
		r.store(dst, column, acc.value)
	}
}

// foldPiece adds a lane's share of the n elements at x, the first of which is row start. They are aligned chunks between
// a head and a tail of single elements. If no element is aligned for a chunk, all are the head.
func foldPiece[T, A any, R reducer[T, A]](r R, acc *partial[A], x *T, start int, n uint32, at place) {
	size, width := uint32(max(sizeOf[T](), 1)), uint32(perChunk(sizeOf[T]()))
	head := n
	if skip := -address(x) & uint32(chunkAlign(sizeOf[T]())-1); skip%size == 0 {
		head = min(skip/size, n)
	}
	chunks := (n - head) / width
	tail := head + chunks*width
	addElement := func(i uint32) { add[T](r, acc, r.lift(*intrinsic.Advance(x, int(i)), start+int(i))) }

	mine := shareOf(r.Commutative(), head, at.lane, at.lanes, width)
	for i := mine.start; i < mine.end; i += mine.step {
		intrinsic.KeepRolled()
		addElement(i)
	}
	foldChunks(r, acc, intrinsic.Advance(x, int(head)), start+int(head), shareOf(r.Commutative(), chunks, at.lane, at.lanes, 1))
	if width > 1 {
		mine = shareOf(r.Commutative(), n-tail, at.lanes-1-at.lane, at.lanes, width)
		for i := mine.start; i < mine.end; i += mine.step {
			intrinsic.KeepRolled()
			addElement(tail + i)
		}
	}
}

func foldChunks[T, A any, R reducer[T, A]](r R, acc *partial[A], x *T, start int, mine share) {
	switch unsafe.Sizeof(*x) {
	case 1, 2, 4, 8:
		loadEach(intrinsic.Cast[intrinsic.Vector](x), mine, func(v intrinsic.Vector, i uint32) {
			add[T](r, acc, r.liftVector(v, start+int(i)*perChunk(sizeOf[T]())))
		})
	default:
		loadEach(x, mine, func(v T, i uint32) { add[T](r, acc, r.lift(v, start+int(i))) })
	}
}

// loadEach calls use with each chunk of a share. It issues several loads before the first use.
func loadEach[C any](x *C, mine share, use func(chunk C, i uint32)) {
	const loads = tuning.ReduceLoads
	if unsafe.Sizeof(*x) > vectorBytes {
		for i := mine.start; i < mine.end; i += mine.step {
			use(intrinsic.LoadReadOnly(intrinsic.Advance(x, int(i))), i)
		}
		return
	}
	var chunks [loads]C
	i := mine.start
	for ; i+(loads-1)*mine.step < mine.end; i += loads * mine.step {
		intrinsic.KeepRolled()
		for k := range uint32(loads) {
			chunks[k] = intrinsic.LoadReadOnly(intrinsic.Advance(x, int(i+k*mine.step)))
		}
		for k := range uint32(loads) {
			use(chunks[k], i+k*mine.step)
		}
	}
	if i >= mine.end {
		return
	}
	// The last few move through the array. If each had a use of its own, the driver would move its load down to that.
	for k := range uint32(loads - 1) {
		chunks[k] = intrinsic.LoadReadOnly(intrinsic.Advance(x, int(min(i+k*mine.step, mine.end-1))))
	}
	for ; i < mine.end; i += mine.step {
		intrinsic.KeepRolled()
		use(chunks[0], i)
		for k := range loads - 2 {
			chunks[k] = chunks[k+1]
		}
	}
}

// foldNeighbours combines the partials of neighbouring threads, in their order, into that of lane 0.
func foldNeighbours[T, A any, R reducer[T, A]](t gpu.Thread, sh *columnsShared[A], r R, acc *partial[A], at place) {
	for delta := uint32(1); delta < min(at.lanes, warp.Size); delta *= 2 {
		value := operator.ShuffleDown(t, r.MayPanic(), acc.value, int(delta))
		hasValue := r.HasIdentity() || operator.ShuffleDown(t, r.MayPanic(), acc.hasValue, int(delta))
		// The other lanes' results are never used, but a user's operator must not see two columns together.
		if hasValue && (!r.MayPanic() || at.lane&(2*delta-1) == 0) {
			add[T](r, acc, value)
		}
	}
	if at.lanes <= warp.Size {
		return
	}
	own := uint32(t.ThreadIndex().X) / warp.Size
	if at.lane%warp.Size == 0 {
		sh.warps[own] = *acc
	}
	t.Sync()
	for w := uint32(1); w < at.lanes/warp.Size && at.lane == 0; w++ {
		intrinsic.KeepRolled()
		if other := &sh.warps[own+w]; r.HasIdentity() || other.hasValue {
			add[T](r, acc, other.value)
		}
	}
}
