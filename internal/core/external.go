package core

import (
	"context"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// An External is another library's object that work on a device uses, such as an NCCL communicator or a cuBLAS handle.
// It lives as memory does: calls and graphs hold it, and it is given back behind their work.
type External struct {
	owner
	errClosed error
	gone      chan struct{}
}

// NewExternal adopts an object that messages call noun. giveBack runs on a goroutine of its own, and may block.
// It must not refer to the External, or that is never collected.
func (d *Device) NewExternal(noun string, giveBack func()) *External {
	gone := make(chan struct{})
	x := &External{errClosed: errs.New(errs.Closed, "the %s is closed", noun), gone: gone}
	x.adopt(&resource{dev: d, dispose: func(r *resource) error {
		r.afterUsers(backend.BackgroundThenNotify, func(ended bool) {
			go func() {
				defer close(gone)
				defer r.finish()
				if ended {
					giveBack()
				}
			}()
		})
		return nil
	}}, description{noun: "a " + noun})
	return x
}

// Check reports whether the object is open.
func (x *External) Check() error {
	if closed, _ := x.r.state(); closed {
		return x.errClosed
	}
	return nil
}

// Await blocks until the work of the streams that have used the object has ended, or ctx ends.
func (x *External) Await(ctx context.Context) error {
	if !x.hold() {
		return x.errClosed
	}
	defer x.r.release()
	return x.r.await(ctx)
}

// Close closes the object. Unless a call or a graph still holds it, Close waits until it has been given back
// or ctx ends, which is no error: the giving back goes on.
func (x *External) Close(ctx context.Context) error {
	if wasOpen, _ := x.close(); !wasOpen { // its disposal cannot fail
		return x.errClosed
	}
	if _, disposing := x.r.state(); disposing {
		select {
		case <-x.gone:
		case <-ctx.Done():
		}
	}
	return nil
}
