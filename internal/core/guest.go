package core

import (
	"context"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// A External is another library's object that work on a device uses, such as a communicator.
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
	g := &External{errClosed: errs.New(errs.Closed, "the %s is closed", noun), gone: gone}
	g.adopt(&resource{dev: d, dispose: func(r *resource) error {
		go func() {
			defer close(gone)
			defer r.finish()
			if r.outlastUsers(backend.BackgroundThenNotify) {
				giveBack()
			}
		}()
		return nil
	}}, description{noun: "a " + noun})
	return g
}

// Check reports whether the guest is open.
func (g *External) Check() error {
	if closed, _ := g.r.state(); closed {
		return g.errClosed
	}
	return nil
}

// Await blocks until the work of the streams that have used the guest has ended, or ctx ends.
func (g *External) Await(ctx context.Context) error {
	if !g.hold() {
		return g.errClosed
	}
	defer g.r.release()
	return g.r.await(ctx, backend.Program)
}

// Close closes the guest. Unless a call or a graph still holds it, Close waits until it has been given back
// or ctx ends, which is no error: the giving back goes on.
func (g *External) Close(ctx context.Context) error {
	if wasOpen, _ := g.close(); !wasOpen { // its disposal cannot fail
		return g.errClosed
	}
	if _, disposing := g.r.state(); disposing {
		select {
		case <-g.gone:
		case <-ctx.Done():
		}
	}
	return nil
}
