//go:build !nocuda && !android && (amd64 || arm64)

package dl

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"structs"
	"unsafe"

	"github.com/ebitengine/purego"
)

func open(name string) (*image, error) {
	// The loader dies of SIGBUS on a truncated file, and calls one for another
	// processor missing, so look at the files that it may pick first.
	var wrongArch error
	for _, path := range locate(name) {
		err := inspect(path)
		if errors.Is(err, errWrongArch) {
			wrongArch = err
			continue
		}
		if err != nil {
			return nil, err
		}
		break
	}

	// dlerror's message belongs to the thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
	switch {
	case err == nil:
		return &image{handle, loadedPath(handle, name)}, nil
	case wrongArch != nil:
		return nil, fmt.Errorf("%w (the loader says: %w)", wrongArch, err)
	case saysAbsent(err.Error(), name):
		return nil, absentError(err.Error())
	}
	return nil, err
}

// saysAbsent reports whether glibc's or musl's message is about name itself
// being missing, rather than one of its dependencies.
func saysAbsent(msg, name string) bool {
	about := strings.HasPrefix(msg, name+": cannot open shared object file: ") ||
		strings.HasPrefix(msg, "Error loading shared library "+name+": ")
	return about && (strings.HasSuffix(msg, "No such file or directory") || strings.HasSuffix(msg, "Not a directory"))
}

func lookup(handle uintptr, symbol string) uintptr {
	if strings.ContainsRune(symbol, 0) {
		return 0
	}
	// purego reads dlerror after a failure, and another goroutine on the thread could free the text.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	addr, _ := purego.Dlsym(handle, symbol)
	return addr
}

// loadedPath asks the loader which file it chose for name.
func loadedPath(handle uintptr, name string) string {
	const requestLinkMap = 2 // RTLD_DI_LINKMAP
	var link *struct {
		_    structs.HostLayout
		base uintptr
		name *byte
	}
	dlinfo := lookup(purego.RTLD_DEFAULT, "dlinfo")
	if dlinfo == 0 {
		return name
	}
	if r, _, _ := purego.SyscallN(dlinfo, handle, requestLinkMap, uintptr(unsafe.Pointer(&link))); int32(r) != 0 {
		return name
	}
	path, err := filepath.Abs(GoString(link.name))
	if err != nil {
		return name
	}
	return path
}
