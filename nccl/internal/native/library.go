// Package native makes links out of NCCL's communicators.
package native

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"unsafe"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// oldestVersion is the first with ncclCommSplit.
const oldestVersion = 21800

var library = dl.Library{
	Name:       "NCCL",
	Env:        "PURECUDA_NCCL_LIBRARY",
	Candidates: candidates,
	Probe:      "ncclGetVersion",
}

// candidates prefers the system's search, then an active conda environment, then the copy that pip installs with PyTorch or JAX.
func candidates() (names []string, fallback string) {
	if runtime.GOOS == "windows" {
		return []string{"nccl.dll"}, ""
	}
	const file = "libnccl.so.2"
	names = []string{file}
	for _, root := range []string{os.Getenv("CONDA_PREFIX"), os.Getenv("VIRTUAL_ENV")} {
		if root == "" {
			continue
		}
		wheels, _ := filepath.Glob(filepath.Join(root, "lib/python3*/site-packages/nvidia/nccl/lib", file)) // an odd root has none
		names = append(append(names, filepath.Join(root, "lib", file)), wheels...)
	}
	return names, "libnccl.so"
}

// A Version is an NCCL_VERSION_CODE.
type Version int32

// Parts returns the version as in 2, 28 and 9.
func (v Version) Parts() (major, minor, patch int) {
	unit := 10000
	if v < 10000 { // up to 2.8, the minor version had one digit
		unit = 1000
	}
	return int(v) / unit, int(v) % unit / 100, int(v) % 100
}

func (v Version) String() string {
	major, minor, patch := v.Parts()
	return fmt.Sprintf("%d.%d.%d", major, minor, patch)
}

// Load loads the library, once, and returns its version.
func Load() (Version, error) { return load() }

var load = sync.OnceValues(open)

// hasAllToAll is set by Load. NCCL has had that call since 2.28.
var hasAllToAll bool

func open() (Version, error) {
	switch err := library.Load(); {
	case err == nil:
	case errors.Is(err, dl.ErrNotFound) && dl.Supported:
		return 0, errs.New(link.ErrNotFound, "%v; it comes as NVIDIA's libnccl2, conda-forge's nccl or pip's nvidia-nccl-cu12", err)
	case errors.Is(err, dl.ErrNotFound):
		return 0, errs.New(link.ErrNotFound, "%v", err)
	default:
		return 0, err
	}
	var v Version
	if err := check(&procGetVersion)(procGetVersion.Call3(uintptr(unsafe.Pointer(&v)), 0, 0)); err != nil {
		return 0, err
	}
	if v < oldestVersion {
		return 0, errs.New(errs.Unsupported, "%s is NCCL %v, but %v or later is needed", library.Path(), v, Version(oldestVersion))
	}
	hasAllToAll = library.Has(procAllToAll.Name)
	return v, nil
}
