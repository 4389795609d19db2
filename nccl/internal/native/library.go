// Package native makes links out of NCCL's communicators.
package native

import (
	"fmt"
	"runtime"

	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/sys/nvlib"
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
	return append([]string{file}, nvlib.InPython("nccl", file)...), "libnccl.so"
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

var optional = nvlib.Library[Version]{
	File:        &library,
	NotFound:    link.ErrNotFound,
	Install:     "it comes as NVIDIA's libnccl2, conda-forge's nccl or pip's nvidia-nccl-cu12",
	ReadVersion: readVersion,
	Oldest:      oldestVersion,
	Init: func(Version) error {
		hasAllToAll = library.Has(procAllToAll.Name)
		return nil
	},
	Required: []*dl.Proc{
		&procAllGather, &procAllReduce, &procBroadcast, &procCommAbort, &procCommCount, &procCommDestroy, &procCommGetAsyncError,
		&procCommInitRankConfig, &procCommSplit, &procGetUniqueID, &procGroupEnd, &procGroupStart, &procRecv,
		&procReduce, &procReduceScatter, &procSend,
	},
}

// Load loads the library, once, and returns its version.
func Load() (Version, error) { return optional.Version() }

// hasAllToAll is set when the library is loaded. NCCL has had that call since 2.28.
var hasAllToAll bool
