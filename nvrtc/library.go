package nvrtc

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
)

var library = dl.Library{
	Name:       "NVRTC",
	Env:        "PURECUDA_NVRTC_LIBRARY",
	Candidates: candidates,
	Probe:      "nvrtcVersion",
}

// Version returns the version of the NVRTC library, such as 12 and 1, loading it if need be.
func Version() (major, minor int, err error) {
	c, err := load()
	if err != nil {
		return 0, 0, fmt.Errorf("nvrtc.Version: %w", err)
	}
	return c.version.major(), c.version.minor(), nil
}

// loading guards the first use of the library.
var loading struct {
	once     sync.Once
	compiler compiler
	err      error
}

func load() (compiler, error) {
	loading.once.Do(func() { loading.compiler, loading.err = open() })
	return loading.compiler, loading.err
}

func open() (c compiler, err error) {
	switch err := library.Load(); {
	case err == nil:
	case !dl.Supported:
		return c, errs.New(ErrNotFound, "%v", err)
	case errors.Is(err, dl.ErrNotFound):
		return c, errs.New(ErrNotFound, "%v; it comes with the CUDA toolkit, or alone as conda-forge's cuda-nvrtc", err)
	default:
		return c, err
	}

	var major, minor int32
	if err := check(&procVersion)(procVersion.Call3(uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)), 0)); err != nil {
		return c, err
	}
	c.version = version(1000*major + 10*minor)
	if c.version < oldestVersion {
		return c, fmt.Errorf("%s is NVRTC %v, but %v or later is needed", library.Path(), c.version, oldestVersion)
	}
	preloadBuiltins(c.version)
	c.archs, err = supportedArchs()
	return c, err
}

// candidates prefers a toolkit that the user has named, then the system's search, then the usual toolkit.
func candidates() (names []string, fallback string) {
	files, folders := []string{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"}, []string{"lib64", "lib"}
	fallback = "libnvrtc.so"
	if runtime.GOOS == "windows" {
		files = []string{"nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"}
		folders, fallback = []string{`bin\x64`, "bin", `Library\bin`}, ""
	}
	under := func(roots ...string) {
		for _, root := range roots {
			for _, folder := range folders {
				dir := filepath.Join(root, folder)
				if _, err := os.Stat(dir); root == "" || err != nil {
					continue
				}
				for _, file := range files {
					names = append(names, filepath.Join(dir, file))
				}
			}
		}
	}
	under(os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"))
	names = append(names, files...)
	under(os.Getenv("CONDA_PREFIX"))
	if runtime.GOOS != "windows" {
		under("/usr/local/cuda")
	}
	return names, fallback
}

// preloadBuiltins loads the companion library from NVRTC's folder. NVRTC asks for it by its bare
// name, which fails in a folder off the system's search path unless it is already loaded.
func preloadBuiltins(v version) {
	name := fmt.Sprintf("libnvrtc-builtins.so.%v", v)
	if runtime.GOOS == "windows" {
		name = fmt.Sprintf("nvrtc-builtins64_%d%d.dll", v.major(), v.minor())
	}
	builtins := dl.Library{Candidates: func() ([]string, string) {
		paths := []string{filepath.Join(filepath.Dir(library.Path()), name)}
		if target, err := filepath.EvalSymlinks(library.Path()); err == nil {
			paths = append(paths, filepath.Join(filepath.Dir(target), name))
		}
		return paths, ""
	}}
	_ = builtins.Load() // NVRTC may yet find it elsewhere, and its log says so if not
}
