package nccl

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// Join makes dev the given rank, counted from 0, of a communicator of size ranks.
// It waits until all of them have joined with the same ID, or ctx ends; after that, ctx plays no part.
func Join(ctx context.Context, dev *driver.Device, id ID, rank, size int) (*Comm, error) {
	const call = "nccl.Join"
	if err := cmp.Or(checkWait(ctx), checkSize(size), checkRank("rank", rank, size), (*core.Device)(dev).Start(), id.checkDevice(dev)); err != nil {
		return nil, errs.In(call, err)
	}
	c, err := join(ctx, dev, id, rank, size)
	return c, errs.In(call, err)
}

func checkSize(size int) error {
	if size < 1 || size > math.MaxInt32 {
		return errs.New(errs.Argument, "a communicator cannot have %d ranks", size)
	}
	return nil
}

func checkRank(role string, rank, size int) error {
	if rank < 0 || rank >= size {
		return errs.New(errs.Argument, "%s %d is out of range: the ranks are 0 to %d", role, rank, size-1)
	}
	return nil
}

func join(ctx context.Context, dev *driver.Device, id ID, rank, size int) (*Comm, error) {
	d := (*core.Device)(dev)
	if id.transport.NeedsPeerAccess() {
		earlier := addJoining(id, d)
		defer removeJoining(id, d)
		if err := enablePeers(d, earlier); err != nil {
			return nil, err
		}
	}
	l, err := id.transport.Join(ctx, d.Backend(), id.raw, rank, size)
	if err != nil {
		return nil, err
	}
	return newComm(dev, id.transport, l, rank, size), nil
}

// JoinAll returns all ranks of a new communicator within this process: rank i is on devs[i].
// No GPU may appear twice, but the CPU may.
func JoinAll(ctx context.Context, devs []*driver.Device) ([]*Comm, error) {
	const call = "nccl.JoinAll"
	if err := cmp.Or(checkWait(ctx), checkSize(len(devs)), checkDevices(devs)); err != nil {
		return nil, errs.In(call, err)
	}
	comms, err := joinAll(ctx, devs, transportOf(devs[0]))
	return comms, errs.In(call, err)
}

func checkDevices(devs []*driver.Device) error {
	for i, dev := range devs {
		if err := (*core.Device)(dev).Start(); err != nil {
			return errs.In(fmt.Sprintf("rank %d", i), err)
		}
		if dev.Kind() != devs[0].Kind() {
			return errs.New(errs.WrongDevice, "rank 0 is on %v and rank %d on %v, which is another kind of device", devs[0], i, dev)
		}
		if first := slices.Index(devs, dev); first < i && dev.Kind() != driver.KindCPU {
			return errs.New(errs.WrongDevice, "ranks %d and %d are both on %v, which NCCL refuses", first, i, dev)
		}
	}
	return nil
}

func joinAll(ctx context.Context, devs []*driver.Device, transport link.Transport) ([]*Comm, error) {
	id, err := newID(devs[0], transport)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	comms, failures := make([]*Comm, len(devs)), make(chan error, len(devs))
	var joins sync.WaitGroup
	for rank, dev := range devs {
		joins.Go(func() {
			var err error
			if comms[rank], err = join(ctx, dev, id, rank, len(devs)); err != nil {
				failures <- err
				cancel()
			}
		})
	}
	joins.Wait()
	if len(failures) == 0 {
		return comms, nil
	}
	for _, c := range comms {
		c.Abort()
		_ = c.Close() // it is nil, or has done nothing
	}
	return nil, <-failures
}
