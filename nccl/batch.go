package nccl

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// A batch is calls that are checked and held, to be submitted together. A lone call is a batch of one.
type batch struct {
	calls []link.Call
	held  []held // one for each call
	// derived is memory that later work on the first call's stream fills from the received data.
	derived core.Window

	// Scratch for submit, kept so that it allocates nothing.
	comms    []*Comm
	links    []link.Link
	accesses []access
}

type held struct {
	core.Hold
	comm     *Comm
	stream   *core.Stream
	dst, src core.Window
}

var batches = sync.Pool{New: func() any { return new(batch) }}

func newBatch() *batch { return batches.Get().(*batch) }

func (b *batch) release() {
	for i := range b.held {
		b.held[i].Release()
		b.held[i], b.calls[i].Link = held{}, nil
	}
	for i := range b.comms {
		b.comms[i], b.links[i] = nil, nil
	}
	b.calls, b.held, b.comms, b.links, b.derived = b.calls[:0], b.held[:0], b.comms[:0], b.links[:0], core.Window{}
	batches.Put(b)
}

// start enqueues the request, or adds it to the group that ctx carries.
func (c *Comm) start(ctx context.Context, s *driver.Stream, r *request) error {
	if ctx == nil {
		return errNilContext
	}
	if g := groupOf(ctx); g != nil {
		return g.add(ctx, c, s, r)
	}
	b := newBatch()
	defer b.release()
	if err := b.add(c, s, r); err != nil {
		return err
	}
	return b.submit(ctx)
}

func (b *batch) add(c *Comm, s *driver.Stream, r *request) error {
	if err := c.checkStream(s); err != nil {
		return err
	}
	if len(b.held) > 0 && b.held[0].comm.transport != c.transport {
		return errs.New(errs.WrongDevice, "a group cannot have calls on both %v and %v", b.held[0].comm.dev, c.dev)
	}
	if err := r.complete(c); err != nil {
		return err
	}
	stream := (*core.Stream)(s)
	hold, err := c.external.Hold(stream, core.Use{Name: "dst", Mem: r.dst.Mem, Access: core.Write}, core.Use{Name: "src", Mem: r.src.Mem})
	if err != nil {
		return err
	}
	// Filling in an empty element is much faster than appending a full one.
	b.held, b.calls = append(b.held, held{}), append(b.calls, link.Call{})
	h, call := &b.held[len(b.held)-1], &b.calls[len(b.calls)-1]
	h.Hold, h.comm, h.stream, h.dst, h.src = hold, c, stream, r.dst.Mem, r.src.Mem
	call.Signature, call.Link, call.Stream, call.Dst, call.Src = r.Signature, c.link, hold.Handle(), h.dst.Addr(), h.src.Addr()
	return nil
}

func (b *batch) submit(ctx context.Context) error {
	if err := ctx.Err(); err != nil || len(b.calls) == 0 {
		return err
	}
	if len(b.calls) > 1 {
		if err := b.checkConflicts(); err != nil {
			return err
		}
	}
	if err := b.checkSelfSends(); err != nil {
		return err
	}
	return b.submitWithRuns(ctx, 0)
}

// submitWithRuns submits the batch with a context that also ends with the Runs of its calls, from the first on.
func (b *batch) submitWithRuns(ctx context.Context, first int) error {
	for i := first; i < len(b.held); i++ {
		if s := b.held[i].stream; (i == 0 || s != b.held[i-1].stream) && endsSeparately(ctx, s) {
			ctx, stop := withRun(ctx, s)
			err := b.submitWithRuns(ctx, i+1)
			stop()
			return err
		}
	}
	comms, err := b.lockComms(ctx)
	if err == nil {
		err = comms[0].transport.Submit(ctx, b.links, b.calls)
	}
	if err == nil {
		b.attachPendingErrors()
	}
	for _, c := range comms {
		c.mutex.unlock()
	}
	return err
}

func (b *batch) attachPendingErrors() {
	for i := range b.held {
		h := &b.held[i]
		d := h.comm.pendingErrorsFor(h.stream)
		d.onStreams.AttachToStream(h.stream)
		d.onMemory.AttachToMemory(h.stream, h.dst)
		if i == 0 && b.derived.HasAlloc() {
			d.onMemory.AttachToMemory(h.stream, b.derived)
		}
	}
}

// lockComms locks each communicator in the batch, and lists its link. It returns those that it locked.
func (b *batch) lockComms(ctx context.Context) ([]*Comm, error) {
	for i := range b.held {
		if c := b.held[i].comm; !slices.Contains(b.comms, c) {
			b.comms, b.links = append(b.comms, c), append(b.links, nil)
		}
	}
	if len(b.comms) > 1 {
		slices.SortFunc(b.comms, func(x, y *Comm) int { return cmp.Compare(x.serial, y.serial) })
	}
	for i, c := range b.comms {
		if err := c.mutex.lock(ctx); err != nil {
			return b.comms[:i], err
		}
		b.links[i] = c.link
	}
	return b.comms, nil
}
