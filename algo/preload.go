package algo

import (
	"context"

	"github.com/purecuda/purecuda/algo/internal/compact"
	"github.com/purecuda/purecuda/algo/internal/convert"
	"github.com/purecuda/purecuda/algo/internal/histogram"
	"github.com/purecuda/purecuda/algo/internal/radix"
	"github.com/purecuda/purecuda/algo/internal/reduce"
	"github.com/purecuda/purecuda/algo/internal/scan"
	"github.com/purecuda/purecuda/algo/internal/topk"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// Preload loads the kernels of every algorithm and every number on dev, as [driver.Device.Preload] does.
// A server calls it before it serves, since the driver holds up all streams while it loads a kernel.
// A program that calls it contains all those kernels. Those of your own operators are loaded by what goptx -preload writes.
func Preload(ctx context.Context, dev *driver.Device) error {
	d := (*core.Device)(dev)
	if err := d.Preload(ctx, nil); err != nil || d.RunsGo() {
		return errs.In("algo.Preload", err)
	}
	for _, preload := range []func(context.Context, *driver.Device) error{
		reduce.Preload,
		scan.Preload, compact.Preload,
		convert.Preload, topk.Preload,
		histogram.Preload,
		radix.Preload,
	} {
		if err := preload(ctx, dev); err != nil {
			return errs.In("algo.Preload", err)
		}
	}
	return nil
}
