package nccl_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
)

func TestOneGoroutineDrivesAllRanks(t *testing.T) {
	ranks := emulatedRanks(t, 3)
	var sums, maxima []*devmem.Buffer[uint32]
	require.NoError(t, nccl.Group(t.Context(), func(ctx context.Context) error {
		for i, r := range ranks {
			x := upload(r, testkit.Ramp(i, 2))
			sums, maxima = append(sums, testkit.Alloc[uint32](t, r.s, 2)), append(maxima, testkit.Alloc[uint32](t, r.s, 2))
			r.ok(nccl.AllReduce(ctx, r.s, r.Comm, sums[i], x, nccl.Sum))
			r.ok(nccl.AllReduce(ctx, r.s, r.Comm, maxima[i], x, nccl.Max))
		}
		return nil
	}))
	for i, r := range ranks {
		holds(r, sums[i], []uint32{3, 6})
		holds(r, maxima[i], []uint32{2, 3})
	}
}

// selfCopy makes the calls by which a rank copies src to dst.
func (r rank) selfCopy(ctx context.Context, dst, src devmem.Mem[uint32]) error {
	return errors.Join(nccl.Send(ctx, r.s, r.Comm, src, r.Rank()), nccl.Recv(ctx, r.s, r.Comm, dst, r.Rank()))
}

func TestFailedGroupEnqueuesNothing(t *testing.T) {
	r := emulatedRanks(t, 1)[0]
	dst, src := testkit.Alloc[uint32](t, r.s, 2), upload(r, []uint32{1, 2})
	own := errors.New("the program's own")
	after := func(more func(context.Context) error) error {
		return nccl.Group(r.ctx, func(ctx context.Context) error {
			r.ok(r.selfCopy(ctx, dst, src))
			return more(ctx)
		})
	}
	ignoring := func(more func(context.Context) error) error {
		return after(func(ctx context.Context) error {
			assert.Error(t, more(ctx))
			return nil
		})
	}
	assert.Same(t, own, after(func(context.Context) error { return own }))
	assert.Panics(t, func() { _ = after(func(context.Context) error { panic(own) }) })
	testkit.Refused(t, ignoring(func(ctx context.Context) error { return nccl.Send(ctx, r.s, r.Comm, src, 7) }),
		driver.ErrArgument, "nccl.Group: nothing was enqueued", "peer 7")
	assert.ErrorIs(t, ignoring(func(ctx context.Context) error {
		return nccl.Group(ctx, func(context.Context) error { return own })
	}), own)
	testkit.Refused(t, after(func(ctx context.Context) error { return nccl.Send(ctx, r.s, r.Comm, src, 0) }), driver.ErrArgument, "a Recv for each Send")
	testkit.Refused(t, after(r.Sync), driver.ErrUnsupported, "Comm.Sync: it cannot be part of a Group")
	testkit.Refused(t, after(func(ctx context.Context) error { return testkit.Err(r.Split(ctx, 0, 0)) }), driver.ErrUnsupported, "Comm.Split")
	holds(r, dst, []uint32{0, 0})

	r.ok(errors.Join(dst.Free(), src.Free()))
	assert.Zero(t, testkit.Must(devmem.Usage(r.Device())).InUse, "the groups still hold memory")
}

func TestGroupMisuse(t *testing.T) {
	r := emulatedRanks(t, 1)[0]
	var ended, noContext context.Context
	r.ok(nccl.Group(r.ctx, func(ctx context.Context) error {
		ended = ctx
		return nil
	}))
	x := upload(r, []uint32{1})
	testkit.Refused(t, nccl.AllReduce(ended, r.s, r.Comm, x, x, nccl.Sum), driver.ErrClosed, "a Group that has ended")
	testkit.Refused(t, nccl.Group(r.ctx, nil), driver.ErrArgument, "the function is nil")
	testkit.Refused(t, nccl.Group(noContext, r.Sync), driver.ErrArgument, "the context is nil")
}

func TestGroupHoldsWhatItUsesUntilItEnds(t *testing.T) {
	r := emulatedRanks(t, 1)[0]
	dst := testkit.Alloc[uint32](t, r.s, 4)
	inUse := func() int { return testkit.Must(devmem.Usage(r.Device())).InUse }
	r.ok(nccl.Group(r.ctx, func(ctx context.Context) error {
		derived, cancel := context.WithCancel(ctx)
		defer cancel()
		src := upload(r, testkit.Ramp(5, 4))
		r.ok(errors.Join(r.selfCopy(derived, dst, src), src.Free(), r.Close()))
		runtime.GC()
		r.ok(devmem.Trim(r.Device()))
		assert.Equal(t, 32, inUse())
		return nil
	}))
	assert.Equal(t, 16, inUse())
	assert.Equal(t, testkit.Ramp(5, 4), testkit.Must(dst.Download(r.s)))
}

func TestGroupWithMirror(t *testing.T) {
	r := emulatedRanks(t, 1)[0]
	mirror, src := testkit.Keep(t, testkit.Must(devmem.NewMirror([]uint32{0, 0}))), upload(r, []uint32{1, 2})
	testkit.Refused(t, nccl.Group(r.ctx, func(ctx context.Context) error {
		r.ok(r.selfCopy(ctx, testkit.Must(mirror.Write(r.s)), src))
		return testkit.Err(mirror.ReadHost())
	}), devmem.ErrFreed, "this slice of a Mirror ended")

	r.ok(nccl.Group(r.ctx, func(ctx context.Context) error { return r.selfCopy(ctx, testkit.Must(mirror.Write(r.s)), src) }))
	assert.Equal(t, []uint32{1, 2}, testkit.Must(mirror.ReadHost()))
}

func TestGroupRefusesExactlyTheCallsThatConflict(t *testing.T) {
	r := emulatedRanks(t, 1)[0]
	const n = 24
	x := testkit.Alloc[uint32](t, r.s, n)
	rapid.Check(t, func(rt *rapid.T) {
		reads, writes := make([]int, n), make([]int, n) // how many calls do so to each element
		err := nccl.Group(r.ctx, func(ctx context.Context) error {
			for range rapid.IntRange(1, 4).Draw(rt, "copies") {
				length := rapid.IntRange(0, 5).Draw(rt, "length")
				place := rapid.IntRange(0, n-length)
				to, from := place.Draw(rt, "to"), place.Draw(rt, "from")
				dst, src := x.Range(to, to+length), x.Range(from, from+length)
				for i := range length {
					if writes[to+i]++; to != from {
						reads[from+i]++
					}
				}
				if to == from {
					r.ok(nccl.AllReduce(ctx, r.s, r.Comm, dst, src, nccl.Sum))
				} else {
					r.ok(r.selfCopy(ctx, dst, src))
				}
			}
			return nil
		})
		if slices.ContainsFunc(testkit.Ramp(0, n), func(i uint32) bool { return writes[i] > 0 && writes[i]+reads[i] > 1 }) {
			require.ErrorIs(rt, err, devmem.ErrOverlap)
		} else {
			require.NoError(rt, err)
		}
	})
}
