package core

import (
	"cmp"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// Export returns the handle by which another process imports the allocation. It is zero for an empty one.
func (a *Alloc) Export() (backend.IPCHandle, error) {
	if a.kind != IPC {
		return backend.IPCHandle{}, errs.New(errs.Argument, "it is %v; only memory from AllocShared can be exported", a.kind)
	}
	if !a.hold() {
		return backend.IPCHandle{}, a.errFreed()
	}
	defer a.r.release()
	if a.size == 0 {
		return backend.IPCHandle{}, nil
	}
	// The other process cannot wait for the zeroing by itself.
	if err := a.r.dev.be.SyncEvent(a.r.ready, backend.Library); err != nil {
		return backend.IPCHandle{}, err
	}
	return a.r.dev.be.ExportMemory(a.addr)
}

// Import maps size bytes that another process exported.
func (d *Device) Import(h backend.IPCHandle, size int) (*Alloc, error) {
	if size == 0 {
		return d.Borrow(0, 0, nil)
	}
	if err := d.Start(); err != nil {
		return nil, err
	}
	addr, err := d.be.ImportMemory(h)
	if err != nil {
		return nil, err
	}
	if err := d.be.CheckRange(addr, size); err != nil {
		return nil, cmp.Or(err, d.be.CloseImport(addr))
	}
	return d.newBorrowed(addr, size, disposeInBackground(backend.BackgroundThenNotify, func() error { return d.be.CloseImport(addr) })), nil
}
