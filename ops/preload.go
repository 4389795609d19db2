package ops

import (
	"context"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/ops/gpu"
)

// Preload loads the kernels of every operation on dev, as [driver.Device.Preload] does.
// A server calls it before it serves, since the driver holds up all streams while it loads a kernel.
func Preload(ctx context.Context, dev *driver.Device) error {
	d := (*core.Device)(dev)
	var modules []*core.LazyModule
	if !d.RunsGo() {
		modules = gpu.Modules()
	}
	return errs.In("ops.Preload", d.Preload(ctx, modules))
}
