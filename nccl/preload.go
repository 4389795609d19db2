package nccl

import (
	"cmp"
	"context"

	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/nccl/internal/native"
	"github.com/purecuda/purecuda/ops"
)

// preloadOps loads the kernels of package ops, for a call that launches some after an exchange.
// The driver makes a load wait for the kernels that are running, and no context can end that wait.
// An exchange with a silent peer never ends, and so neither would a load that came after it.
func (c *Comm) preloadOps(ctx context.Context, s *core.Stream) error {
	// An emulated exchange is enqueued only once all ranks have come, and one rank has none.
	if _, isNative := c.transport.(native.Transport); !isNative || c.size == 1 || c.opsLoaded.Load() {
		return nil
	}
	if endsSeparately(ctx, s) {
		var stop func()
		ctx, stop = withRun(ctx, s)
		defer stop()
	}
	if err := ops.Preload(ctx, c.dev); err != nil {
		if ctx.Err() != nil { // the loads may be waiting behind an earlier call, which only an abort can end
			c.link.Abort(ctx.Err())
			return cmp.Or(c.link.Err(), err)
		}
		return err
	}
	c.opsLoaded.Store(true)
	return nil
}
