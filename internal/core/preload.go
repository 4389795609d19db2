package core

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/purecuda/purecuda/internal/base/errs"
)

// Preload loads the modules and all their kernels, several at once. If ctx ends it returns, and starts no more of them.
// The slice must not change afterwards.
func (d *Device) Preload(ctx context.Context, modules []*LazyModule) error {
	switch err := d.Start(); {
	case err != nil:
		return err
	case ctx == nil:
		return errNilContext
	}
	for _, l := range modules {
		if l == nil {
			return errNilModule
		}
	}
	parent := ctx
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var (
		next    atomic.Int64
		loaded  atomic.Int64
		workers sync.WaitGroup
	)
	for range min(len(modules), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1) - 1); i < len(modules) && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				if err := modules[i].loadKernels(d); err != nil {
					cancel(errs.In(fmt.Sprintf("module %d", i+1), err))
					return
				}
				loaded.Add(1)
			}
		})
	}
	go func() {
		workers.Wait()
		cancel(nil)
	}()
	if <-ctx.Done(); int(loaded.Load()) == len(modules) {
		return nil
	}
	return cmp.Or(parent.Err(), context.Cause(ctx))
}

// loadKernels looks up every kernel too, since a driver may put off the loading of each until then.
func (l *LazyModule) loadKernels(d *Device) error {
	m, err := l.On(d)
	if err != nil {
		return err
	}
	names, err := m.KernelNames()
	for i := 0; i < len(names) && err == nil; i++ {
		_, err = m.Kernel(names[i])
	}
	return err
}
