package core

import (
	"context"
	"errors"

	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// A LibraryCall holds a stream, its workspace and other memory, while a library such as cuBLAS enqueues work on them.
// It is [Do] without an allocation, and tells an emulator nothing.
//
// The workspace is apart from the stream's Scratch, whose counters and tags the library would spoil.
type LibraryCall struct{ c *call }

// BeginLibraryCall checks and holds the memory, and locks a workspace of at least that many bytes, until End.
func BeginLibraryCall(s *Stream, workspaceBytes int, uses ...Use) (LibraryCall, error) {
	c, err := beginWith(s, uses)
	if err != nil {
		return LibraryCall{}, err
	}
	st, l := c.st, LibraryCall{c}
	st.workspace.mu.Lock()
	c.handle.st, c.handle.steps = st, c
	if err = st.workspace.grow(&c.handle, workspaceBytes); err == nil {
		err = c.track(st.workspace.mem.r) // the lock keeps it open
	}
	if err != nil {
		l.End()
		return LibraryCall{}, errs.In("the workspace", err)
	}
	return l, nil
}

// Stream returns the back end's handle of the stream.
func (l LibraryCall) Stream() backend.Stream { return l.c.st.handle }

// Workspace returns the address of the workspace.
func (l LibraryCall) Workspace() uint64 { return l.c.st.workspace.mem.addr }

// Enter calls f on a locked thread with the device's context current. It counts as one launch.
func (l LibraryCall) Enter(f func() error) error { return l.c.st.launched(l.c.st.dev.be.Enter(f)) }

// End ends the call.
func (l LibraryCall) End() {
	l.c.st.workspace.Unlock()
	l.c.handle.End()
}

// RunInPlaceOfLibrary is [RunGo] for code that does on the CPU or an emulator what a library does on a GPU.
// An emulator checks its uses as it does a kernel's, and calls it what in a report.
func RunInPlaceOfLibrary(s *Stream, what string, f func(mem [][]byte), uses ForeignUses) error {
	c, err := beginWith(s, uses.all)
	if err != nil {
		return err
	}
	defer c.end()
	dev := c.st.dev
	host, ok := dev.be.(backend.GoRunner)
	if !ok {
		return errs.New(errs.Unsupported, "%s does not run Go code", dev.name)
	}
	mem, err := bytesOf(host, uses.all)
	if err != nil {
		return err
	}
	run := func() { f(mem) }
	if dev.watchesAccesses() {
		return c.st.launched(dev.be.(backend.AccessWatcher).RunWatched(c.st.handle, what, uses.forBackend(), run))
	}
	return c.st.launched(host.Run(c.st.handle, run))
}

// Fault returns the fault that the device has had, if any. It is for explaining another library's failure.
func (d *Device) Fault() error {
	if _, err := d.be.StreamDone(d.side.st.handle, backend.Probe); errors.Is(err, errs.Fault) {
		return err
	}
	return nil
}

// MakeRoomFor calls try, in which another library allocates, and again with more memory given back while it runs out.
func (d *Device) MakeRoomFor(ctx context.Context, try func() error) error {
	return d.retryOnOutOfMemory(ctx, try)
}
