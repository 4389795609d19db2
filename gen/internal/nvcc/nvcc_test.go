package nvcc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/gen/internal/nvcctest"
)

func TestFind(t *testing.T) {
	var fakes [5]string
	for i := range fakes {
		fakes[i] = nvcctest.Fake(t)
	}
	t.Setenv("NVCC", fakes[1])
	t.Setenv("PATH", filepath.Dir(fakes[2]))
	t.Setenv("CUDA_HOME", filepath.Dir(filepath.Dir(fakes[3])))
	t.Setenv("CUDA_PATH", filepath.Dir(filepath.Dir(fakes[4])))

	found, err := Find(fakes[0])
	require.NoError(t, err)
	assert.EqualValues(t, fakes[0], found)

	_, err = Find(fakes[0] + "-misspelt")
	assert.ErrorContains(t, err, "nvcc-misspelt", "a named compiler that is missing is not replaced by another")

	for i, variable := range []string{"NVCC", "PATH", "CUDA_HOME", "CUDA_PATH"} {
		found, err := Find("")
		require.NoError(t, err)
		assert.EqualValues(t, fakes[i+1], found, variable)
		t.Setenv(variable, "")
	}
	_, err = Find("")
	assert.ErrorContains(t, err, "conda-forge cuda-version=12.1 cuda-nvcc-impl")
}

func TestDefaultArch(t *testing.T) {
	fake := nvcctest.Fake(t)
	arch, err := Compiler(fake).DefaultArch(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "60", arch)

	for script, want := range map[string]string{"echo compute_35": "is it nvcc?", "echo no toolkit; exit 1": "no toolkit"} {
		require.NoError(t, os.WriteFile(fake, []byte("#!/bin/sh\n"+script), 0o755))
		_, err = Compiler(fake).DefaultArch(t.Context())
		assert.ErrorContains(t, err, want)
	}
}

func TestPTXHasNoAbsolutePaths(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	nvcctest.WriteFiles(t, root, map[string]string{
		"go.mod": "module m",
		"a b/k.cu-ptx": strings.NewReplacer("ROOT", root).Replace("\t.file\t1 \"ROOT/a b/k.cu\", 1700000000, 42\r\n" +
			"\t.file\t2 \"ROOT/include/caf\\303\\251.cuh\"\n\t.file\t3 \"/opt/cuda/include/cuda_fp16.hpp\"\n\t.file\t4 \"./near.cuh\"\n"),
	})
	build, err := Compiler(nvcctest.Fake(t)).NewBuild(filepath.Join(root, "a b", "k.cu"), Options{Arch: "60"})
	require.NoError(t, err)
	text, _, err := build.PTX(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "\t.file\t1 \"k.cu\"\n\t.file\t2 \"../include/café.cuh\"\n\t.file\t3 \".../include/cuda_fp16.hpp\"\n\t.file\t4 \"near.cuh\"\n", string(text))
	build.Close()
	assert.NoDirExists(t, build.scratch)
}

func TestPlainPath(t *testing.T) {
	for path, want := range map[string]string{
		`/a/k.cu`:           "/a/k.cu",
		`/jos\303\251/k.cu`: "/josé/k.cu",
		`/a/k\303/251.cu`:   "/a/ké.cu",
		`C:\work\k.cu`:      `C:\work\k.cu`,
	} {
		assert.Equal(t, want, PlainPath(path))
	}
}

var unstable = [][2]string{
	{"_ZN29_GLOBAL__N__07806057_4_d_cu_k4anonEi", "_ZN12_GLOBAL__N_14anonEi"},
	{"_ZN3ns229_GLOBAL__N__07806057_4_d_cu_k4anonEi", "_ZN3ns212_GLOBAL__N_14anonEi"},
	{
		"[_ZN39_INTERNAL_d610d6b5_4_e_cu_a427664d_947841_GLOBAL__N__d610d6b5_4_e_cu_a427664d_94781vE];",
		"[_ZN10_INTERNAL112_GLOBAL__N_11vE];",
	},
	{"_ZN99_INTERNAL_d610d6b5_4_cut", "_ZN99_INTERNAL_d610d6b5_4_cut"},
	{"my_INTERNAL_name", "my_INTERNAL_name"},
	{ // _ZN27_INTERNAL_00000000_4_e_cu_k1fE
		"$L__info_string0:\n.b8 95,90,78,50,55,95,73,78,84,69,82,78,65,76,95,48,48,48,48,48,48,48,48\n.b8 95,52,95,101,95,99,117,95,107,49,102,69,0\n",
		"$L__info_string0:\n.b8 95,90,78,49,48,95,73,78,84,69,82,78,65,76,49,49,102,69,0\n",
	},
}

func TestPTXHasNoHashes(t *testing.T) {
	for _, tt := range unstable {
		assert.Equal(t, tt[1], reproducible(tt[0], filepath.Base))
	}
}

func FuzzStableNames(f *testing.F) {
	for _, tt := range unstable {
		f.Add(tt[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		assert.LessOrEqual(t, len(StableNames(text)), len(text))
	})
}
