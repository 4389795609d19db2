//go:build !nocuda && ((linux && !android && (amd64 || arm64)) || (windows && amd64))

package dl

import "github.com/ebitengine/purego"

// Supported reports whether this build can load libraries.
const Supported = true

func syscallN(addr uintptr, args []uintptr) uintptr {
	r, _, _ := purego.SyscallN(addr, args...)
	return r
}

func register(fn any, addr uintptr) { purego.RegisterFunc(fn, addr) }

// NewCallback returns a C pointer of type void (*)(void *) that runs fn, from any thread.
// A process can make only about a thousand and none is ever freed, so make one for each
// purpose and tell its uses apart by the argument.
func NewCallback(fn func(arg uintptr)) uintptr {
	// Windows insists on a result.
	return purego.NewCallback(func(arg uintptr) uintptr {
		fn(arg)
		return 0
	})
}

// NewCallback3 is NewCallback for a function of up to 3 arguments, with a result.
func NewCallback3(fn func(a1, a2, a3 uintptr) uintptr) uintptr { return purego.NewCallback(fn) }
