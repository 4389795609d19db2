package nccl_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
)

func reduceOf[T any](r rank, op nccl.Op) error {
	x := testkit.Alloc[T](r.t, r.s, 1)
	return nccl.AllReduce(r.ctx, r.s, r.Comm, x, x, op)
}

func TestRefusedCalls(t *testing.T) {
	ranks := emulatedRanks(t, 2)
	r := ranks[1]
	ctx, s, c := r.ctx, r.s, r.Comm
	x, y := upload(r, testkit.Ramp(0, 8)), upload(r, testkit.Ramp(10, 8))
	far, freed, closed := upload(ranks[0], testkit.Ramp(0, 8)), upload(r, testkit.Ramp(0, 8)), testkit.Stream(t, r.Device())
	r.ok(freed.Free())
	r.ok(closed.Close())
	var noContext context.Context
	sum := func(dst, src devmem.Mem[uint32]) error { return nccl.AllReduce(ctx, s, c, dst, src, nccl.Sum) }

	for _, test := range []struct {
		err, kind error
		text      string
	}{
		{nccl.Send(noContext, s, c, x, 0), driver.ErrArgument, "nccl.Send: the context is nil"},
		{nccl.Send(within(t, 0), s, c, x, 0), context.DeadlineExceeded, "nccl.Send"},
		{nccl.Send(ctx, nil, c, x, 0), driver.ErrArgument, "the stream is nil"},
		{nccl.Send(ctx, closed, c, x, 0), driver.ErrClosed, "the stream is closed"},
		{nccl.Send(ctx, ranks[0].s, c, far, 0), driver.ErrWrongDevice, "but the communicator is rank 1 of 2"},
		{nccl.Send(ctx, s, nil, x, 0), driver.ErrArgument, "the communicator is nil"},
		{nccl.Send(ctx, s, new(nccl.Comm), x, 0), driver.ErrArgument, "was not made by Join"},
		{testkit.Err(r.Device().Capture(func(s *driver.Stream) error { return nccl.Send(ctx, s, c, x, 0) })), driver.ErrUnsupported, "graph"},

		{nccl.Send(ctx, s, c, x, 2), driver.ErrArgument, "peer 2 is out of range: the ranks are 0 to 1"},
		{nccl.Recv(ctx, s, c, x, -1), driver.ErrArgument, "peer -1 is out of range"},
		{nccl.Recv(ctx, s, c, x, 1), driver.ErrArgument, "rank 1 is its own peer"},
		{nccl.Broadcast(ctx, s, c, x, x, 2), driver.ErrArgument, "root 2 is out of range"},
		{nccl.Reduce(ctx, s, c, x, x, nccl.Sum, -3), driver.ErrArgument, "root -3 is out of range"},

		{sum(x, far), driver.ErrWrongDevice, "nccl.AllReduce: src: it belongs to"},
		{sum(far, x), driver.ErrWrongDevice, "dst: it belongs to"},
		{sum(x.ReadOnly(), y), devmem.ErrReadOnly, "dst"},
		{sum(x, freed), devmem.ErrFreed, "src"},
		{sum(nil, y), driver.ErrArgument, "dst: the memory is nil"},
		{sum(x, y.Range(0, 9)), devmem.ErrRange, "src: Slice.Range"},
		{nccl.Recv[uint32](ctx, s, c, nil, 0), driver.ErrArgument, "dst: the memory is nil"},
		{nccl.Broadcast(ctx, s, c, x, nil, 1), driver.ErrArgument, "src: the memory is nil"},

		{sum(x, y.Range(0, 7)), devmem.ErrRange, "dst has 8 elements, src has 7"},
		{nccl.AllGather(ctx, s, c, x, y), devmem.ErrRange, "dst has 8 elements, want the 8 of src for each of 2 ranks"},
		{nccl.ReduceScatter(ctx, s, c, x.Range(0, 3), y.Range(0, 7), nccl.Sum), devmem.ErrRange, "src has 7 elements, want the 3 of dst"},
		{nccl.AllToAll(ctx, s, c, x.Range(0, 7), y.Range(0, 7)), devmem.ErrRange, "7 elements do not make 2 equal blocks"},
		{nccl.AllToAll(ctx, s, c, x.Range(0, 6), y), devmem.ErrRange, "dst has 6 elements, src has 8"},

		{sum(x.Range(0, 4), x.Range(3, 7)), devmem.ErrOverlap, "dst must be exactly src"},
		{nccl.AllGather(ctx, s, c, x, x.Range(0, 4)), devmem.ErrOverlap, "src must be exactly this rank's block of dst"},
		{nccl.ReduceScatter(ctx, s, c, x.Range(0, 4), x, nccl.Sum), devmem.ErrOverlap, "dst must be exactly this rank's block of src"},
		{nccl.AllToAll(ctx, s, c, x, x), devmem.ErrOverlap, "dst and src share memory"},

		{reduceOf[uint32](r, 5), driver.ErrArgument, "Op(5) is none of Sum"},
		{reduceOf[uint32](r, -1), driver.ErrArgument, "Op(-1)"},
		{reduceOf[int16](r, nccl.Sum), devmem.ErrElemType, "type int16 cannot be reduced"},
		{reduceOf[uint16](r, nccl.Sum), devmem.ErrElemType, "nccl.Float16"},
		{reduceOf[bool](r, nccl.Max), devmem.ErrElemType, "type bool"},
		{reduceOf[[4]uint64](r, nccl.Sum), devmem.ErrElemType, "type [4]uint64"},
		{reduceOf[struct{ X float32 }](r, nccl.Sum), devmem.ErrElemType, "type struct { X float32 }"},
		{reduceOf[complex64](r, nccl.Prod), devmem.ErrElemType, "type complex64 cannot be reduced by Prod"},
	} {
		testkit.Refused(t, test.err, test.kind, test.text)
	}

	holds(r, x, testkit.Ramp(0, 8))
	play(t, []*nccl.Comm{ranks[0].Comm, c}, playAllToAll)
}

func TestZeroComm(t *testing.T) {
	for _, c := range []*nccl.Comm{nil, {}} {
		c.Abort()
		for _, err := range []error{c.Err(), c.Sync(t.Context()), c.Close(), testkit.Err(c.Split(t.Context(), 0, 0)),
			nccl.Transpose[int](t.Context(), driver.CPU().Stream(), c, nil, nil)} {
			testkit.Refused(t, err, driver.ErrArgument, "the communicator is nil")
		}
		assert.Equal(t, []any{0, 0, (*driver.Device)(nil), "no communicator"}, []any{c.Rank(), c.Size(), c.Device(), c.String()})
	}
}

func TestClosedComm(t *testing.T) {
	r := emulatedRanks(t, 1)[0]
	r.ok(r.Close())
	r.Abort()
	for _, err := range []error{r.Err(), r.Sync(r.ctx), r.Close(), testkit.Err(r.Split(r.ctx, 0, 0)), reduceOf[int](r, nccl.Sum)} {
		testkit.Refused(t, err, driver.ErrClosed, "the communicator is closed")
	}
}
