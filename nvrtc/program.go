package nvrtc

import (
	"bytes"
	"maps"
	"slices"
)

// A Program is the result of [Compile]. It is plain Go memory, with nothing to close.
type Program struct {
	arch, log, ptx string
	cubin          []byte
	names          map[string]string
}

// Image returns what a device's LoadModule takes: the cubin if one was made, else the PTX.
func (p *Program) Image() []byte {
	if p != nil && len(p.cubin) > 0 {
		return bytes.Clone(p.cubin)
	}
	return []byte(p.PTX())
}

// PTX returns the program as PTX, also if it was then assembled into a cubin.
func (p *Program) PTX() string { return p.value().ptx }

// Arch returns the architecture that the program was compiled for, such as "compute_60" or "sm_90".
func (p *Program) Arch() string { return p.value().arch }

// Log returns the compiler's warnings.
func (p *Program) Log() string { return p.value().log }

// Symbol returns the name in the module of an expression that was given to [Names].
func (p *Program) Symbol(expr string) (string, error) {
	names := p.value().names
	name, ok := names[expr]
	if !ok {
		return "", badArgument("nvrtc.Program.Symbol: %q is not among those given to Names: %q", expr, slices.Sorted(maps.Keys(names)))
	}
	return name, nil
}

// value makes a nil program an empty one.
func (p *Program) value() Program {
	if p == nil {
		return Program{}
	}
	return *p
}
