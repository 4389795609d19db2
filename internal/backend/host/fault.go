package host

import "github.com/purecuda/purecuda/internal/backend"

// call runs f under the lock, unless the device has a fault or the call is the one that is to fail.
func (d *Device) call(f func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.checkCall(backend.Program); err != nil {
		return err
	}
	return f()
}

// release is call for giving something back, which works whatever else has failed.
func (d *Device) release(f func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return f()
}

func (d *Device) checkCall(w backend.Waiter) error {
	if d.fault != nil || discardsErrors(w) || d.failIn == 0 {
		return d.stickyFault(w)
	}
	if d.failIn--; d.failIn > 0 {
		return nil
	}
	return failure(backend.Unknown, "the test made this call fail")
}

// discardsErrors reports whether the program never gets the error of such a wait.
func discardsErrors(w backend.Waiter) bool {
	return w.InBackground() || w == backend.Bookkeeping || w == backend.Probe
}

// stickyFault returns the emulator's fault, if it has one.
func (d *Device) stickyFault(w backend.Waiter) error {
	switch {
	case d.fault == nil:
		return nil
	case discardsErrors(w):
		return d.fault
	}
	d.faultSeen = true
	return d.sticky.Explain(d.fault)
}

// fail notes that a task went wrong. On the emulator that ends the device, as on a GPU.
// The CPU serves the whole process and loses nothing, so there it only goes to whoever waits for the task.
func (t *task) fail(err *backend.Error) {
	const mostUnreported = 1024
	switch s := t.stream; {
	case s.dev.strict:
		s.dev.setFault(err)
	case len(s.unreported) < mostUnreported:
		s.unreported = append(s.unreported, unreportedFault{err, t.tick})
	}
}

// An unreportedFault is one on the CPU that nobody has waited for yet.
type unreportedFault struct {
	err  *backend.Error
	tick uint64
}

func (d *Device) setFault(err *backend.Error) {
	if d.fault == nil {
		d.fault = err
	}
}

// fault returns the fault of m's emulator, or the CPU's first unreported fault in the work before m.
func (m mark) fault() *backend.Error {
	if d := m.stream.dev; d.strict {
		return d.fault
	}
	if unreported := m.stream.unreported; len(unreported) > 0 && unreported[0].tick <= m.tick {
		return unreported[0].err
	}
	return nil
}

// FailCall makes the nth call from now fail, once; 0 makes none fail. Calls that give something back do not count.
// It reports whether an earlier such order is still waiting for its call.
func (d *Device) FailCall(n int) (waiting bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	waiting, d.failIn = d.failIn > 0, n
	return waiting
}

// Finish runs the work that is still put off, except what a host function holds up.
// It returns the device's fault if no call has.
func (d *Device) Finish() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.flush(func(*task) bool { return true })
	if d.faultSeen || d.fault == nil {
		return nil
	}
	return d.fault
}
