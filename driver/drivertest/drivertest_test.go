package drivertest_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// A recordingTB is a test whose failures are only noted.
type recordingTB struct {
	testing.TB
	failures []string
	cleanups []func()
}

func (s *recordingTB) Cleanup(f func()) { s.cleanups = append(s.cleanups, f) }
func (s *recordingTB) Errorf(format string, args ...any) {
	s.failures = append(s.failures, fmt.Sprintf(format, args...))
}
func (s *recordingTB) Failed() bool { return len(s.failures) > 0 }

// failuresOf returns what a test that uses a new emulated GPU fails with.
func failuresOf(t *testing.T, test func(testing.TB, *driver.Device), opts ...drivertest.Option) string {
	s := &recordingTB{TB: t}
	test(s, drivertest.NewGPU(s, opts...))
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	return strings.Join(s.failures, "\n")
}

func TestALeakFailsTheTestAndSaysWhere(t *testing.T) {
	var line int
	leak := func(_ testing.TB, dev *driver.Device) {
		_, _, line, _ = runtime.Caller(0)
		Must(devmem.Alloc[uint32](dev.Stream(), 25))
		Must(Must(dev.NewStream()).Record())
		Must(dev.LoadModule([]byte(PTX)))
		Must(dev.Capture(func(*driver.Stream) error { return nil }))
		Must(devmem.AllocPinned[byte](dev, 7))
		runtime.GC()
		require.NoError(t, devmem.Trim(dev)) // to be collected is still to leak
	}
	got := failuresOf(t, leak)
	assert.Regexp(t, fmt.Sprintf(`100 bytes of device memory, made by devmem.Alloc at \S+drivertest_test.go:%d\n`, line+1), got)
	for _, what := range []string{"a stream", "an event", "a module", "a graph", "7 bytes of pinned memory"} {
		assert.Contains(t, got, what+", made by ")
	}
	assert.Empty(t, failuresOf(t, leak, drivertest.AllowLeaks()))
}

func TestAFaultThatNobodyWaitedForFailsTheTest(t *testing.T) {
	got := failuresOf(t, func(t testing.TB, dev *driver.Device) {
		require.NoError(t, Kernel(dev, "poke").Launch(dev.Stream(), One, Alloc[uint32](t, dev.Stream(), 1), 4, 1))
	})
	assert.Contains(t, got, "a fault that no call returned")
	assert.Contains(t, got, "poke")
}

func TestKernelBugsAreReportedWithTheirPlace(t *testing.T) {
	for name, tt := range map[string]struct {
		launch func(s *driver.Stream, x *devmem.Buffer[uint32]) error
		texts  []string
	}{
		"past the end": {func(s *driver.Stream, x *devmem.Buffer[uint32]) error {
			return Kernel(s.Device(), "add").Launch(s, driver.Linear(600), x, x, 301, 1)
		}, []string{"ILLEGAL_ADDRESS (700)", "add", "(44,0,0)", "(1,0,0)", "0 bytes past the end of the 1200 bytes", "Alloc at"}},
		"before the start": {func(s *driver.Stream, x *devmem.Buffer[uint32]) error {
			return Kernel(s.Device(), "poke").Launch(s, One, x, -8, 1)
		}, []string{"8 bytes before the 1200 bytes"}},
		"misaligned": {func(s *driver.Stream, x *devmem.Buffer[uint32]) error {
			return Kernel(s.Device(), "poke").Launch(s, One, x, 2, 1)
		}, []string{"MISALIGNED_ADDRESS (716)"}},
		"after free": {func(s *driver.Stream, x *devmem.Buffer[uint32]) error {
			require.NoError(t, x.Free())
			return Kernel(s.Device(), "poke").Launch(s, One, x.Ptr(), 12, 1)
		}, []string{"byte 12 of the 1200 bytes", "which were freed"}},
		"shared-memory race": {func(s *driver.Stream, x *devmem.Buffer[uint32]) error {
			return Kernel(s.Device(), "racy").Launch(s, driver.LaunchConfig{Grid: One.Grid, Block: driver.Dim3{X: 64}}, x)
		}, []string{"race"}},
		"endless": {func(s *driver.Stream, x *devmem.Buffer[uint32]) error {
			return Kernel(s.Device(), "endless").Launch(s, One, x)
		}, []string{"LAUNCH_TIMEOUT (702)", "1000"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := drivertest.NewGPU(t, drivertest.StepLimit(1000)).Stream()
			require.NoError(t, tt.launch(s, Alloc[uint32](t, s, 300)))
			Refused(t, s.Sync(), driver.ErrFault, append(tt.texts, "kernels.cu:", "line ", "the launch came from driver.Kernel.Launch at")...)
		})
	}
}

func TestAKernelCannotReachAnotherDevice(t *testing.T) {
	devs := drivertest.NewGPUs(t, 2)
	s, far := devs[0].Stream(), Alloc[uint32](t, devs[1].Stream(), 1)
	require.NoError(t, Kernel(devs[0], "poke").Launch(s, One, far.Ptr(), 0, 1))
	Refused(t, s.Sync(), driver.ErrFault, "belong to emu:1")
	require.NoError(t, devs[1].Stream().Sync())
}

func TestUninitialisedMemoryIsPoisoned(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	assert.Equal(t, []uint16{0xDBDB, 0xDBDB}, Must(Keep(t, Must(devmem.AllocUninit[uint16](s, 2))).Download(s)))
}

func TestWorkWaitsUntilItIsWaitedFor(t *testing.T) {
	var printed strings.Builder
	dev := drivertest.NewGPU(t, drivertest.Output(&printed))
	s, other := Stream(t, dev), Stream(t, dev)
	pinned := Keep(t, Must(devmem.AllocPinned[uint32](dev, 3)))
	host := Must(pinned.Host(t.Context()))
	require.NoError(t, Kernel(dev, "greet").Launch(s, One, 42))
	require.NoError(t, devmem.Copy[uint32](s, pinned, Upload(t, s, Ramp(1, 3))))
	require.NoError(t, other.Sync())
	assert.Equal(t, []uint32{0, 0, 0}, host)
	assert.Empty(t, drivertest.Launched(dev))

	require.NoError(t, s.Sync())
	assert.Equal(t, Ramp(1, 3), host)
	assert.Equal(t, []string{"greet"}, drivertest.Launched(dev))
	assert.Equal(t, "thread 0 got 42\n", printed.String())
}

func TestALongQueueRunsByItself(t *testing.T) {
	dev := drivertest.NewGPU(t)
	s, count := dev.Stream(), Kernel(dev, "count")
	n := Keep(t, Must(devmem.NewVar[uint32](s, 0)))
	for range 10_000 {
		require.NoError(t, count.Launch(s, One, n))
	}
	assert.NotEmpty(t, drivertest.Launched(dev))
	assert.Equal(t, uint32(10_000), Must(n.Get(s)))
}

func TestTheNthCallFails(t *testing.T) {
	dev := drivertest.NewGPU(t, drivertest.FailCall(2))
	Stream(t, dev)
	var failure *driver.Error
	require.ErrorAs(t, Err(dev.NewStream()), &failure)
	assert.Equal(t, "CUDA_ERROR_UNKNOWN", failure.Name)
	Stream(t, dev)

	assert.True(t, drivertest.WithFailure(dev, 1, func() { assert.Error(t, dev.Stream().Sync()) }))
	assert.False(t, drivertest.WithFailure(dev, 2, func() { assert.NoError(t, dev.Stream().Sync()) }))
	assert.NoError(t, dev.Stream().Sync())
}
