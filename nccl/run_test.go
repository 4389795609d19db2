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
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// A streamCall is a call for rank 0 of 2, on four elements of x.
type streamCall func(ctx context.Context, s *driver.Stream, c *nccl.Comm, x devmem.Slice[int32]) error

// streamCalls has every call that takes a stream.
var streamCalls = map[string]streamCall{
	"AllReduce": func(ctx context.Context, s *driver.Stream, c *nccl.Comm, x devmem.Slice[int32]) error {
		return nccl.AllReduce(ctx, s, c, x, x, nccl.Sum)
	},
	"Reduce": func(ctx context.Context, s *driver.Stream, c *nccl.Comm, x devmem.Slice[int32]) error {
		return nccl.Reduce(ctx, s, c, x, x, nccl.Sum, 0)
	},
	"ReduceScatter": func(ctx context.Context, s *driver.Stream, c *nccl.Comm, x devmem.Slice[int32]) error {
		return nccl.ReduceScatter(ctx, s, c, x.Range(0, 2), x, nccl.Sum)
	},
	"Broadcast": func(ctx context.Context, s *driver.Stream, c *nccl.Comm, x devmem.Slice[int32]) error {
		return nccl.Broadcast(ctx, s, c, x, x, 0)
	},
	"AllGather": func(ctx context.Context, s *driver.Stream, c *nccl.Comm, x devmem.Slice[int32]) error {
		return nccl.AllGather(ctx, s, c, x, x.Range(0, 2))
	},
	"AllToAll": func(ctx context.Context, s *driver.Stream, c *nccl.Comm, x devmem.Slice[int32]) error {
		return nccl.AllToAll(ctx, s, c, x.Range(0, 2), x.Range(2, 4))
	},
	"Send": func(ctx context.Context, s *driver.Stream, c *nccl.Comm, x devmem.Slice[int32]) error {
		return nccl.Send(ctx, s, c, x, 1)
	},
	"Recv": func(ctx context.Context, s *driver.Stream, c *nccl.Comm, x devmem.Slice[int32]) error {
		return nccl.Recv(ctx, s, c, x, 1)
	},
	"Transpose": func(ctx context.Context, s *driver.Stream, c *nccl.Comm, x devmem.Slice[int32]) error {
		return nccl.Transpose(ctx, s, c, views.NewVector(x.Range(0, 2)), views.NewVector(x.Range(2, 4)))
	},
	"TransposeUneven": func(ctx context.Context, s *driver.Stream, c *nccl.Comm, x devmem.Slice[int32]) error {
		return nccl.TransposeUneven(ctx, s, c, views.NewVector(x.Range(0, 2)), views.NewVector(x.Range(2, 4)), []int{1, 1}, []int{1, 1})
	},
	"Group": func(ctx context.Context, s *driver.Stream, c *nccl.Comm, x devmem.Slice[int32]) error {
		return nccl.Group(ctx, func(ctx context.Context) error { return nccl.Recv(ctx, s, c, x, 1) })
	},
}

func eachStreamCall(t *testing.T, test func(t *testing.T, call streamCall, r, peer rank)) {
	for name, call := range streamCalls {
		t.Run(name, func(t *testing.T) {
			ranks := emulatedRanks(t, 2)
			test(t, call, ranks[0], ranks[1])
		})
	}
}

func TestRefusalSticksAndSparesTheCommunicator(t *testing.T) {
	eachStreamCall(t, func(t *testing.T, call streamCall, r, _ rank) {
		var refusal error
		err := r.Device().Run(r.ctx, func(s *driver.Stream) error {
			refusal = call(r.ctx, s, r.Comm, devmem.Make[int32](s, 4).Range(9, 13))
			assert.Equal(t, refusal, s.Err())
			return nil
		})
		testkit.Refused(t, err, devmem.ErrRange, "nccl.")
		assert.Equal(t, refusal, err)
		assert.NoError(t, r.Err())
	})
}

func TestSkippedCallAborts(t *testing.T) {
	eachStreamCall(t, func(t *testing.T, call streamCall, r, peer rank) {
		err := r.Device().Run(r.ctx, func(s *driver.Stream) error {
			x := devmem.Make[int32](s, -1)
			assert.Equal(t, s.Err(), call(r.ctx, s, r.Comm, x), "the first error")
			return nil
		})
		require.ErrorContains(t, err, "devmem.Make")
		assert.NotErrorIs(t, err, nccl.ErrAborted)
		testkit.Refused(t, r.Err(), nccl.ErrAborted, "a call was skipped", "devmem.Make")
		testkit.Refused(t, recv(1, 0)(peer), nccl.ErrAborted, "for rank 0, which has left")
	})
}

func TestCallAfterTheRunsContextHasEndedAborts(t *testing.T) {
	eachStreamCall(t, func(t *testing.T, call streamCall, r, _ rank) {
		ctx, cancel := context.WithCancel(r.ctx)
		require.ErrorIs(t, r.Device().Run(ctx, func(s *driver.Stream) error {
			x := devmem.Make[int32](s, 4)
			cancel()
			assert.ErrorIs(t, call(r.ctx, s, r.Comm, x), context.Canceled)
			return nil
		}), context.Canceled)
		assert.ErrorIs(t, r.Err(), nccl.ErrAborted)
	})
}

func TestWaitForAPeerEndsWithTheRun(t *testing.T) {
	eachStreamCall(t, func(t *testing.T, call streamCall, r, _ rank) {
		x := testkit.Alloc[int32](t, r.s, 4).Slice()
		r.ok(r.s.Sync())
		ctx, cancel := context.WithCancel(r.ctx)
		require.ErrorIs(t, r.Device().Run(ctx, func(s *driver.Stream) error {
			time.AfterFunc(10*time.Millisecond, cancel)
			return call(r.ctx, s, r.Comm, x)
		}), context.Canceled)
		assert.ErrorIs(t, r.Err(), nccl.ErrAborted)
	})
}

func TestCallAfterTheRunHasReturnedIsOnlyRefused(t *testing.T) {
	eachStreamCall(t, func(t *testing.T, call streamCall, r, _ rank) {
		var kept *driver.Stream
		r.ok(r.Device().Run(r.ctx, func(s *driver.Stream) error { kept = s; return nil }))
		require.ErrorIs(t, call(r.ctx, kept, r.Comm, testkit.Alloc[int32](t, r.s, 4).Slice()), driver.ErrClosed)
		assert.NoError(t, r.Err())
	})
}

// The calls of a group return nil before anything is enqueued, so the Run must learn from Group that nothing was.
func TestGroupInARun(t *testing.T) {
	errOwn := errors.New("the program's own")
	for name, test := range map[string]struct {
		then   func(ctx context.Context, s *driver.Stream, c *nccl.Comm, x devmem.Slice[int32]) error
		kind   error
		aborts bool
	}{
		"its function fails": {func(context.Context, *driver.Stream, *nccl.Comm, devmem.Slice[int32]) error { return errOwn }, errOwn, false},
		"its calls conflict": {streamCalls["Recv"], ops.ErrOverlap, false},
		"another call on the stream fails": {func(_ context.Context, s *driver.Stream, _ *nccl.Comm, x devmem.Slice[int32]) error {
			_ = x.CopyTo(s, nil)
			return nil
		}, devmem.ErrRange, true},
	} {
		t.Run(name, func(t *testing.T) {
			ranks := emulatedRanks(t, 2)
			r, peer := ranks[0], ranks[1]
			require.ErrorIs(t, r.Device().Run(r.ctx, func(s *driver.Stream) error {
				x := devmem.Make[int32](s, 4)
				assert.ErrorIs(t, nccl.Group(r.ctx, func(ctx context.Context) error {
					peer.ctx = ctx
					r.ok(errors.Join(nccl.Recv(ctx, s, r.Comm, x, 1), send(4, 0)(peer)))
					return test.then(ctx, s, r.Comm, x)
				}), test.kind)
				return nil
			}), test.kind)
			assert.Equal(t, test.aborts, r.Err() != nil)
			assert.Equal(t, test.aborts, peer.Err() != nil, "the group's call on another stream was not enqueued either")
		})
	}
}
