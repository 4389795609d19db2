package nccl

import (
	"cmp"
	"context"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/nccl/internal/link"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// Transpose transposes a matrix whose columns are shared among the ranks into another such matrix.
// src is this rank's columns of the matrix, and dst its columns of the transpose, both as [Shard] cuts them.
// So the matrix is src.Rows() by dst.Rows().
//
// Each element that changes ranks is sent once. The scratch memory, taken from the device's pool, is at most the size
// of the largest src or dst of any rank. Transpose takes several steps, so it cannot be part of a [Group],
// and if one fails after the first exchange, the communicator is aborted.
//
// On a real GPU, the first call begins with [ops.Preload], which ctx must leave time for.
func Transpose[T any](ctx context.Context, s *driver.Stream, c *Comm, dst, src views.View[T]) error {
	return c.result(s, "nccl.Transpose", transpose(ctx, s, c, dst, src, func(rows, cols int) (plan, error) {
		return plan{evenPartition(rows, c.size), evenPartition(cols, c.size)}, nil
	}))
}

// TransposeUneven is [Transpose] for any shares: rank i has dstCols[i] columns in its dst and srcCols[i] in its src.
// All ranks give the same counts.
func TransposeUneven[T any](ctx context.Context, s *driver.Stream, c *Comm, dst, src views.View[T], dstCols, srcCols []int) error {
	return c.result(s, "nccl.TransposeUneven", transpose(ctx, s, c, dst, src, func(rows, cols int) (plan, error) {
		dstParts, dstErr := newPartition("dstCols", dstCols, rows, c.size)
		srcParts, srcErr := newPartition("srcCols", srcCols, cols, c.size)
		return plan{dstParts, srcParts}, cmp.Or(dstErr, srcErr)
	}))
}

func badShape(format string, args ...any) error { return errs.New(ops.ErrShape, format, args...) }

// A transposer is one rank's part in a transpose.
type transposer[T any] struct {
	plan      plan
	s         *driver.Stream
	c         *Comm
	dst, src  views.Matrix[T]
	purpose   string
	exchanged bool // an exchange has been enqueued
}

// transpose holds the communicator, the stream and both matrices through all the steps.
// planFor gives the plan for a whole matrix of that shape.
func transpose[T any](ctx context.Context, s *driver.Stream, c *Comm, dst, src views.View[T], planFor func(rows, cols int) (plan, error)) error {
	if err := checkWait(ctx); err != nil {
		return err
	}
	if err := c.beginSteps(); err != nil {
		return err
	}
	defer c.endSteps()
	if err := c.checkStream(s); err != nil {
		return err
	}
	t := &transposer[T]{c: c, dst: views.MatrixOf(dst), src: views.MatrixOf(src)}
	to, from := core.Open(t.dst), core.Open(t.src)
	steps, err := core.Begin((*core.Stream)(s), core.Use{Name: "dst", Mem: to.Mem, Access: core.Write}, core.Use{Name: "src", Mem: from.Mem})
	if err != nil {
		return err
	}
	defer steps.End()
	t.s = (*driver.Stream)(steps)

	if to.Overlaps(&from) {
		return errs.New(errs.Overlap, "dst and src share an element")
	}
	if _, err := core.Count(from.Rows, to.Rows); err != nil {
		return err
	}
	t.purpose = "the transpose of a " + core.Shape(from.Rows, to.Rows) + " matrix"
	if t.plan, err = planFor(from.Rows, to.Rows); err != nil {
		return err
	}
	if err := t.checkShards(); err != nil {
		return err
	}
	if err := c.preloadOps(ctx, steps); err != nil {
		return err
	}
	return t.run(ctx)
}

// checkShards refuses a dst or src that does not have this rank's columns.
func (t *transposer[T]) checkShards() error {
	rank := t.c.rank
	if dstCols, srcCols := t.plan.dst.count(rank), t.plan.src.count(rank); t.dst.Cols() != dstCols || t.src.Cols() != srcCols {
		return badShape("dst is %dx%d and src is %dx%d, want %[1]dx%[5]d and %[3]dx%[6]d for rank %d of %d in %s",
			t.dst.Rows(), t.dst.Cols(), t.src.Rows(), t.src.Cols(), dstCols, srcCols, rank, t.c.size, t.purpose)
	}
	return nil
}

func (t *transposer[T]) run(ctx context.Context) (err error) {
	rank := t.c.rank
	rounds, size := t.plan.rounds(rank)
	scratch, err := devmem.AllocUninit[T](t.s, size)
	if err != nil {
		return err
	}
	defer func() {
		// Halfway through, dst is undefined and this rank is out of step with the others.
		if err != nil && t.exchanged {
			t.c.link.Abort(err)
			err = cmp.Or(t.c.link.Err(), err)
		}
		err = cmp.Or(err, scratch.Free())
	}()
	for _, r := range rounds {
		if err := t.runRound(ctx, r, scratch.Slice()); err != nil {
			return err
		}
	}
	return ops.Transpose(t.s, t.rowsFrom(rank), t.rowsFor(rank, rank+1))
}

// rowsFor returns the rows of src that become the columns of the ranks from first up to end.
func (t *transposer[T]) rowsFor(first, end int) views.Matrix[T] {
	return t.src.Chunk(t.plan.dst[first], t.plan.dst[end]-t.plan.dst[first])
}

// rowsFrom returns the rows of dst that were the columns of a rank.
func (t *transposer[T]) rowsFrom(rank int) views.Matrix[T] {
	return t.dst.Chunk(t.plan.src[rank], t.plan.src.count(rank))
}

// runRound does one round, with the outgoing blocks at the start of scratch and the incoming ones after them.
func (t *transposer[T]) runRound(ctx context.Context, r round, scratch devmem.Slice[T]) error {
	packed, err := t.pack(r, scratch)
	if err != nil {
		return err
	}
	outgoing, incoming := scratch.Range(0, packed), scratch.Range(packed, scratch.Len())
	if err := t.exchange(ctx, r, incoming, outgoing); err != nil {
		return err
	}
	t.exchanged = true
	return t.unpack(r, incoming)
}

// pack transposes the round's outgoing blocks into scratch, and returns their length.
// Blocks for consecutive ranks are consecutive rows of src, so it takes one launch, and another where the ranks wrap to 0.
func (t *transposer[T]) pack(r round, scratch devmem.Slice[T]) (int, error) {
	first, end, size, rest := t.c.rank+r.first, t.c.rank+r.end, t.c.size, scratch
	for _, ranks := range [...][2]int{{min(first, size), min(end, size)}, {max(first-size, 0), max(end-size, 0)}} {
		rows := t.rowsFor(ranks[0], ranks[1])
		if err := ops.Transpose(t.s, cutMatrix(&rest, rows.Cols(), rows.Rows()), rows); err != nil {
			return 0, err
		}
	}
	return scratch.Len() - rest.Len(), nil
}

// exchange is the round's all-to-all, with blocks of any length.
func (t *transposer[T]) exchange(ctx context.Context, r round, incoming, outgoing devmem.Slice[T]) error {
	b := newBatch()
	defer b.release()
	rank := t.c.rank
	for step := r.first; step < r.end; step++ {
		to, from := t.plan.peers(rank, step)
		var send, recv request
		describe[T](&send, link.Send, nil, cut(&outgoing, t.plan.block(rank, to)))
		describe[T](&recv, link.Recv, cut(&incoming, t.plan.block(from, rank)), nil)
		send.Peer, send.Purpose, recv.Peer, recv.Purpose = to, t.purpose, from, t.purpose
		if err := cmp.Or(b.add(t.c, t.s, &send), b.add(t.c, t.s, &recv)); err != nil {
			return err
		}
	}
	b.derived = core.Open(t.dst).Mem
	return b.submit(ctx)
}

func (t *transposer[T]) unpack(r round, incoming devmem.Slice[T]) error {
	for step := r.first; step < r.end; step++ {
		_, from := t.plan.peers(t.c.rank, step)
		rows := t.rowsFrom(from)
		if err := ops.Copy(t.s, rows, cutMatrix(&incoming, rows.Rows(), rows.Cols())); err != nil {
			return err
		}
	}
	return nil
}

// cut takes n elements off the start of *rest.
func cut[T any](rest *devmem.Slice[T], n int) devmem.Slice[T] {
	first := rest.Range(0, n)
	*rest = rest.Range(n, rest.Len())
	return first
}

func cutMatrix[T any](rest *devmem.Slice[T], rows, cols int) views.Matrix[T] {
	m, _ := views.NewMatrix[T](cut(rest, rows*cols), rows, cols) // it would carry any error to its use
	return m
}
