// Package native calls NVIDIA's cuBLAS, and manages its handles and workspace.
package native

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/sys/nvlib"
)

// ErrNotFound is cublas.ErrNotFound.
var ErrNotFound = errors.New("cuBLAS not found")

const oldestVersion = 120000

var library = dl.Library{
	Name:       "cuBLAS",
	Env:        "PURECUDA_CUBLAS_LIBRARY",
	Candidates: candidates,
	Probe:      "cublasGetProperty",
}

var optional = nvlib.Library[Version]{
	File:        &library,
	NotFound:    ErrNotFound,
	Install:     "it comes with the CUDA toolkit and with PyTorch, or alone as conda-forge's libcublas or pip's nvidia-cublas-cu12",
	ReadVersion: readVersion,
	Oldest:      oldestVersion,
	Required: []*dl.Proc{
		&procCreate, &procGemmEx, &procGemmStridedBatchedEx, &procSetAtomicsMode, &procSetMathMode,
		&procSetPointerMode, &procSetSmCountTarget, &procSetStream, &procSetWorkspace,
	},
}

func candidates() (names []string, fallback string) {
	gpus, _ := driver.Devices() // a broken driver is for the calls that need it to report
	if slices.ContainsFunc(gpus, func(gpu *driver.Device) bool { return checkGPU(13, gpu.Properties()) != nil }) {
		return locations(12, 13)
	}
	return locations(13, 12)
}

// locations lists where each of those major versions may be: in a toolkit, and then where pip puts it.
func locations(majors ...int) (names []string, fallback string) {
	for _, major := range majors {
		if runtime.GOOS == "windows" {
			names = append(names, nvlib.InToolkit(fmt.Sprintf("cublas64_%d.dll", major))...)
			continue
		}
		file, component := fmt.Sprint("libcublas.so.", major), "cublas"
		if major >= 13 { // all libraries share a folder from then on
			component = fmt.Sprint("cu", major)
		}
		for _, name := range append(nvlib.InToolkit(file), nvlib.InPython(component, file)...) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		fallback = "libcublas.so"
	}
	return names, fallback
}

// checkGPU refuses a GPU on which that major version of cuBLAS would fail without saying why.
func checkGPU(major int, p driver.Properties) error {
	const remedy = "install cuBLAS 12, or set $PURECUDA_CUBLAS_LIBRARY to name it"
	switch {
	case p.DriverVersion == 0: // no real GPU, as with a stand-in for cuBLAS
	case p.DriverVersion/1000 < major:
		return errs.New(errs.Unsupported, "cuBLAS %d needs a driver for CUDA %[1]d, and this one is for %d.%d; update it, or %s",
			major, p.DriverVersion/1000, p.DriverVersion%1000/10, remedy)
	case major >= 13 && p.Major*10+p.Minor < 75:
		return errs.New(errs.Unsupported, "cuBLAS %d needs compute capability 7.5, and %v has %d.%d; %s", major, p.Name, p.Major, p.Minor, remedy)
	}
	return nil
}

// A Version is a CUBLAS_VERSION.
type Version int

// Parts returns the version as in 13, 1 and 0.
func (v Version) Parts() (major, minor, patch int) {
	return int(v) / 10000, int(v) / 100 % 100, int(v) % 100
}

func (v Version) String() string {
	major, minor, patch := v.Parts()
	return fmt.Sprintf("%d.%d.%d", major, minor, patch)
}

func readVersion() (v Version, err error) {
	for _, property := range []uintptr{majorVersion, minorVersion, patchLevel} {
		var part int32
		if err := check(&procGetProperty)(procGetProperty.Call3(property, uintptr(unsafe.Pointer(&part)), 0)); err != nil {
			return 0, err
		}
		v = 100*v + Version(part)
	}
	return v, nil
}

// Load loads the library, once, and returns its version.
func Load() (Version, error) { return optional.Load() }

// Symbol returns the address of a function of the library.
func Symbol(name string) (uintptr, error) {
	v, err := Load()
	if err != nil {
		return 0, err
	}
	if addr := library.Symbol(name); addr != 0 {
		return addr, nil
	}
	hint := ""
	if library.Has(name + "_v2") {
		hint = fmt.Sprintf("; the header renames it to %q", name+"_v2")
	}
	return 0, errs.New(errs.Unsupported, "cuBLAS %v has no symbol %q%s", v, name, hint)
}
