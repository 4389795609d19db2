package host

import "github.com/purecuda/purecuda/internal/backend"

// call runs f under the lock, unless the device has a fault or the call is the one that is to fail.
func (d *Device) call(f func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.admit(backend.Program); err != nil {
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

func (d *Device) admit(w backend.Waiter) error {
	if d.fault != nil || unheard(w) || d.failIn == 0 {
		return d.stuck(w)
	}
	if d.failIn--; d.failIn > 0 {
		return nil
	}
	return failure(backend.Unknown, "the test made this call fail")
}

// unheard reports whether the program never gets the error of such a wait.
func unheard(w backend.Waiter) bool { return w.InBackground() || w == backend.Bookkeeping }

// stuck returns the emulator's fault, if it has one.
func (d *Device) stuck(w backend.Waiter) error {
	switch {
	case d.fault == nil:
		return nil
	case unheard(w):
		return d.fault
	}
	d.faultSeen = true
	return d.sticky.Explain(d.fault)
}

// fail notes that a task went wrong. On the emulator that ends the device, as on a GPU.
// The CPU serves the whole process and loses nothing, so there it only goes to whoever waits for the task.
func (t *task) fail(err *backend.Error) {
	const mostUntold = 1024
	switch s := t.stream; {
	case s.dev.strict:
		s.dev.crash(err)
	case len(s.untold) < mostUntold:
		s.untold = append(s.untold, untoldFault{err, t.tick})
	}
}

// An untoldFault is one on the CPU that nobody has waited for yet.
type untoldFault struct {
	err  *backend.Error
	tick uint64
}

func (d *Device) crash(err *backend.Error) {
	if d.fault == nil {
		d.fault = err
	}
}

// fault returns the fault of m's emulator, or the CPU's first untold fault in the work before m.
func (m mark) fault() *backend.Error {
	if d := m.stream.dev; d.strict {
		return d.fault
	}
	if untold := m.stream.untold; len(untold) > 0 && untold[0].tick <= m.tick {
		return untold[0].err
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
