// Package testkit holds what the tests of several packages share: kernels, and set-up that undoes itself.
package testkit

import (
	_ "embed" // for PTX
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
)

//go:generate go run ../../../gen -nvcc ../../../tools/nvcc.sh -ptx-only kernels.cu -- -lineinfo

// PTX is kernels.cu, compiled.
//
//go:embed kernels.ptx
var PTX string

var module = driver.NewLazyModule(PTX)

// One launches one thread.
var One = driver.LaunchConfig{Grid: driver.Dim3{X: 1}, Block: driver.Dim3{X: 1}}

// Must returns v, and panics on an error, which fails the test with the line of the call.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Err returns the second of two results.
func Err[T any](_ T, err error) error { return err }

// Refused checks that err is of that kind and says each of the texts.
func Refused(t testing.TB, err, kind error, texts ...string) {
	t.Helper()
	require.ErrorIs(t, err, kind)
	for _, text := range texts {
		require.ErrorContains(t, err, text)
	}
}

// Kernel returns a kernel of kernels.cu.
func Kernel(dev *driver.Device, name string) *driver.Kernel {
	return Must(Must(module.On(dev)).Kernel(name))
}

// Keep frees or closes v when the test ends, unless the test has.
func Keep[T any](t testing.TB, v T) T {
	t.Cleanup(func() {
		var err error
		if memory, ok := any(v).(interface{ Free() error }); ok {
			err = memory.Free()
		} else {
			err = any(v).(interface{ Close() error }).Close()
		}
		if !errors.Is(err, devmem.ErrFreed) && !errors.Is(err, driver.ErrClosed) && !errors.Is(err, driver.ErrFault) {
			require.NoError(t, err)
		}
	})
	return v
}

// Stream returns a new stream.
func Stream(t testing.TB, dev *driver.Device) *driver.Stream { return Keep(t, Must(dev.NewStream())) }

// Upload returns a copy of host on the stream's device.
func Upload[T any](t testing.TB, s *driver.Stream, host []T) *devmem.Buffer[T] {
	return Keep(t, Must(devmem.Upload(s, host)))
}

// Alloc returns n zeroed elements.
func Alloc[T any](t testing.TB, s *driver.Stream, n int) *devmem.Buffer[T] {
	return Keep(t, Must(devmem.Alloc[T](s, n)))
}

// Ramp returns the n numbers from first on.
func Ramp(first, n int) []uint32 {
	numbers := make([]uint32, n)
	for i := range numbers {
		numbers[i] = uint32(first + i)
	}
	return numbers
}

// Add enqueues dst[i] = src[i] + amount.
func Add(s *driver.Stream, dst, src devmem.Mem[uint32], amount int) error {
	return Kernel(s.Device(), "add").Launch(s, driver.Linear(dst.Len()), dst, src, dst.Len(), amount)
}

// Order makes later wait for the work that earlier has now.
func Order(earlier, later *driver.Stream) error {
	e, err := earlier.Record()
	if err != nil {
		return err
	}
	return errors.Join(later.Wait(e), e.Close())
}

// Hold keeps the stream's later work from starting until release is called. The test fails if that takes
// very long, as it does when a call that should not block waits for the stream.
func Hold(t testing.TB, s *driver.Stream) (release func()) {
	t.Helper()
	released, ended := make(chan struct{}), make(chan bool, 1)
	require.NoError(t, s.HostFunc(func() {
		select {
		case <-released:
			ended <- true
		case <-time.After(10 * time.Second):
			ended <- false
		}
	}))
	release = sync.OnceFunc(func() {
		close(released)
		if !<-ended {
			t.Error("a call blocked until the stream that was held gave up")
		}
	})
	t.Cleanup(release)
	return release
}

// Stall is Hold by a kernel on a real GPU, whose host functions would hold up those of other streams.
// Nothing may load a module meanwhile.
func Stall(t testing.TB, s *driver.Stream) (release func()) {
	t.Helper()
	dev := s.Device()
	if dev.Kind() != driver.KindCUDA {
		return Hold(t, s)
	}
	flag := Keep(t, Must(devmem.AllocPinned[uint32](dev, 1, devmem.Mapped)))
	host := Must(flag.Host(t.Context()))
	require.NoError(t, Kernel(dev, "endless").Launch(s, One, flag.Mapped()))
	end := sync.OnceFunc(func() { atomic.StoreUint32(&host[0], 1) })
	giveUp := time.AfterFunc(10*time.Second, end)
	release = sync.OnceFunc(func() {
		if end(); !giveUp.Stop() {
			t.Error("a call blocked until the stream that was stalled gave up")
		}
	})
	t.Cleanup(release)
	return release
}

// Preload loads the kernels of kernels.cu.
func Preload(t testing.TB, dev *driver.Device) { require.NoError(t, dev.Preload(t.Context(), module)) }

// UseOnManyStreams uses x on so many streams that its allocation prunes the list of the streams that have used it.
func UseOnManyStreams(t testing.TB, x devmem.Slice[uint32]) {
	for range 40 {
		require.NoError(t, Stream(t, x.Device()).Do(func(uintptr) error { return nil }, x))
	}
}
