package native

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// A comm is a link made of two of NCCL's communicators.
//
// A call may wait for other ranks, above all the first, which connects to them. If a communicator blocks,
// such a call cannot be ended: aborting frees what it is using. If it does not block, each call starts a thread
// and must be polled. So the calls go to work, which blocks, and which shares its resources and its
// abort flag with its parent, guard. Guard does not block and is never in a call, so it can always be aborted.
type comm struct {
	dev  backend.Device
	size int
	handles
	released chan struct{} // closed when both are gone

	// EnterBatch gets a function that was made once, since making one for each submission would allocate.
	calls    []link.Call
	batch    dl.Batch
	addCalls func()

	mu      sync.Mutex
	caller  context.Context // of the submission under way, or nil
	idle    sync.Cond       // caller has become nil
	failure error
	ended   bool // aborted or closed: only a submission under way may still use the handles
	cell    result
}

type handles struct{ guard, work handle }

// Submit makes the calls on one thread, as NCCL's groups demand.
func (Transport) Submit(ctx context.Context, links []link.Link, calls []link.Call) error {
	var failure, err error
	for _, l := range links {
		if ended := l.(*comm).begin(ctx); failure == nil {
			failure = ended
		}
	}
	if failure == nil {
		err = links[0].(*comm).issue(calls)
	}
	for _, l := range links {
		if ended := l.(*comm).end(); failure == nil {
			failure = ended
		}
	}
	if failure == nil && err == nil {
		return nil
	}
	// A call that an abort has ended fails in some arbitrary way, or not at all.
	cause := cmp.Or(failure, err)
	for _, l := range links {
		l.Abort(cause)
	}
	return cmp.Or(failure, links[0].Err())
}

func (c *comm) begin(ctx context.Context) error {
	c.mu.Lock()
	failure := c.failure
	if failure == nil {
		c.caller = ctx
	}
	c.mu.Unlock()
	return failure
}

func (c *comm) end() error {
	c.mu.Lock()
	failure := c.failure
	c.caller = nil
	if c.ended { // only an abort waits
		c.idle.Broadcast()
	}
	c.mu.Unlock()
	return failure
}

func (c *comm) issue(calls []link.Call) error {
	c.calls = calls
	err := c.dev.EnterBatch(&c.batch, c.addCalls)
	c.calls = nil
	if p, status, missing := c.batch.Failure(); err == nil && p != nil {
		return check(p)(status, missing)
	}
	return err
}

// addAll adds c.calls to c.batch, as a group if there are several.
func (c *comm) addAll() {
	if len(c.calls) == 1 {
		c.addEach()
	} else {
		addGroup(&c.batch, c.addEach)
	}
}

func (c *comm) addEach() {
	for i := range c.calls {
		on := c.calls[i].Link.(*comm)
		on.work.addCall(&c.batch, &c.calls[i], on.size)
	}
}

// watch aborts the link when NCCL reports a failure, which would leave its kernels spinning,
// and when a submission runs past the end of its context. Polling keeps that cost out of each call.
func (c *comm) watch() {
	const period = 20 * time.Millisecond
	tick := time.NewTicker(period)
	defer tick.Stop()
	for range tick.C {
		if !c.checkOnce() {
			return
		}
	}
}

// checkOnce is one poll of watch. It reports whether the link is still open.
func (c *comm) checkOnce() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.poll(); c.caller != nil && c.caller.Err() != nil {
		c.abort(c.caller.Err())
	}
	return !c.ended
}

func (c *comm) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.poll()
	return c.failure
}

func (c *comm) poll() {
	if c.ended {
		return
	}
	if err := c.work.status(&c.cell); err != nil {
		c.abort(err)
	}
}

func (c *comm) Abort(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.abort(cause)
}

// abort leaves the work to a goroutine: NCCL ends the kernels at once, but returns only when the graphs that hold them are gone.
func (c *comm) abort(cause error) {
	if c.ended {
		return
	}
	c.ended, c.failure = true, link.Aborted(cause)
	first, second := c.work, c.guard
	if c.caller != nil {
		first, second = second, first
	}
	go c.release(func() {
		first.abort()
		c.mu.Lock()
		for c.caller != nil {
			c.idle.Wait()
		}
		c.mu.Unlock()
		second.abort()
	})
}

func (c *comm) Close() {
	c.mu.Lock()
	healthy := !c.ended
	c.ended = true
	c.mu.Unlock()
	if healthy {
		c.release(func() {
			c.work.destroy()
			c.guard.destroy()
		})
	}
	<-c.released
}

// release runs free, which gives both communicators back, with the device's context current.
func (c *comm) release(free func()) {
	defer close(c.released)
	err := c.dev.Enter(func() error {
		free()
		return nil
	})
	if err != nil {
		free() // NCCL finds the context by itself, and a blocked call must end in any case
	}
}
