package cu

import (
	"errors"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/sys/dl"
)

// useGPU makes the first GPU's context current for the test, and returns the driver's version.
func useGPU(t *testing.T) int {
	err := Load()
	if errors.Is(err, ErrNotFound) {
		t.Skipf("needs a GPU: %v", err)
	}
	require.NoError(t, err)
	if r := Init(0); r == ErrorNoDevice || r == ErrorStubLibrary {
		t.Skipf("needs a GPU: %v", r)
	}

	runtime.LockOSThread() // the thread ends with the test
	var (
		version int32
		ctx     Context
	)
	require.Equal(t, Success, DriverGetVersion(&version))
	require.Equal(t, Success, DevicePrimaryCtxRetain(&ctx, 0))
	require.Equal(t, Success, CtxSetCurrent(ctx))
	return int(version)
}

func TestGPUDriverHasEverySymbolOfItsVersion(t *testing.T) {
	version := useGPU(t)
	found := 0
	for _, s := range symbols {
		if s.since <= version && assert.True(t, Has(s.name), s.name) {
			found++
		}
	}
	t.Logf("%s, CUDA %d, has %d of %d symbols", Path(), version, found, len(symbols))
}

func TestGPUDriverAgreesOnErrorNames(t *testing.T) {
	useGPU(t)
	for r := range ErrorUnknown + 1 {
		var name *byte
		if GetErrorName(r, &name) == Success && r.name() != "" {
			assert.Equal(t, dl.GoString(name), r.String())
		}
	}
}

func TestGPUTakesLocationByValue(t *testing.T) {
	if useGPU(t) < Since("cuMemAdvise_v2") {
		t.Skip("needs a newer driver")
	}
	var p DevicePtr
	require.Equal(t, Success, MemAllocManaged(&p, 4096, MemAttachGlobal))
	defer MemFreeV2(p)
	advise := func(id int32) Result {
		return MemAdviseV2(p, 4096, MemAdviseSetPreferredLocation, MemLocation{Type: MemLocationTypeDevice, Id: id})
	}
	var concurrent int32
	require.Equal(t, Success, DeviceGetAttribute(&concurrent, DeviceAttributeConcurrentManagedAccess, 0))
	if concurrent == 0 {
		t.Skip("needs a GPU with concurrent managed access")
	}
	assert.Equal(t, Success, advise(0))
	assert.NotEqual(t, Success, advise(1000))
}

func TestGPURunsHostFunctionOnItsOwnThread(t *testing.T) {
	useGPU(t)
	var got atomic.Uintptr
	require.Equal(t, Success, LaunchHostFunc(StreamLegacy, NewHostFn(got.Store), 77))
	require.Equal(t, Success, StreamSynchronize(StreamLegacy))
	assert.Equal(t, uintptr(77), got.Load())
}
