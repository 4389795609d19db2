package cu

import (
	"runtime"

	"github.com/purecuda/purecuda/internal/sys/dl"
)

// ErrNotFound is matched by the error of [Load] if the machine has no driver library,
// or if the program was built without CUDA support.
var ErrNotFound = dl.ErrNotFound

var library = dl.Library{
	Name:       "CUDA driver",
	Env:        "PURECUDA_LIBRARY",
	Candidates: candidates,
	Probe:      "cuInit",
}

// Load finds and loads the driver library, once; it does not call [Init].
//
// If $PURECUDA_LIBRARY is set, it names the only file to try. A library that exists
// but does not load is an error other than [ErrNotFound], as is a wrong $PURECUDA_LIBRARY.
func Load() error { return library.Load() }

// Path returns the file that [Load] loaded, or "" if it has loaded none.
func Path() string { return library.Path() }

func candidates() (names []string, fallback string) {
	if runtime.GOOS == "windows" {
		return []string{"nvcuda.dll"}, ""
	}
	// Without its version the name is often the toolkit's stub, which must not hide a broken driver.
	return []string{
		"libcuda.so.1",
		"/usr/lib/wsl/lib/libcuda.so.1",
		"/usr/local/nvidia/lib64/libcuda.so.1", // Kubernetes device plugins
		"/usr/local/nvidia/lib/libcuda.so.1",
		"/run/opengl-driver/lib/libcuda.so.1", // NixOS
	}, "libcuda.so"
}
