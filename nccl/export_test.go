package nccl

import (
	"context"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/nccl/internal/link"
	"github.com/purecuda/purecuda/nccl/internal/native"
)

// JoinNative joins through the NCCL library whatever the device is, so that a fake library needs no GPU.
func JoinNative(ctx context.Context, dev *driver.Device, rank, size int) (*Comm, error) {
	id, err := newID(dev, native.Transport{})
	if err != nil {
		return nil, err
	}
	return join(ctx, dev, id, rank, size)
}

// RawID returns the ncclUniqueId.
func RawID(id ID) []byte { return id.raw[:] }

// CountSentBytes returns a counter of the bytes that c gives to Send from now on.
func CountSentBytes(c *Comm) *int {
	sent := new(int)
	c.transport = &observed{c.transport, func(calls []link.Call) {
		for _, call := range calls {
			if call.Src != 0 {
				*sent += call.Bytes()
			}
		}
	}}
	return sent
}

// AfterSubmit makes c call f after each submission.
func AfterSubmit(c *Comm, f func()) {
	c.transport = &observed{c.transport, func([]link.Call) { f() }}
}

type observed struct {
	link.Transport
	after func([]link.Call)
}

func (o *observed) Submit(ctx context.Context, links []link.Link, calls []link.Call) error {
	defer o.after(calls)
	return o.Transport.Submit(ctx, links, calls)
}
