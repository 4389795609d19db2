package nvrtc

import (
	"fmt"
	"runtime"

	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/sys/nvlib"
	"github.com/purecuda/purecuda/internal/sys/sigguard"
)

var library = dl.Library{
	Name:       "NVRTC",
	Env:        "PURECUDA_NVRTC_LIBRARY",
	Candidates: candidates,
	Probe:      "nvrtcVersion",
}

var optional = nvlib.Library[version]{
	File:        &library,
	NotFound:    ErrNotFound,
	Install:     "it comes with the CUDA toolkit, or alone as conda-forge's cuda-nvrtc",
	ReadVersion: readVersion,
	Oldest:      oldestVersion,
	Init:        initialise,
	Required: []*dl.Proc{
		&procAddNameExpression, &procCompileProgram, &procCreateProgram, &procDestroyProgram, &procGetCUBIN, &procGetCUBINSize,
		&procGetLoweredName, &procGetPTX, &procGetPTXSize, &procGetProgramLog, &procGetProgramLogSize,
	},
}

// Version returns the version of the NVRTC library, such as 12 and 1, loading it if need be.
func Version() (major, minor int, err error) {
	v, err := optional.Version()
	return v.major(), v.minor(), errs.In("nvrtc.Version", err)
}

// loadedArchs is set when the library is loaded.
var loadedArchs []int

func load() (compiler, error) {
	v, err := optional.Load()
	return compiler{v, loadedArchs}, err
}

func candidates() (names []string, fallback string) {
	if runtime.GOOS == "windows" {
		return nvlib.InToolkit("nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"), ""
	}
	return nvlib.InToolkit("libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"), "libnvrtc.so"
}

func initialise(v version) (err error) {
	builtins := fmt.Sprintf("libnvrtc-builtins.so.%v", v)
	if runtime.GOOS == "windows" {
		builtins = fmt.Sprintf("nvrtc-builtins64_%d%d.dll", v.major(), v.minor())
	}
	_ = nvlib.LoadBeside(&library, builtins) // NVRTC may yet find it elsewhere, and its log says so if not
	_ = sigguard.Disable(&library)           // if it fails, each compile still repairs the handlers afterwards
	loadedArchs, err = supportedArchs()
	return err
}
