package driver_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/sys/dl"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// fake calls one of the stand-in's functions for tests.
func fake(name string, args ...uintptr) int {
	library := &dl.Library{Name: "the stand-in", Candidates: func() ([]string, string) { return []string{cu.Path()}, "" }}
	Must(0, library.Load())
	args = append(args, 0, 0)
	return int(int32(Must((&dl.Proc{Lib: library, Name: "fake_" + name}).Call3(args[0], args[1], 0))))
}

func TestFakeDriverSparesAnotherLibrarysCapture(t *testing.T) {
	if !withFake(t) {
		return
	}
	dev := Must(driver.Default())
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	fake("begin_global_capture")
	a, b := Stream(t, dev), Stream(t, dev)
	x, pinned := Must(devmem.Upload(a, Ramp(0, 100_000))), Must(devmem.AllocPinned[uint32](dev, 100_000))
	require.NoError(t, errors.Join(devmem.Copy[uint32](b, pinned, x), a.Sync(), b.SyncContext(t.Context())))
	assert.Equal(t, Ramp(0, 100_000), Must(x.Download(b)))
	require.NoError(t, dev.Run(t.Context(), func(s *driver.Stream) error { return devmem.Make[byte](s, 9).Err() }))
	require.NoError(t, errors.Join(x.Free(), pinned.Free()))
	assert.Eventually(t, func() bool { return fake("host_blocks") == 2 }, time.Minute, time.Millisecond, "only staging buffers are left")
	require.NoError(t, devmem.Trim(dev))
	assert.Zero(t, fake("end_global_capture"))
	assert.Zero(t, fake("thread_mode"), "the thread has its own mode back")
}

func TestFakeDriverHasTheContextForABatch(t *testing.T) {
	if !withFake(t) {
		return
	}
	dev := Must(driver.Default())
	s, b := Stream(t, dev), new(dl.Batch)
	library := &dl.Library{Candidates: func() ([]string, string) { return []string{cu.Path()}, "" }}
	require.NoError(t, library.Load())
	sync := &dl.Proc{Lib: library, Name: "cuStreamSynchronize"} // which needs the context and the relaxed mode

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	fake("begin_global_capture")
	require.NoError(t, (*core.Device)(dev).Backend().EnterBatch(b, func() { b.Add(sync, s.Handle(), 0, 0, 0, 0, 0, 0, 0) }))
	failed, status, _ := b.Failure()
	assert.Nil(t, failed, "status %d", status)
	current := new(cu.Context)
	cu.CtxGetCurrent(current)
	assert.Equal(t, []int{0, 0, 0}, []int{fake("end_global_capture"), fake("thread_mode"), int(*current)}, "the thread is as it was")
}

func TestFakeDriverIsNotStalledByFrees(t *testing.T) {
	if !withFake(t, "-DPOOLS=0") {
		return
	}
	dev := Must(driver.Default())
	slow, s, slice := Stream(t, dev), Stream(t, dev), make([]byte, 1<<16)
	fake("set_busy", slow.Handle(), 1)
	for i := range 100 {
		pinned := Must(devmem.AllocPinned[byte](dev, 5000-i))
		host := Must(pinned.Host(t.Context()))
		require.Equal(t, make([]byte, 5000-i), host, "reused memory is zeroed, and has the size that was asked for")
		host[0] = 1
		require.NoError(t, errors.Join(pinned.Free(), Must(devmem.Pin(dev, slice)).Free(), Must(devmem.Alloc[byte](s, 1000)).Free()))
	}
	require.NoError(t, errors.Join(Must(devmem.AllocManaged[byte](s, 50)).Free(), Must(devmem.AllocShared[byte](s, 7)).Free()))
	assert.Never(t, func() bool { return fake("stalls") > 0 }, 300*time.Millisecond, 10*time.Millisecond)
	assert.Equal(t, []int{1, 1, 1057}, []int{fake("host_blocks"), fake("registered"), Must(devmem.Usage(dev)).Reserved})

	fake("set_busy", slow.Handle(), 0)
	assert.Eventually(t, func() bool {
		return fake("host_blocks")+fake("registered")+Must(devmem.Usage(dev)).Reserved == 0
	}, time.Minute, time.Millisecond, "an idle device gives it all back")
	assert.Zero(t, fake("stalls"))
}

func TestFakeDriverGivesCachedMemoryBackWhenItMust(t *testing.T) {
	if !withFake(t, "-DPOOLS=0") {
		return
	}
	dev := Must(driver.Default())
	slow, slice := Stream(t, dev), make([]byte, 1<<16)
	fake("set_busy", slow.Handle(), 1)
	require.NoError(t, Must(devmem.Pin(dev, slice)).Free())
	part := Must(devmem.Pin(dev, slice[5:100]))
	assert.Equal(t, 1, fake("registered"), "a pin that overlaps a cached one replaces it")
	require.NoError(t, errors.Join(part.Free(), Must(devmem.AllocPinned[byte](dev, 9)).Free(), devmem.Trim(dev)))
	assert.Zero(t, fake("host_blocks")+fake("registered"))

	require.NoError(t, devmem.SetLimit(dev, 1<<20))
	for range 5 {
		require.NoError(t, Must(devmem.AllocShared[byte](dev.Stream(), 1<<19)).Free())
	}
	assert.Eventually(t, func() bool { return Must(devmem.Usage(dev)).Reserved <= 1<<20 }, time.Minute, time.Millisecond)
}

func TestFakeDriverDoesNotOrderStreamsForItsPool(t *testing.T) {
	if withFake(t) {
		Must(driver.Default())
		assert.Zero(t, fake("internal_dependencies"))
	}
}

func TestFakeDriverSurvivesAHostFunctionThatDoesNotReturn(t *testing.T) {
	if withFake(t) {
		checkHostFunctionsThatDoNotReturn(t, Must(driver.Default()))
	}
}

func TestFakeDriverCompilesLazyModulesThroughTheLinker(t *testing.T) {
	if !withFake(t) {
		return
	}
	dev := Must(driver.Default())
	good := []*driver.LazyModule{driver.NewLazyModule(PTX), driver.NewLazyModule(PTX)}
	require.NoError(t, errors.Join(dev.Preload(t.Context(), good...), dev.Preload(t.Context(), good...), Err(good[0].On(dev))))
	assert.Equal(t, 2, fake("links"))
	Refused(t, dev.Preload(t.Context(), good[0], driver.NewLazyModule("bogus")), driver.ErrArgument, "Device.Preload: module 2", "line 5; error: bogus")
}

func TestFakeDriverHasMoreStickyFaults(t *testing.T) {
	for _, code := range []uintptr{810, 911} { // an MPS client that was ended, and an error in an external device
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			if withFake(t) {
				s := Must(driver.Default()).Stream()
				fake("set_fault", code)
				Refused(t, s.Sync(), driver.ErrFault, "sticky")
			}
		})
	}
}

func TestFakeDriverNamesAMIGInstance(t *testing.T) {
	if withFake(t, "-DMIG=1") {
		assert.Equal(t, "MIG-10111213-1415-1617-1819-1a1b1c1d1e1f", Must(driver.Default()).Properties().UUID)
	}
}

func TestFakeDriverHasAGPUThatIsTooOld(t *testing.T) {
	if withFake(t, "-DMAJOR=5") {
		Refused(t, Err(driver.Open("cuda")), driver.ErrUnsupported, "Fake GPU 0 has compute capability 5.5", "6.0 or later")
		Refused(t, Must(driver.Devices())[1].Run(context.Background(), func(*driver.Stream) error { return nil }), driver.ErrUnsupported)
	}
}

// A real GPU can hang on this, so only the stand-in is asked.
func TestFakeDriverHasMoreManagedMemoryThanTheCard(t *testing.T) {
	const n = 8<<30 + 1
	for flag, want := range map[string]error{"-DPAGING=1": nil, "-DPAGING=0": driver.ErrOutOfMemory} {
		t.Run(flag, func(t *testing.T) {
			if withFake(t, flag) {
				s := Must(driver.Default()).Stream()
				assert.ErrorIs(t, Err(devmem.AllocManaged[byte](s, n)), want)
				Refused(t, Err(devmem.AllocManaged[byte](s, 1<<50)), driver.ErrOutOfMemory, "8.0 GiB")
				Refused(t, Err(devmem.Alloc[byte](s, n)), driver.ErrOutOfMemory, "8.0 GiB")
			}
		})
	}
}
