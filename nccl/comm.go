package nccl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// A Comm is one rank of a communicator. Any goroutine may use it; its calls take turns.
type Comm struct {
	dev        *driver.Device
	rank, size int
	transport  link.Transport
	link       link.Link
	guest      *core.External // closes the link behind its work
	serial     uint64         // the order in which a group takes the turns of several

	// turn is full while a goroutine submits calls, and guards unsynced.
	// It is a channel so that a context can end the wait for it.
	turn     chan struct{}
	unsynced *doubts // on the work since the last Sync; nil if there is none
	recorded *doubts // on the work in graphs, which may run at any time
}

// doubts make those who wait for a communicator's work see its failure.
type doubts struct{ onStreams, onMemory *core.PendingError }

func newDoubts(l link.Link) *doubts {
	failure := func() error { return errs.In("nccl", l.Err()) }
	return &doubts{core.NewPendingError(failure), core.NewPendingError(failure)}
}

var serials atomic.Uint64

func newComm(dev *driver.Device, transport link.Transport, l link.Link, rank, size int) *Comm {
	return &Comm{
		dev: dev, rank: rank, size: size, transport: transport, link: l,
		guest:    (*core.Device)(dev).NewExternal("communicator", l.Close),
		serial:   serials.Add(1),
		turn:     make(chan struct{}, 1),
		recorded: newDoubts(l),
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
	return cmp.Or(c.guest.Check(), c.link.Err())
}

// Sync waits for the streams on which the communicator has enqueued work, and reports whether that work succeeded.
// If ctx ends first it aborts the communicator, since work that lacks a peer would hold up its stream for ever.
func (c *Comm) Sync(ctx context.Context) error {
	const call = "Comm.Sync"
	if !c.valid() {
		return errs.In(call, errNilComm)
	}
	if err := cmp.Or(checkUngrouped(ctx), c.guest.Check()); err != nil {
		return errs.In(call, err)
	}
	_, err := c.sync(ctx)
	return errs.In(call, err)
}

// sync also reports whether there was work to wait for.
func (c *Comm) sync(ctx context.Context) (busy bool, err error) {
	var work *doubts
	if err = c.takeTurn(ctx); err == nil {
		work, c.unsynced = c.unsynced, nil
		c.endTurn()
		err = c.guest.Await(ctx)
	}
	if err = c.outcome(ctx, err); work != nil {
		work.onStreams.Clear() // the caller is told; but memory that was left undefined stays so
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

func (c *Comm) takeTurn(ctx context.Context) error {
	select {
	case c.turn <- struct{}{}:
		return nil
	default:
	}
	select {
	case c.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Comm) endTurn() { <-c.turn }

// doubtsOn returns the doubts for new work on s. The caller has the turn.
func (c *Comm) doubtsOn(s *core.Stream) *doubts {
	if s.Capturing() {
		return c.recorded
	}
	if c.unsynced == nil {
		c.unsynced = newDoubts(c.link)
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
	busy, lost := c.sync(context.Background())
	if !busy {
		lost = nil
	}
	// NCCL sends its last bytes, which an exit would lose, but may also wait for the machine's other ranks to close.
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return errs.In(call, cmp.Or(c.guest.Close(ctx), lost))
}
