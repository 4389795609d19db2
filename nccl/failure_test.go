package nccl_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
)

// A move is what one rank does in a test.
type move func(r rank) error

func allReduce[T any](n int, op nccl.Op) move {
	return func(r rank) error {
		x := testkit.Alloc[T](r.t, r.s, n)
		return nccl.AllReduce(r.ctx, r.s, r.Comm, x, x, op)
	}
}

func broadcast[T any](n, root int) move {
	return func(r rank) error {
		x := testkit.Alloc[T](r.t, r.s, n)
		return nccl.Broadcast(r.ctx, r.s, r.Comm, x, x, root)
	}
}

func send(n, peer int) move {
	return func(r rank) error { return nccl.Send(r.ctx, r.s, r.Comm, testkit.Alloc[int32](r.t, r.s, n), peer) }
}

func recv(n, peer int) move {
	return func(r rank) error { return nccl.Recv(r.ctx, r.s, r.Comm, testkit.Alloc[int32](r.t, r.s, n), peer) }
}

func transpose(rows, cols int) move {
	return func(r rank) error {
		x := newTransposition(r, evenCounts(rows, r.Size()), evenCounts(cols, r.Size()), 0)
		return nccl.Transpose(r.ctx, r.s, r.Comm, x.dst, x.src)
	}
}

func split(r rank) error { return testkit.Err(r.Split(r.ctx, 0, 0)) }

func grouped(moves ...move) move {
	return func(r rank) error {
		return nccl.Group(r.ctx, func(ctx context.Context) (err error) {
			r.ctx = ctx
			for _, m := range moves {
				err = errors.Join(err, m(r))
			}
			return err
		})
	}
}

func TestRanksThatDisagree(t *testing.T) {
	sum := allReduce[float32](4, nccl.Sum)
	for name, test := range map[string]struct {
		moves []move
		texts []string
	}{
		"call": {[]move{sum, broadcast[float32](4, 0)},
			[]string{"rank 0 calls AllReduce of 4 float32 by Sum, but rank 1 calls Broadcast of 4 float32 from rank 0"}},
		"count":        {[]move{sum, sum, allReduce[float32](5, nccl.Sum)}, []string{"rank 2 calls AllReduce of 5 float32"}},
		"empty":        {[]move{sum, allReduce[float32](0, nccl.Sum)}, []string{"AllReduce of 0 float32"}},
		"type":         {[]move{sum, allReduce[int32](4, nccl.Sum)}, []string{"4 int32"}},
		"op":           {[]move{sum, allReduce[float32](4, nccl.Max)}, []string{"by Max"}},
		"root":         {[]move{broadcast[int8](1, 0), broadcast[int8](1, 1)}, []string{"from rank 0, but", "from rank 1"}},
		"element size": {[]move{broadcast[odd](2, 0), broadcast[int16](3, 0)}, []string{"2 elements of 3 bytes", "3 elements of 2 bytes"}},
		"message":      {[]move{recv(3, 1), send(2, 0)}, []string{"rank 1 calls Send of 2 int32 to rank 0, but rank 0 calls Recv of 3 int32 from rank 1"}},
		"shape":        {[]move{transpose(4, 6), transpose(6, 4)}, []string{"the transpose of a 4x6 matrix", "6x4"}},
		"split":        {[]move{split, sum}, []string{"for Split"}},
		"order":        {[]move{grouped(sum, broadcast[int8](1, 0)), grouped(broadcast[int8](1, 0), sum)}, []string{"rank 1 calls Broadcast"}},

		"both send":          {[]move{send(1, 1), send(1, 0)}, []string{"deadlock", "rank 0 waits in Send of 1 int32 to rank 1 for rank 1", "rank 1 waits in Send"}},
		"ring of receives":   {[]move{recv(1, 1), recv(1, 2), recv(1, 0)}, []string{"deadlock", "rank 0 waits", "rank 1 waits", "rank 2 waits"}},
		"send or collective": {[]move{send(1, 1), sum}, []string{"deadlock", "rank 1 waits in AllReduce"}},
		"behind a deadlock":  {[]move{send(1, 1), send(1, 0), recv(1, 0)}, []string{"deadlock"}},
		"longer group":       {[]move{grouped(sum, sum, send(1, 1)), grouped(sum, recv(1, 0), recv(1, 0))}, []string{"deadlock", "rank 1 waits in Recv"}},
	} {
		t.Run(name, func(t *testing.T) {
			ranks := emulatedRanks(t, len(test.moves))
			for i, err := range together(len(ranks), func(i int) error { return test.moves[i](ranks[i]) }) {
				testkit.Refused(t, err, nccl.ErrMismatch, test.texts...)
				assert.ErrorIs(t, ranks[i].Err(), nccl.ErrAborted)
			}
		})
	}
}

func TestPeerLeaves(t *testing.T) {
	for text, leave := range map[string]move{
		"it has closed the communicator": func(r rank) error { return r.Close() },
		"the program called Abort":       func(r rank) error { r.Abort(); return nil },
	} {
		for _, delay := range []time.Duration{0, 5 * time.Millisecond} { // before and after the other starts to wait
			ranks := emulatedRanks(t, 2)
			results := together(2, func(i int) error {
				if i == 0 {
					time.Sleep(5*time.Millisecond - delay)
					return recv(1, 1)(ranks[0])
				}
				time.Sleep(delay)
				return leave(ranks[1])
			})
			require.NoError(t, results[1])
			testkit.Refused(t, results[0], nccl.ErrAborted, "for rank 1, which has left", text)
		}
	}
}

func TestPeerNeverCalls(t *testing.T) {
	r := emulatedRanks(t, 2)[0]
	x := upload(r, []int32{1})
	err := nccl.AllReduce(within(t, 250*time.Millisecond), r.s, r.Comm, x, x, nccl.Sum)
	testkit.Refused(t, err, context.DeadlineExceeded, "rank 0 waits in AllReduce of 1 int32 by Sum for rank 1")
	require.ErrorIs(t, send(1, 1)(r), nccl.ErrAborted)
	r.ok(r.Close())
	expectUsable(t, r.s)
}

func TestSyncAbortsAtItsDeadline(t *testing.T) {
	r := emulatedRanks(t, 1)[0]
	r.ok(allReduce[int32](1, nccl.Sum)(r))
	release := testkit.Hold(t, r.s)
	err := r.Sync(within(t, time.Millisecond))
	release()
	testkit.Refused(t, err, context.DeadlineExceeded, "Comm.Sync: the communicator was aborted")
	require.ErrorIs(t, r.Err(), nccl.ErrAborted)
	r.ok(r.Close())
	expectUsable(t, r.s)
}

func TestAbortedWorkIsNeverTakenForGood(t *testing.T) {
	play(t, joinAll(t, drivertest.NewGPUs(t, 2)), func(r rank) {
		synced, unsynced, untouched := upload(r, []int32{1}), upload(r, []int32{2}), upload(r, []int32{3})
		r.ok(nccl.AllReduce(r.ctx, r.s, r.Comm, synced, synced, nccl.Sum))
		r.ok(r.Sync(r.ctx))
		r.ok(nccl.AllReduce(r.ctx, r.s, r.Comm, unsynced, untouched, nccl.Sum))
		x := newTransposition(r, []int{1, 1}, []int{1, 1}, 0)
		r.ok(nccl.Transpose(r.ctx, r.s, r.Comm, x.dst, x.src))
		r.Abort()

		for _, err := range []error{r.s.Sync(), testkit.Err(unsynced.Download(r.s)), testkit.Err(x.memory.Download(r.s)), r.Close()} {
			testkit.Refused(r.t, err, nccl.ErrAborted, "the program called Abort")
		}
		r.ok(r.s.Sync())
		assert.Equal(r.t, []int32{2}, testkit.Must(synced.Download(r.s)))
		assert.Equal(r.t, []int32{3}, testkit.Must(untouched.Download(r.s)))
	})
}

func TestSplitFailsAlone(t *testing.T) {
	play(t, joinAll(t, drivertest.NewGPUs(t, 2)), func(r rank) {
		child := testkit.Must(r.Split(r.ctx, 0, 0))
		child.Abort()
		playAllGather(r)
		r.ok(child.Close())
	})
}

func TestEmulatorSeesAMissingWait(t *testing.T) {
	r := emulatedRanks(t, 1)[0]
	x, y, other := upload(r, []uint32{1}), upload(r, []uint32{0}), testkit.Stream(t, r.Device())
	r.ok(nccl.AllReduce(r.ctx, r.s, r.Comm, y, x, nccl.Sum))
	r.ok(testkit.Add(other, x, x, 1))
	testkit.Refused(t, errors.Join(other.Sync(), r.Close()), driver.ErrFault, "a Wait is missing")
}

// TestEveryDriverFailure makes each driver call of one rank fail in turn: both ranks must come back, and leak nothing.
func TestEveryDriverFailure(t *testing.T) {
	for n, failed := 1, true; failed; n++ {
		ranks := emulatedRanks(t, 2)
		sides := []transposition{newTransposition(ranks[0], []int{1, 1}, []int{1, 1}, 0), newTransposition(ranks[1], []int{1, 1}, []int{1, 1}, 0)}
		sums := []*devmem.Buffer[int32]{upload(ranks[0], []int32{1}), upload(ranks[1], []int32{2})}
		var results []error
		failed = drivertest.WithFailure(ranks[0].Device(), n, func() {
			results = together(2, func(i int) error {
				r := ranks[i]
				err := nccl.AllReduce(r.ctx, r.s, r.Comm, sums[i], sums[i], nccl.Sum)
				if err == nil {
					err = nccl.Transpose(r.ctx, r.s, r.Comm, sides[i].dst, sides[i].src)
				}
				if err != nil {
					r.Abort()
				}
				return err
			})
		})
		for i, err := range results {
			require.NotErrorIs(t, err, context.DeadlineExceeded, "call %d", n)
			if require.True(t, failed || err == nil, "call %d: %v", n, err); err == nil {
				holds(ranks[i], sums[i], []int32{3})
				holds(ranks[i], sides[i].memory, sides[i].want)
			}
		}
	}
}
