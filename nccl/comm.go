package nccl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// A Comm is one rank of a communicator. Any goroutine may use it; its calls are made one at a time.
type Comm struct {
	dev        *driver.Device
	rank, size int
	transport  link.Transport
	link       link.Link
	external   *core.External // closes the link once its work has ended
	serial     uint64         // the order in which a group locks several

	opsLoaded atomic.Bool  // see preloadOps
	closing   sync.RWMutex // read-locked by each call of several steps, so that Close cannot come between them

	mutex    *mutex         // held while a goroutine submits calls; it guards unsynced
	unsynced *pendingErrors // on the work since the last Sync; nil if there is none
	recorded *pendingErrors // on the work in graphs, which may run at any time
}

// pendingErrors report a communicator's failure from the Sync of its streams and from downloads of what it wrote.
type pendingErrors struct{ onStreams, onMemory *core.PendingError }

func newPendingErrors(l link.Link) *pendingErrors {
	failure := func() error { return errs.In("nccl", l.Err()) }
	return &pendingErrors{core.NewPendingError(failure), core.NewPendingError(failure)}
}

var serials atomic.Uint64

func newComm(dev *driver.Device, transport link.Transport, l link.Link, rank, size int) *Comm {
	return &Comm{
		dev: dev, rank: rank, size: size, transport: transport, link: l,
		external: (*core.Device)(dev).NewExternal("communicator", l.Close),
		serial:   serials.Add(1),
		mutex:    newMutex(),
		recorded: newPendingErrors(l),
	}
}

func (c *Comm) valid() bool { return c != nil && c.link != nil }

// Rank returns the number of this rank, from 0 to Size()-1.
func (c *Comm) Rank() int {
	if c == nil {
		return 0
	}
	return c.rank
}

// Size returns the number of ranks.
func (c *Comm) Size() int {
	if c == nil {
		return 0
	}
	return c.size
}

// Device returns the device of this rank.
func (c *Comm) Device() *driver.Device {
	if c == nil {
		return nil
	}
	return c.dev
}

// String describes the rank, as in "rank 1 of 8 on cuda:1".
func (c *Comm) String() string {
	if !c.valid() {
		return "no communicator"
	}
	return fmt.Sprintf("rank %d of %d on %v", c.rank, c.size, c.dev)
}

// Err returns nil while the communicator works, and otherwise the error that its calls give. It does not wait.
func (c *Comm) Err() error { return errs.In("Comm.Err", c.check()) }

func (c *Comm) check() error {
	if !c.valid() {
		return errNilComm
	}
	return cmp.Or(c.external.Check(), c.link.Err())
}

// beginSteps is check for a call of several steps, and keeps the communicator open until endSteps.
func (c *Comm) beginSteps() error {
	switch {
	case !c.valid():
		return errNilComm
	case !c.closing.TryRLock():
		return errs.New(errs.Closed, "the communicator is closed")
	}
	err := c.check()
	if err != nil {
		c.endSteps()
	}
	return err
}

func (c *Comm) endSteps() { c.closing.RUnlock() }

// Sync waits for the streams on which the communicator has enqueued work, and reports whether that work succeeded.
// If ctx ends first it aborts the communicator, since work that lacks a peer would hold up its stream for ever.
func (c *Comm) Sync(ctx context.Context) error {
	const call = "Comm.Sync"
	if !c.valid() {
		return errs.In(call, errNilComm)
	}
	if err := cmp.Or(checkUngrouped(ctx), c.external.Check()); err != nil {
		return errs.In(call, err)
	}
	_, err := c.sync(ctx)
	return errs.In(call, err)
}

// sync also reports whether there was work to wait for.
func (c *Comm) sync(ctx context.Context) (busy bool, err error) {
	var work *pendingErrors
	if err = c.mutex.lock(ctx); err == nil {
		work, c.unsynced = c.unsynced, nil
		c.mutex.unlock()
		err = c.external.Await(ctx)
	}
	if err = c.outcome(ctx, err); work != nil {
		work.onStreams.Clear() // this call reports the error; downloads of undefined memory must still do so
		if err == nil {
			work.onMemory.Clear()
		}
	}
	return work != nil, err
}

// outcome returns the result of a wait for the communicator's work that has ended with err.
func (c *Comm) outcome(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		c.link.Abort(err)
	}
	return cmp.Or(c.link.Err(), err)
}

// pendingErrorsFor returns the pending errors for new work on s. The caller holds the lock.
func (c *Comm) pendingErrorsFor(s *core.Stream) *pendingErrors {
	if s.Capturing() {
		return c.recorded
	}
	if c.unsynced == nil {
		c.unsynced = newPendingErrors(c.link)
	}
	return c.unsynced
}

var errAbortCalled = errors.New("the program called Abort")

// Abort ends this rank's work and the calls that wait on it, without waiting itself. Close must still follow.
// The other ranks find out when they next need this one, or by their deadlines.
// It does nothing to a communicator that is nil, closed or aborted already.
func (c *Comm) Abort() {
	if c.valid() {
		c.link.Abort(errAbortCalled)
	}
}

// Close waits for the communicator's work, as Sync does, and releases it. It reports the loss of work that
// was enqueued since the last Sync. To bound the wait, call Sync or Abort first.
// A graph or an open group that uses the communicator keeps it until their own end.
func (c *Comm) Close() error {
	const call = "Comm.Close"
	if !c.valid() {
		return errs.In(call, errNilComm)
	}
	c.closing.Lock()
	defer c.closing.Unlock()
	busy, lost := c.sync(context.Background())
	if !busy {
		lost = nil
	}
	// Wait for NCCL to send its last bytes, which an exit would lose, but not for ever: it may also wait for other ranks to close.
	const closeTimeout = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	return errs.In(call, cmp.Or(c.external.Close(ctx), lost))
}
