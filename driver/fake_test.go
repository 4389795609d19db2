package driver_test

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

//go:embed testdata/libcuda.c
var fakeSource string

// withFake reports whether this is the child process that has the fake driver, built with those flags.
func withFake(t *testing.T, flags ...string) bool {
	return dltest.InChild(t, func() []string {
		return []string{"PURECUDA_LIBRARY=" + dltest.Build(t, "libcuda.so.1", fakeSource, flags...), "PURECUDA_DEVICE="}
	})
}

func TestFakeDriverListsItsGPUs(t *testing.T) {
	if !withFake(t) {
		return
	}
	all := Must(driver.Devices())
	require.Len(t, all, 2)
	assert.Same(t, all[0], Must(driver.Default()))
	assert.Same(t, all[1], Must(driver.Open("cuda:1")))
	p := all[1].Properties()
	assert.Equal(t, []any{driver.KindCUDA, "cuda:1", "Fake GPU 1", "GPU-00010203-0405-0607-0809-0a0b0c0d0e0f", 7, 5, 12020, 8 << 30, false},
		[]any{all[1].Kind(), all[1].String(), p.Name, p.UUID, p.Major, p.Minor, p.DriverVersion, p.TotalMemory, p.Clusters})
	Refused(t, Err(driver.Open("cuda:2")), driver.ErrNoDevice, "no GPU 2", "there are 2")
}

func TestFakeDriverRunsAProgram(t *testing.T) {
	for _, flags := range [][]string{{}, {"-DPOOLS=0", "-DPEERS=0"}} {
		t.Run(fmt.Sprint(flags), func(t *testing.T) {
			if !withFake(t, flags...) {
				return
			}
			first, second := Must(driver.Open("cuda:0")), Must(driver.Open("cuda:1"))
			s := Must(second.NewStream(driver.Priority(3)))
			start := Must(s.RecordTimed())
			x, y := Upload(t, s, []float32{1, 2, 3}), Upload(t, s, []float32{10, 20, 30})
			require.NoError(t, Kernel(second, "saxpy").Launch(s, driver.Linear(3), 3, float32(2), x, y))
			called := false
			require.NoError(t, s.HostFunc(func() { called = true }))
			assert.Equal(t, 1500*time.Microsecond, Must(Must(s.RecordTimed()).Since(start)))
			assert.True(t, called)

			z := Alloc[float32](t, first.Stream(), 3)
			require.NoError(t, devmem.Copy[float32](s, z, y))
			assert.Equal(t, []float32{12, 24, 36}, Must(z.Download(first.Stream())))

			for _, stride := range []int{5, 5000} { // below and above the largest pitch
				m := Must(views.NewMatrixStride(Alloc[uint32](t, s, 2*stride+2), 2, 3, stride))
				require.NoError(t, m.CopyFrom(s, Ramp(1, 6)))
				assert.Equal(t, uint32(6), Must(m.At(s, 1, 2)))
			}
			require.NoError(t, z.Free())
			require.NoError(t, devmem.Trim(first))
			assert.Zero(t, Must(devmem.Usage(first)).InUse)
		})
	}
}

func TestFakeDriverTakesSizesAbove4GiB(t *testing.T) {
	if !withFake(t, "-DPOOLS=0") {
		return
	}
	const n = 5 << 30
	s := Must(driver.Default()).Stream()
	end := Keep(t, Must(devmem.AllocUninit[byte](s, n))).Range(n-3, n)
	require.NoError(t, end.CopyFrom(s, []byte{1, 2, 3}))
	assert.Equal(t, []byte{1, 2, 3}, Must(end.Download(s)))
}

func TestFakeDriverSeesTheRightContextOnEveryThread(t *testing.T) {
	if !withFake(t) {
		return
	}
	var wg sync.WaitGroup
	for g := range 16 {
		wg.Go(func() {
			s := Must(driver.Devices())[g%2].Stream()
			y := Upload(t, s, []float32{1})
			for range 10 {
				var thread sync.WaitGroup
				thread.Go(func() {
					runtime.LockOSThread() // and never unlocked, so the next call is on another
					assert.NoError(t, Kernel(s.Device(), "saxpy").Launch(s, One, 1, float32(1), y, y))
				})
				thread.Wait()
			}
			assert.Equal(t, []float32{1024}, Must(y.Download(s)))
		})
	}
	wg.Wait()
}

func TestFakeDriverGetsBackAForeignContext(t *testing.T) {
	if withFake(t) {
		dev := Must(driver.Default())
		checkContextIsRestored(t, dev, 0xC0FFEE)
		checkContextIsRestored(t, dev, 0)
	}
}

func checkContextIsRestored(t *testing.T, dev *driver.Device, foreign cu.Context) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	require.Equal(t, cu.Success, cu.CtxSetCurrent(foreign))
	defer cu.CtxSetCurrent(0)
	current := func() (ctx cu.Context) {
		require.Equal(t, cu.Success, cu.CtxGetCurrent(&ctx))
		return ctx
	}

	s := Stream(t, dev)
	y := Upload(t, s, []float32{3})
	require.NoError(t, Kernel(dev, "saxpy").Launch(s, One, 1, float32(2), y, y))
	require.NoError(t, s.Do(func(uintptr) error {
		assert.Equal(t, cu.Context(dev.Handle()), current())
		return nil
	}))
	assert.Equal(t, []float32{9}, Must(y.Download(s)))
	require.NoError(t, y.Free())
	require.NoError(t, s.Sync())
	assert.Equal(t, foreign, current())
}

func TestFakeDriverLacksOnlyWhatItLacks(t *testing.T) {
	if !withFake(t) {
		return
	}
	dev := Must(driver.Default())
	fatbin := append([]byte("\x50\xed\x55\xba\x01\x00\x10\x00"), make([]byte, 8)...)
	m := Keep(t, Must(dev.LoadModule(fatbin)))
	Refused(t, Err(m.Kernel("saxpy")), driver.ErrUnsupported, "cuFuncGetParamInfo", "CUDA 12.4 or later", "this one is for 12.2")
	require.NoError(t, Kernel(dev, "nothing").Launch(dev.Stream(), One))
}

func TestFakeDriverExplainsPTXThatDoesNotLoad(t *testing.T) {
	if !withFake(t) {
		return
	}
	dev := Must(driver.Default())
	Refused(t, Err(dev.LoadModule([]byte(".version 8.7\n.target sm_60\n.address_size 64\n"))), driver.ErrUnsupported,
		"CUDA_ERROR_UNSUPPORTED_PTX_VERSION (222)", "PTX ISA 8.7", "(CUDA 12.2) takes up to 8.2", "update the driver")

	err := Err(dev.LoadModule([]byte("bogus")))
	var failure *driver.Error
	require.ErrorAs(t, err, &failure)
	assert.Equal(t, driver.Error{
		Call: "cuModuleLoadDataEx", Code: 218, Name: "CUDA_ERROR_INVALID_PTX", Detail: "the fake's words", Log: "line 5; error: bogus\nfatal: gave up",
	}, *failure)
	assert.NotContains(t, err.Error(), "\n")
	assert.Contains(t, fmt.Sprintf("%+v", err), failure.Log)
}

func TestFakeDriverFaultIsSticky(t *testing.T) {
	if withFake(t) {
		checkFaultIsSticky(t, Must(driver.Default()))
	}
}

func TestFakeDriverLaunchesWithoutAllocating(t *testing.T) {
	if withFake(t) {
		checkLaunchAllocatesNothing(t, Must(driver.Default()))
	}
}

func TestDriverThatDoesNotStart(t *testing.T) {
	for name, tt := range map[string]struct {
		code int
		kind error // nil for a broken driver
		text string
	}{
		"stub":     {34, driver.ErrNoDriver, "libcuda.so.1 is the toolkit's stub"},
		"no GPU":   {100, driver.ErrNoDevice, "finds no GPU"},
		"mismatch": {803, nil, "libcuda.so.1 does not match the kernel module"},
		"unknown":  {999, nil, "CUDA_ERROR_UNKNOWN (999)"},
	} {
		t.Run(name, func(t *testing.T) {
			if !withFake(t, fmt.Sprint("-DINIT=", tt.code)) {
				return
			}
			if tt.kind == nil {
				checkBroken(t, tt.text)
				return
			}
			Refused(t, Err(driver.Open("cuda")), tt.kind, tt.text)
			assert.Same(t, driver.CPU(), Must(driver.Default()))
			assert.Empty(t, Must(driver.Devices()))
		})
	}
}

func TestLibraryThatDoesNotLoad(t *testing.T) {
	if dltest.InChild(t, func() []string {
		path := dltest.Build(t, "libcuda.so.1", "int unrelated;")
		require.NoError(t, os.WriteFile(path, []byte("cut short"), 0o600))
		return []string{"PURECUDA_LIBRARY=" + path}
	}) {
		checkBroken(t, filepath.Dir(os.Getenv("PURECUDA_LIBRARY")))
		checkBroken(t, "too short")
	}
}

func checkBroken(t *testing.T, text string) {
	for _, err := range []error{Err(driver.Open("auto")), Err(driver.Open("cuda")), Err(driver.Devices())} {
		assert.ErrorContains(t, err, text)
		assert.NotErrorIs(t, err, driver.ErrNoDriver)
		assert.NotErrorIs(t, err, driver.ErrNoDevice)
	}
	assert.Same(t, driver.CPU(), Must(driver.Open("cpu")))
}
