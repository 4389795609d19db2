package driver

import (
	"context"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// Run serves one request: it calls f with a stream of its own, and waits for the work that f gives to it.
//
// The first error of any call on that stream sticks, as in a bufio.Writer: later calls do nothing and return it,
// and so does Run. So f need check only the errors that it must act on. Free and Close still work.
//
// Run owns the memory that the Make functions of packages devmem and views return, and frees it when f returns
// or panics. Memory from Alloc is the program's, as on any stream. Once f has returned, the stream gives [ErrClosed].
//
// When ctx ends, so does every wait on the stream, except a module's load, and further calls on it are refused.
// A copy that was cut short never touches its Go slice again. Run then returns ctx's error as soon as f has returned:
// the work that is enqueued still runs, and its memory comes back when it has ended.
//
// Under devmem.SetLimit, an allocation on the stream waits for memory that is freed but still in use by earlier work.
func (d *Device) Run(ctx context.Context, f func(s *Stream) error) error {
	return d.core().Run(ctx, "Device.Run", coreFunc(f), nil)
}

// Err returns the error that has stuck to the stream of a [Device.Run]. Otherwise it is nil while the stream is open.
func (s *Stream) Err() error { return s.core().Err() }

// A StreamPool bounds how many requests have work on a device at once.
type StreamPool core.StreamPool

// NewStreamPool returns a pool for up to n requests at once. It makes their streams now, up to 1024,
// since a GPU's driver may wait for every running kernel before it makes another.
func (d *Device) NewStreamPool(n int) (*StreamPool, error) {
	p, err := d.core().NewStreamPool(n)
	return (*StreamPool)(p), errs.In("driver.NewStreamPool", err)
}

// Run waits for a place in the pool, unless ctx ends first, and is then [Device.Run]. Requests get their places in order.
// One that has returned early keeps its place until its work has ended.
func (p *StreamPool) Run(ctx context.Context, f func(s *Stream) error) error {
	return (*core.StreamPool)(p).Run(ctx, "StreamPool.Run", coreFunc(f))
}

// Close makes further calls of Run fail with [ErrClosed], those that wait for their turn too.
// It does not wait for the others, which go on.
func (p *StreamPool) Close() error { return errs.In("StreamPool.Close", (*core.StreamPool)(p).Close()) }
