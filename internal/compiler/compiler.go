// Package compiler turns the marked functions of a Go package into PTX. docs/compiler.md describes its stages.
//
// [Load] reads a package and its directives, which is slow. [Package.Compile] then compiles its kernels,
// as often as wanted. The documentation of [Kernel] is the contract between the PTX and its launcher.
package compiler

import (
	"errors"
	"go/token"
	"go/types"
)

// LoadConfig says which package to load.
type LoadConfig struct {
	Dir     string            // the folder in which the go command runs; "" is the current one
	Pattern string            // names one package; "" is "."
	Tags    []string          // build tags, besides purego
	Overlay map[string][]byte // replaces the contents of files, by absolute path
}

// A Package is a loaded Go package.
type Package struct {
	Dir       string
	Fset      *token.FileSet
	Types     *types.Package // may lack declarations that have errors
	Operators []Operator     // in source order
}

// Load reads a package, all that it imports, and its directives.
// Errors in Go code are kept until a kernel reaches them, since host code names launchers that do not exist yet.
func Load(cfg LoadConfig) (*Package, error) {
	return nil, errors.ErrUnsupported
}

// Options changes how kernels are compiled. The zero value is the default.
type Options struct {
	Arch    int                    // the lowest compute capability, as in sm_80; 0 is 60
	Disable []string               // passes to leave out
	DumpIR  bool                   // fill in Kernel.IR
	Only    func(name string) bool // if not nil, chooses kernels by Kernel.Name
}

// Compile compiles the package's kernels, and returns them in source order.
// If the error is [Diagnostics], it lists every bad directive and every refusal, and the kernels that have none are returned too.
func (p *Package) Compile(opts Options) ([]*Kernel, error) {
	return nil, errors.ErrUnsupported
}
