package native

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

const versionOnly = "int ncclGetVersion(int *v) { *v = VERSION; return 0; }"

func TestVersionCodes(t *testing.T) {
	for code, want := range map[Version]string{2708: "2.7.8", 20909: "2.9.9", 22809: "2.28.9", 30001: "3.0.1"} {
		assert.Equal(t, want, code.String())
	}
}

func TestMissingLibrary(t *testing.T) {
	if !dltest.InChild(t, func() []string { return []string{"PURECUDA_NCCL_LIBRARY="} }) {
		return
	}
	library.Candidates = func() ([]string, string) { return []string{"libabsent.so.2"}, "" }
	_, err := Transport{}.NewID(nil)
	require.ErrorIs(t, err, link.ErrNotFound)
	_, err = Transport{}.Join(t.Context(), nil, link.ID{}, 0, 1)
	require.ErrorIs(t, err, link.ErrNotFound)
	if dl.Supported {
		assert.ErrorContains(t, err, "tried libabsent.so.2; set $PURECUDA_NCCL_LIBRARY")
		assert.ErrorContains(t, err, "conda-forge's nccl")
	}
}

func TestOldLibraryIsRefused(t *testing.T) {
	if !dltest.InChild(t, func() []string {
		return []string{"PURECUDA_NCCL_LIBRARY=" + dltest.Build(t, "libnccl.so", versionOnly, "-DVERSION=21403")}
	}) {
		return
	}
	_, err := Load()
	require.ErrorIs(t, err, errs.Unsupported)
	assert.ErrorContains(t, err, "libnccl.so is NCCL 2.14.3, but 2.18.0 or later is needed")
}

func TestCandidatesIncludePythonEnvironments(t *testing.T) {
	if names, _ := candidates(); names[0] != "libnccl.so.2" {
		t.Skip("needs a system with shared objects")
	}
	conda, venv := t.TempDir(), t.TempDir()
	wheel := filepath.Join(venv, "lib/python3.12/site-packages/nvidia/nccl/lib/libnccl.so.2")
	require.NoError(t, os.MkdirAll(filepath.Dir(wheel), 0o755))
	require.NoError(t, os.WriteFile(wheel, nil, 0o644))
	t.Setenv("CONDA_PREFIX", conda)
	t.Setenv("VIRTUAL_ENV", venv)
	names, _ := candidates()
	assert.Equal(t, []string{"libnccl.so.2", conda + "/lib/libnccl.so.2", venv + "/lib/libnccl.so.2", wheel}, names)
}
