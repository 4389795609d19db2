package native

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/cublas/internal/product"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
)

// TestConstantsMatchTheHeader compares with what testdata/facts.sh has recorded from the headers of cuBLAS 12 and 13.
func TestConstantsMatchTheHeader(t *testing.T) {
	algorithm := gemmDefault
	ours := map[string]int{
		"MAJOR_VERSION": majorVersion, "MINOR_VERSION": minorVersion, "PATCH_LEVEL": patchLevel,
		"CUBLAS_OP_N": opN, "CUBLAS_OP_T": opT, "CUBLAS_GEMM_DEFAULT": int(algorithm),
		"CUBLAS_POINTER_MODE_HOST": pointerModeHost, "CUBLAS_ATOMICS_NOT_ALLOWED": atomicsNotAllowed,
		"CUBLAS_DEFAULT_MATH": defaultMath, "CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION": disallowReducedPrecisionReduction,

		"CUBLAS_COMPUTE_32F": compute32F, "CUBLAS_COMPUTE_32F_FAST_TF32": compute32FFastTF32, "CUBLAS_COMPUTE_64F": compute64F, "CUBLAS_COMPUTE_32I": compute32I,
		"_Alignof(cuComplex)": product.Complex64.Size(), "_Alignof(cuDoubleComplex)": product.Complex128.Size(),
	}
	for name, typ := range map[string]product.Type{
		"R_32F": product.Float32, "R_64F": product.Float64, "C_32F": product.Complex64, "C_64F": product.Complex128,
		"R_16F": product.Float16, "R_16BF": product.BFloat16, "R_8I": product.Int8, "R_32I": product.Int32,
	} {
		ours["CUDA_"+name] = int(dataTypes[typ])
	}
	for code, name := range statusNames {
		ours["CUBLAS_STATUS_"+name] = code
	}
	header := map[string]int{}
	for line := range strings.Lines(string(testkit.Must(os.ReadFile("testdata/facts.txt")))) {
		words := strings.Fields(line)
		header[words[0]] = testkit.Must(strconv.Atoi(words[1]))
	}
	assert.Equal(t, header, ours)
}

func TestMissingLibrary(t *testing.T) {
	if !dltest.InChild(t, func() []string { return []string{library.Env + "="} }) {
		return
	}
	library.Candidates = func() ([]string, string) { return []string{"libabsent.so.13"}, "" }
	err := Gemm((*core.Stream)(driver.CPU().Stream()), &product.Product{A: product.Operand{Type: product.Float32}})
	require.ErrorIs(t, err, ErrNotFound)
	require.ErrorIs(t, testkit.Err(Symbol("cublasGemmEx")), ErrNotFound)
	if dl.Supported {
		testkit.Refused(t, err, ErrNotFound, "tried libabsent.so.13; set $PURECUDA_CUBLAS_LIBRARY", "conda-forge's libcublas")
	}
}

func TestCandidatesIncludePipsCopies(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a system with shared objects")
	}
	venv := t.TempDir()
	wheels := []string{"cu13/lib/libcublas.so.13", "cublas/lib/libcublas.so.12"}
	for i, wheel := range wheels {
		wheels[i] = filepath.Join(venv, "lib/python3.12/site-packages/nvidia", wheel)
		require.NoError(t, os.MkdirAll(filepath.Dir(wheels[i]), 0o755))
		require.NoError(t, os.WriteFile(wheels[i], nil, 0o644))
	}
	t.Setenv("VIRTUAL_ENV", venv)
	want := []string{"libcublas.so.13", wheels[0], "libcublas.so.12", wheels[1]}
	names, _ := locations(13, 12)
	assert.Equal(t, want, slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(want, name) }))
}

func TestVersion13NeedsANewDriverAndGPU(t *testing.T) {
	old, volta, turing := driver.Properties{DriverVersion: 12040, Major: 9}, driver.Properties{DriverVersion: 13000, Major: 7}, driver.Properties{DriverVersion: 13000, Major: 7, Minor: 5}
	testkit.Refused(t, checkGPU(13, old), errs.Unsupported, "cuBLAS 13 needs a driver for CUDA 13, and this one is for 12.4")
	testkit.Refused(t, checkGPU(13, volta), errs.Unsupported, "needs compute capability 7.5", "has 7.0; install cuBLAS 12")
	assert.NoError(t, checkGPU(13, turing))
	assert.NoError(t, checkGPU(12, old))
	assert.NoError(t, checkGPU(12, volta))
}
