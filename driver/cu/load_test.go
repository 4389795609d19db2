package cu

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/dltest"
)

const stubSource = "int cuInit(unsigned flags) { return 34; }"

func TestStubFirstOnThePathLosesToTheDriver(t *testing.T) {
	if !dltest.InChild(t, func() []string {
		stub := dltest.Build(t, "libcuda.so", stubSource, "-Wl,-soname,libcuda.so.1")
		driver := dltest.Build(t, "libcuda.so.1", abiSource)
		return []string{"PURECUDA_LIBRARY=", "LD_LIBRARY_PATH=" + filepath.Dir(stub) + ":" + filepath.Dir(driver), "WANT=" + driver}
	}) {
		return
	}
	require.NoError(t, Load())
	assert.Equal(t, os.Getenv("WANT"), Path())
	assert.Equal(t, Success, Init(0))
}

func TestWrongOverrideIsNotNotFound(t *testing.T) {
	for name, path := range map[string]func(*testing.T) string{
		"absent":        func(t *testing.T) string { return dltest.Build(t, "libcuda.so.1", stubSource) + ".typo" },
		"other library": func(t *testing.T) string { return dltest.Build(t, "libother.so", "int other;") },
	} {
		t.Run(name, func(t *testing.T) {
			if !dltest.InChild(t, func() []string { return []string{"PURECUDA_LIBRARY=" + path(t)} }) {
				return
			}
			err := Load()
			require.ErrorContains(t, err, "$PURECUDA_LIBRARY is "+os.Getenv("PURECUDA_LIBRARY"))
			assert.NotErrorIs(t, err, ErrNotFound)
			assert.Equal(t, ErrorNotLoaded, Init(0))
		})
	}
}

func TestToolkitStub(t *testing.T) {
	if !dltest.InChild(t, func() []string {
		cache, _ := os.UserCacheDir()
		for _, root := range []string{filepath.Join(cache, "purecuda", "cuda-13.0"), "/usr/local/cuda-13.0"} {
			if stubs, _ := filepath.Glob(root + "/targets/*/lib/stubs/libcuda.so"); len(stubs) > 0 && dl.Supported {
				return []string{"PURECUDA_LIBRARY=" + stubs[0]}
			}
		}
		t.Skip("needs the stub library of CUDA 13.0: run tools/toolkit.sh 13.0")
		return nil
	}) {
		return
	}
	require.NoError(t, Load())
	assert.Equal(t, ErrorStubLibrary, Init(0))
	for _, s := range symbols {
		assert.True(t, Has(s.name), s.name)
	}
}
