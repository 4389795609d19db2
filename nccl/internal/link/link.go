// Package link is the interface between package nccl and whatever moves the data: NCCL, or its emulation.
//
// Package nccl checks every call, holds what it uses, and gives each link one submission at a time.
package link

import (
	"context"
	"errors"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// The kinds of error. Package nccl says what each means.
var (
	ErrNotFound = errors.New("NCCL is not available")
	ErrAborted  = errors.New("communicator was aborted")
	ErrMismatch = errors.New("ranks disagree")
)

// Aborted returns the error of a link that cause has broken.
func Aborted(cause error) error {
	if errors.Is(cause, ErrAborted) {
		return cause
	}
	return errs.New(ErrAborted, "the communicator was aborted: %w", cause)
}

// An ID is an ncclUniqueId.
type ID [128]byte

// A Transport makes links and gives them work.
type Transport interface {
	NewID(dev backend.Device) (ID, error)
	// NeedsPeerAccess reports whether the ranks of one process read and write each other's buffers directly.
	NeedsPeerAccess() bool
	// Join waits until all ranks have joined or ctx ends.
	Join(ctx context.Context, dev backend.Device, id ID, rank, size int) (Link, error)
	// Submit enqueues the calls as one group; links lists theirs, once each. It may wait for other ranks.
	// If it fails, as when ctx ends during such a wait, it has aborted all of the links.
	Submit(ctx context.Context, links []Link, calls []Call) error
}

// A Link is one rank's end of a communicator. Its methods are safe for concurrent use.
type Link interface {
	// Err returns nil, or from the first failure on the result of Aborted. If it is nil, no work has been cut short so far.
	Err() error
	// Abort starts to end the link's work and waits. It does nothing to a link that is aborted or closed.
	Abort(cause error)
	// Close releases the link, whose work has ended, and may block.
	Close()
}
