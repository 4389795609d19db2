package nccl_test

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
)

func TestJoinByID(t *testing.T) {
	gpus := drivertest.NewGPUs(t, 3)
	id, comms := testkit.Must(nccl.NewID(gpus[0])), make([]*nccl.Comm, 3)
	ctx, cancel := context.WithCancel(t.Context())
	for _, err := range together(3, func(i int) (err error) {
		comms[i], err = nccl.Join(ctx, gpus[2-i], id, i, 3)
		return err
	}) {
		require.NoError(t, err)
	}
	cancel() // it has no part in what follows
	play(t, comms, func(r rank) {
		assert.Same(t, gpus[2-r.Rank()], r.Device())
		playAllGather(r)
		r.ok(r.Close())
	})
	assert.Equal(t, "rank 2 of 3 on "+gpus[0].String(), comms[2].String())
	testkit.Refused(t, testkit.Err(nccl.Join(t.Context(), gpus[0], id, 0, 1)), driver.ErrArgument, "the ID has been used")
}

func TestJoinRefusals(t *testing.T) {
	gpus, ctx := drivertest.NewGPUs(t, 2), t.Context()
	dev, id := gpus[0], testkit.Must(nccl.NewID(gpus[0]))
	var forGPUs nccl.ID
	require.NoError(t, forGPUs.UnmarshalText([]byte(gpuID)))
	var noContext context.Context
	all := func(devs ...*driver.Device) error { return testkit.Err(nccl.JoinAll(ctx, devs)) }
	for _, test := range []struct {
		err, kind error
		text      string
	}{
		{testkit.Err(nccl.Join(ctx, dev, id, 2, 2)), driver.ErrArgument, "nccl.Join: rank 2 is out of range: the ranks are 0 to 1"},
		{testkit.Err(nccl.Join(ctx, dev, id, -1, 2)), driver.ErrArgument, "rank -1 is out of range"},
		{testkit.Err(nccl.Join(ctx, dev, id, 0, 0)), driver.ErrArgument, "cannot have 0 ranks"},
		{testkit.Err(nccl.Join(ctx, dev, id, 0, math.MaxInt)), driver.ErrArgument, "cannot have 9223372036854775807 ranks"},
		{testkit.Err(nccl.Join(ctx, nil, id, 0, 1)), driver.ErrArgument, "the device is nil"},
		{testkit.Err(nccl.Join(noContext, dev, id, 0, 1)), driver.ErrArgument, "the context is nil"},
		{testkit.Err(nccl.Join(within(t, 0), dev, id, 0, 1)), context.DeadlineExceeded, "nccl.Join"},
		{testkit.Err(nccl.Join(ctx, dev, nccl.ID{}, 0, 1)), driver.ErrArgument, "the zero ID"},
		{testkit.Err(nccl.Join(ctx, dev, forGPUs, 0, 1)), driver.ErrWrongDevice, "the ID is for real GPUs"},
		{testkit.Err(nccl.NewID(nil)), driver.ErrArgument, "nccl.NewID: the device is nil"},
		{all(), driver.ErrArgument, "nccl.JoinAll: a communicator cannot have 0 ranks"},
		{all(dev, nil), driver.ErrArgument, "rank 1: the device is nil"},
		{all(dev, gpus[1], dev), driver.ErrWrongDevice, "ranks 0 and 2 are both on"},
		{all(dev, driver.CPU()), driver.ErrWrongDevice, "another kind of device"},
		{all(dev, gpus[1], drivertest.NewGPU(t)), driver.ErrWrongDevice, "one call of NewGPUs"},
	} {
		testkit.Refused(t, test.err, test.kind, test.text)
	}
	require.NoError(t, testkit.Must(nccl.Join(ctx, dev, id, 0, 1)).Close(), "the refusals have left the ID unused")
}

func TestJoinersThatDisagree(t *testing.T) {
	gpus := drivertest.NewGPUs(t, 2)
	type joiner struct{ gpu, rank, size int }
	for _, test := range []struct {
		second joiner
		kind   error
		text   string
	}{
		{joiner{1, 1, 3}, nccl.ErrMismatch, "ranks, but rank"},
		{joiner{1, 0, 2}, nccl.ErrMismatch, "rank 0 joins twice"},
		{joiner{0, 1, 2}, driver.ErrWrongDevice, "are on one GPU"},
	} {
		id, joiners := testkit.Must(nccl.NewID(gpus[0])), []joiner{{0, 0, 2}, test.second}
		for _, err := range together(2, func(i int) error {
			return testkit.Err(nccl.Join(t.Context(), gpus[joiners[i].gpu], id, joiners[i].rank, joiners[i].size))
		}) {
			testkit.Refused(t, err, test.kind, test.text)
		}
	}
}

func TestPeerNeverJoins(t *testing.T) {
	dev := drivertest.NewGPU(t)
	_, err := nccl.Join(within(t, 250*time.Millisecond), dev, testkit.Must(nccl.NewID(dev)), 0, 2)
	testkit.Refused(t, err, context.DeadlineExceeded, "rank 1 of 2 has not joined")
	expectUsable(t, dev.Stream())
}
