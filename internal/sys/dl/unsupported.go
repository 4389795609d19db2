//go:build nocuda || !((linux && !android && (amd64 || arm64)) || (windows && amd64))

package dl

import "errors"

// Supported reports whether this build can load libraries.
const Supported = false

// NewCallback returns 0: in this build no C code can call back.
func NewCallback(func(arg uintptr)) uintptr { return 0 }

// NewCallback3 returns 0 too.
func NewCallback3(func(a1, a2, a3 uintptr) uintptr) uintptr { return 0 }

// No library is ever loaded in this build, so nothing reaches these.

func open(string) (*image, error)         { return nil, errors.ErrUnsupported }
func lookup(uintptr, string) uintptr      { return 0 }
func syscallN(uintptr, []uintptr) uintptr { return 0 }
func register(any, uintptr)               {}
