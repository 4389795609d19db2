package nvrtc

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/dltest"
)

// fakeSource is an NVRTC that, like the real one, needs its builtins under their bare name.
const fakeSource = `
#include <dlfcn.h>
int nvrtcVersion(int *major, int *minor) { *major = MAJOR; *minor = 1; return 0; }
int nvrtcGetNumSupportedArchs(int *n) { *n = 1; return !dlopen("libnvrtc-builtins.so.12.1", RTLD_NOW); }
int nvrtcGetSupportedArchs(int *archs) { *archs = 80; return 0; }`

func TestFindsLibraryAndBuiltinsUnderCUDAHome(t *testing.T) {
	if !dltest.InChild(t, func() []string {
		home := t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(home, "lib64"), 0o755))
		for _, path := range []string{
			dltest.Build(t, "libnvrtc.so.12", fakeSource, "-DMAJOR=12", "-ldl"),
			dltest.Build(t, "libnvrtc-builtins.so.12.1", "int builtins;", "-Wl,-soname,libnvrtc-builtins.so.12.1"),
		} {
			require.NoError(t, os.Rename(path, filepath.Join(home, "lib64", filepath.Base(path))))
		}
		return []string{"PURECUDA_NVRTC_LIBRARY=", "CUDA_HOME=" + home}
	}) {
		return
	}
	major, minor, err := Version()
	require.NoError(t, err)
	assert.Equal(t, [2]int{12, 1}, [2]int{major, minor})
	assert.Equal(t, filepath.Join(os.Getenv("CUDA_HOME"), "lib64", "libnvrtc.so.12"), library.Path())
}

func TestOldLibraryIsRefused(t *testing.T) {
	if !dltest.InChild(t, func() []string {
		return []string{"PURECUDA_NVRTC_LIBRARY=" + dltest.Build(t, "libnvrtc.so", fakeSource, "-DMAJOR=10", "-ldl")}
	}) {
		return
	}
	_, err := Compile("")
	require.ErrorContains(t, err, "is NVRTC 10.1, but 11.2 or later is needed")
	assert.NotErrorIs(t, err, ErrNotFound)
}

func TestMissingLibrary(t *testing.T) {
	if !dltest.InChild(t, func() []string { return []string{"PURECUDA_NVRTC_LIBRARY="} }) {
		return
	}
	library.Candidates = func() ([]string, string) { return []string{"libabsent.so.1"}, "" }
	_, err := Compile("")
	require.ErrorIs(t, err, ErrNotFound)
	if dl.Supported {
		assert.ErrorContains(t, err, "cuda-nvrtc")
		assert.ErrorContains(t, err, "$PURECUDA_NVRTC_LIBRARY")
	}
}
