// Package drivertest gives tests emulated GPUs, so that real PTX runs and is checked on any machine.
//
// An emulated GPU is stricter than a real one. It reports accesses out of bounds, misaligned or after free,
// races on shared memory, barriers that never complete, wrong warp masks, and two streams that touch the same
// bytes without a Wait between them. Each is an error that matches [driver.ErrFault], from the next call that waits.
// Uninitialised memory holds 0xDB bytes, and work runs only when something waits for it.
//
// When the test ends, the remaining work runs. The test fails on a fault that no call has returned,
// and on memory, streams, events, modules and graphs that were not freed or closed.
package drivertest

import (
	"strings"
	"testing"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/backend/host"
	"github.com/purecuda/purecuda/internal/core"
)

// NewGPU returns an emulated GPU for one test.
func NewGPU(t testing.TB, opts ...Option) *driver.Device {
	t.Helper()
	return NewGPUs(t, 1, opts...)[0]
}

// NewGPUs returns n emulated GPUs that are in one machine. The options apply to each.
func NewGPUs(t testing.TB, n int, opts ...Option) []*driver.Device {
	t.Helper()
	const maxDevices = 1024
	if n < 1 || n > maxDevices {
		t.Fatalf("drivertest.NewGPUs: n is %d, want 1 to %d", n, maxDevices)
	}
	o := applyOptions(t, opts)
	leaks := new(core.LeakTracker)
	emulators := host.NewEmulators(n, o.config)
	devices := make([]*driver.Device, n)
	for i, emulator := range emulators {
		dev := core.NewDevice(emulator.Name(), emulator, leaks)
		if err := dev.Start(); err != nil {
			t.Fatalf("drivertest: %v", err)
		}
		emulator.FailCall(o.failCall)
		devices[i] = (*driver.Device)(dev)
	}
	t.Cleanup(func() {
		t.Helper()
		for _, emulator := range emulators {
			emulator.FailCall(0)
			if err := emulator.Finish(); err != nil {
				t.Errorf("drivertest: %s has a fault that no call returned: %v", emulator.Name(), err)
			}
		}
		// A test that stops early has no chance to clean up, and its leaks would hide why it stopped.
		if open := leaks.Open(); len(open) > 0 && !o.allowLeaks && !t.Failed() && !t.Skipped() {
			t.Errorf("drivertest: the test did not free or close:\n\t%s", strings.Join(open, "\n\t"))
		}
	})
	return devices
}

// Each runs test as the subtests "cpu", "emu" and "cuda": on the CPU, on a new emulated GPU, and on the first real GPU.
// The last is skipped where there is none, and fails where the driver is broken.
func Each(t *testing.T, test func(t *testing.T, dev *driver.Device)) {
	t.Helper()
	t.Run("cpu", func(t *testing.T) { test(t, driver.CPU()) })
	t.Run("emu", func(t *testing.T) { test(t, NewGPU(t)) })
	t.Run("cuda", func(t *testing.T) { test(t, RealGPU(t)) })
}

// RealGPU returns the first real GPU, or skips the test if there is none.
func RealGPU(t testing.TB) *driver.Device {
	t.Helper()
	all, err := driver.Devices()
	if err != nil {
		t.Fatal(err)
	}
	if len(all) == 0 {
		t.Skip("needs an NVIDIA GPU")
	}
	dev, err := driver.Open("cuda")
	if err != nil {
		t.Fatal(err)
	}
	return dev
}

func emulatorOf(dev *driver.Device) *host.Device {
	if dev.Kind() != driver.KindEmulated {
		return nil
	}
	return (*core.Device)(dev).Backend().(*host.Device)
}

// Launched returns the names of the kernels that have run on an emulated GPU, sorted. For other devices it returns nil.
func Launched(dev *driver.Device) []string {
	if emulator := emulatorOf(dev); emulator != nil {
		return emulator.Launched()
	}
	return nil
}

// WithFailure runs f with the nth driver call on an emulated GPU made to fail, as with [FailCall].
// It reports whether f made that many calls, so a loop over n can try every one. On other devices none fails.
func WithFailure(dev *driver.Device, n int, f func()) (failed bool) {
	emulator := emulatorOf(dev)
	if emulator == nil || n < 1 {
		f()
		return false
	}
	emulator.FailCall(n)
	defer func() { failed = !emulator.FailCall(0) }()
	f()
	return false
}
