package nvrtc

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/sys/sigguard"
)

var (
	procAddNameExpression    = dl.Proc{Lib: &library, Name: "nvrtcAddNameExpression"}
	procCompileProgram       = dl.Proc{Lib: &library, Name: "nvrtcCompileProgram"}
	procCreateProgram        = dl.Proc{Lib: &library, Name: "nvrtcCreateProgram"}
	procDestroyProgram       = dl.Proc{Lib: &library, Name: "nvrtcDestroyProgram"}
	procGetCUBIN             = dl.Proc{Lib: &library, Name: "nvrtcGetCUBIN"}
	procGetCUBINSize         = dl.Proc{Lib: &library, Name: "nvrtcGetCUBINSize"}
	procGetErrorString       = dl.Proc{Lib: &library, Name: "nvrtcGetErrorString"}
	procGetLoweredName       = dl.Proc{Lib: &library, Name: "nvrtcGetLoweredName"}
	procGetNumSupportedArchs = dl.Proc{Lib: &library, Name: "nvrtcGetNumSupportedArchs"}
	procGetPTX               = dl.Proc{Lib: &library, Name: "nvrtcGetPTX"}
	procGetPTXSize           = dl.Proc{Lib: &library, Name: "nvrtcGetPTXSize"}
	procGetProgramLog        = dl.Proc{Lib: &library, Name: "nvrtcGetProgramLog"}
	procGetProgramLogSize    = dl.Proc{Lib: &library, Name: "nvrtcGetProgramLogSize"}
	procGetSupportedArchs    = dl.Proc{Lib: &library, Name: "nvrtcGetSupportedArchs"}
	procVersion              = dl.Proc{Lib: &library, Name: "nvrtcVersion"}
)

// status is an nvrtcResult other than success.
type status int32

func (s status) Error() string {
	name, err := procGetErrorString.Call3(uintptr(s), 0, 0)
	if err != nil {
		return fmt.Sprintf("nvrtcResult(%d)", int32(s))
	}
	return dl.StringAt(name)
}

// check turns the results of a call to p into an error. It cannot make the call itself:
// pointers are safe only in the argument list of a Call method.
func check(p *dl.Proc) func(uintptr, error) error {
	return func(r uintptr, err error) error {
		if err == nil && status(r) != 0 {
			err = status(r)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", p.Name, err)
		}
		return nil
	}
}

func readVersion() (version, error) {
	var major, minor int32
	err := check(&procVersion)(procVersion.Call3(uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)), 0))
	return version(1000*major + 10*minor), err
}

func supportedArchs() ([]int, error) {
	var n int32
	if err := check(&procGetNumSupportedArchs)(procGetNumSupportedArchs.Call3(uintptr(unsafe.Pointer(&n)), 0, 0)); err != nil {
		return nil, err
	}
	if n <= 0 {
		return nil, fmt.Errorf("%s supports no architecture", library.Path())
	}
	raw := make([]int32, n)
	err := check(&procGetSupportedArchs)(procGetSupportedArchs.Call3(uintptr(unsafe.Pointer(&raw[0])), 0, 0))
	archs := make([]int, n)
	for i, arch := range raw {
		archs[i] = int(arch)
	}
	slices.Sort(archs)
	return archs, err
}

// unit is an nvrtcProgram.
type unit uintptr

func newUnit(source, fileName string, headerNames, headerTexts []string) (unit, error) {
	var u unit
	err := check(&procCreateProgram)(procCreateProgram.Call6(
		uintptr(unsafe.Pointer(&u)),
		uintptr(unsafe.Pointer(dl.CString(source))),
		uintptr(unsafe.Pointer(dl.CString(fileName))),
		uintptr(len(headerNames)),
		uintptr(unsafe.Pointer(cStrings(headerTexts))),
		uintptr(unsafe.Pointer(cStrings(headerNames)))))
	return u, err
}

func (u unit) destroy() {
	_, _ = procDestroyProgram.Call3(uintptr(unsafe.Pointer(&u)), 0, 0) // fails only for a nil program
}

func (u unit) addName(expr string) error {
	return check(&procAddNameExpression)(procAddNameExpression.Call3(uintptr(u), uintptr(unsafe.Pointer(dl.CString(expr))), 0))
}

func (u unit) compile(flags []string) (err error) {
	sigguard.Preserve(func() {
		err = check(&procCompileProgram)(procCompileProgram.Call3(uintptr(u), uintptr(len(flags)), uintptr(unsafe.Pointer(cStrings(flags)))))
	})
	return err
}

func (u unit) loweredName(expr string) (string, error) {
	var name *byte
	err := check(&procGetLoweredName)(procGetLoweredName.Call3(
		uintptr(u), uintptr(unsafe.Pointer(dl.CString(expr))), uintptr(unsafe.Pointer(&name))))
	return dl.GoString(name), err
}

// output fetches the log, the PTX or the cubin, with the pair of functions for it.
func (u unit) output(size, get *dl.Proc) ([]byte, error) {
	var n uint64
	if err := check(size)(size.Call3(uintptr(u), uintptr(unsafe.Pointer(&n)), 0)); err != nil || n == 0 {
		return nil, err
	}
	out := make([]byte, n)
	return out, check(get)(get.Call3(uintptr(u), uintptr(unsafe.Pointer(&out[0])), 0))
}

// cStrings returns a C array of C strings.
func cStrings(list []string) **byte {
	array := make([]*byte, len(list)+1)
	for i, s := range list {
		array[i] = dl.CString(s)
	}
	return &array[0]
}
