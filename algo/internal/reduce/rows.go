package reduce

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/operator"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

// A block takes a band of rows, and a piece of their columns. A band of few rows has several lanes of threads:
//
//	column   0   1   2   3   4   5
//	row 0    t0  t2  t4  t0  t2  t4       three lanes, if the operator commutes
//	row 1    t1  t3  t5  t1  t3  t5
type rowsArgs struct {
	staging
	pieces
	bands, bandRows, lanes uint32
	pieceCols              uint32
	tileCols               uint32
	runs, runBytes         linear // of a tile's columns; runBytes.first is left to the kernel
	columnStep             uint32 // in shared memory
}

type rowsShared struct {
	tile     tile // and then the lanes' accumulators
	hasValue [threads / 2]bool
	isLast   bool
}

// stagesRows reports whether the rows kernel goes through shared memory. Lanes that share a tile do not keep the order.
func stagesRows(size int, commutative bool) bool { return size <= maxStagedSize && commutative }

//purecuda:kernel operators block=256 shared=sh unchecked oneentry
func reduceRows[T, A any, O operator.Of[T, A]](t gpu.Thread, sh *rowsShared, op O, dst *byte, src gpu.Matrix[T], args rowsArgs, counters *uint32, partials *A) {
	r, thread, block := byOperator[T, A, O]{op}, uint32(t.ThreadIndex().X), uint32(t.BlockIndex().X)
	at := place{piece: divide(block, args.bands), lane: divide(thread, args.bandRows), lanes: args.lanes, rows: args.bandRows}
	at.unit, at.row = block-at.piece*args.bands, thread-at.lane*args.bandRows
	firstRow, firstCol := int(at.unit)*int(args.bandRows), int(at.piece)*int(args.pieceCols)
	rows, cols := uint32(min(src.Rows()-firstRow, int(args.bandRows))), uint32(min(src.Cols()-firstCol, int(args.pieceCols)))
	at.active = at.row < rows && at.lane < at.lanes

	acc, size := emptyPartial[T](r), int(unsafe.Sizeof(*new(T)))
	addShare := func(x *byte, cols uint32, columnStep int) {
		if mine := shareOf(op.Commutative(), cols, at.lane, at.lanes, 1); at.active && mine.start < mine.end {
			add[T](r, &acc, foldShare[T, A](r, addBytes(x, int(at.row)*size), mine, columnStep))
		}
	}
	if stagesRows(size, op.Commutative()) {
		args.runBytes.first = rows * uint32(size)
		for done := uint32(0); done < cols; done += args.tileCols {
			n, offset := min(cols-done, args.tileCols), (firstRow+(firstCol+int(done))*src.Stride())*size
			addShare(stage(t, &sh.tile, intrinsic.Cast[byte](src.Ptr(0, 0)), offset, args.runs.of(n), args.runBytes.of(n), args.staging), n, int(args.columnStep))
		}
		t.Sync()
	} else {
		addShare(intrinsic.Cast[byte](src.Ptr(firstRow, firstCol)), cols, src.Stride()*size)
	}
	if finish[T](t, r, &sh.isLast, &acc, at, args.pieces, counters, partials, func() { foldLanes[T](t, sh, r, &acc, at) }) {
		r.store(dst, firstRow+int(at.row), acc.value)
	}
}

// foldShare returns the result of a share, which is not empty, of elements that are columnStep bytes apart.
func foldShare[T, A any, R reducer[T, A]](r R, x *byte, mine share, columnStep int) A {
	x = addBytes(x, int(mine.start)*columnStep)
	step := int(mine.step) * columnStep
	element := func(k int) T { return *intrinsic.Cast[T](addBytes(x, k*step)) }
	a := r.lift(element(0), 0)
	if unsafe.Sizeof(*new(T)) > maxStagedSize {
		for range divide(mine.end-mine.start-1, mine.step) { // the compiler unrolls this if the operator is small
			a, x = r.next(a, element(1), 0), addBytes(x, step)
		}
		return a
	}
	const loads = 8
	i := mine.start + mine.step
	for ; i+(loads-1)*mine.step < mine.end; i += loads * mine.step {
		intrinsic.KeepRolled()
		for k := range loads {
			a = r.next(a, element(k+1), 0)
		}
		x = addBytes(x, loads*step)
	}
	for ; i < mine.end; i += mine.step {
		intrinsic.KeepRolled()
		a, x = r.next(a, element(1), 0), addBytes(x, step)
	}
	return a
}

// foldLanes combines the partials of each row, in the order of the lanes, into that of lane 0.
// Half of the threads' accumulators must fit the tile.
func foldLanes[T, A any, R reducer[T, A]](t gpu.Thread, sh *rowsShared, r R, acc *partial[A], at place) {
	for shift := uint32(0); 1<<shift < at.lanes; shift++ {
		intrinsic.KeepRolled()
		delta := uint32(1) << shift
		slot, role := at.lane>>(shift+1)*at.rows+at.row, at.lane&(2*delta-1)
		value := intrinsic.Advance(intrinsic.Cast[A](&sh.tile), int(slot))
		if at.active && role == delta {
			if *value = acc.value; !r.HasIdentity() {
				sh.hasValue[slot] = acc.hasValue
			}
		}
		t.Sync()
		if at.active && role == 0 && at.lane+delta < at.lanes && (r.HasIdentity() || sh.hasValue[slot]) {
			add[T](r, acc, *value)
		}
		t.Sync()
	}
}
