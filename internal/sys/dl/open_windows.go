//go:build !nocuda && amd64

package dl

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// open searches only the program's folder and System32 for a bare name: never the
// working folder or PATH, where anyone may have left a DLL.
func open(name string) (*image, error) {
	flags := uintptr(windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if filepath.Base(name) != name {
		abs, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		name = abs
		flags |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}

	handle, err := windows.LoadLibraryEx(name, 0, flags)
	switch {
	case err == nil:
		return &image{uintptr(handle), loadedPath(handle, name)}, nil
	case !exists(name):
		return nil, absentError(err.Error())
	case errors.Is(err, windows.ERROR_MOD_NOT_FOUND):
		return nil, fmt.Errorf("a DLL that it needs is missing: %w", err)
	}
	return nil, err
}

// exists is needed because Windows has one error for a missing DLL and a missing dependency.
func exists(name string) bool {
	paths := []string{name}
	if !filepath.IsAbs(name) {
		paths = nil
		if exe, err := os.Executable(); err == nil {
			paths = append(paths, filepath.Join(filepath.Dir(exe), name))
		}
		if system, err := windows.GetSystemDirectory(); err == nil {
			paths = append(paths, filepath.Join(system, name))
		}
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return true
		}
	}
	return false
}

func lookup(handle uintptr, symbol string) uintptr {
	addr, _ := windows.GetProcAddress(windows.Handle(handle), symbol)
	return addr
}

func loadedPath(handle windows.Handle, name string) string {
	path := make([]uint16, windows.MAX_LONG_PATH)
	n, err := windows.GetModuleFileName(handle, &path[0], uint32(len(path)))
	if err != nil {
		return name
	}
	return windows.UTF16ToString(path[:n])
}
