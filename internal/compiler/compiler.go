// Package compiler turns the marked functions of a Go package into PTX. docs/compiler.md describes its stages.
//
// [Load] reads a package and its directives, which is slow. [Package.Compile] then compiles its kernels,
// as often as wanted. The documentation of [Kernel] is the contract between the PTX and its launcher.
package compiler

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"runtime"
	"slices"
	"sync"

	"github.com/purecuda/purecuda/internal/compiler/frontend"
	"github.com/purecuda/purecuda/internal/compiler/loader"
)

// LoadConfig says which package to load.
type LoadConfig struct {
	Dir     string            // the folder in which the go command runs; "" is the current one
	Pattern string            // names one package; "" is "."
	Tags    []string          // build tags, besides purego and goptx
	Overlay map[string][]byte // replaces the contents of files, by absolute path
	// Algorithms adds the kernels of package algo to the package's own, once for each of its operators.
	Algorithms bool
}

// A Package is a loaded Go package.
type Package struct {
	Dir       string
	Fset      *token.FileSet
	Types     *types.Package // may lack declarations that have errors
	Operators []Operator     // in source order

	loaded   *loader.Program
	source   *loader.Package
	program  *frontend.Program
	plans    []*plan
	problems Diagnostics // with directives and signatures
}

// Load reads a package, all that it imports, and its directives.
// Errors in Go code are kept until a kernel reaches them, since host code names launchers that do not exist yet.
func Load(cfg LoadConfig) (*Package, error) {
	pkgs, err := loadAll(cfg, cmp.Or(cfg.Pattern, "."))
	if err != nil {
		return nil, err
	}
	if len(pkgs) > 1 {
		return nil, fmt.Errorf("%s names %d packages, not one", cfg.Pattern, len(pkgs))
	}
	if err := pkgs[0].source.Syntax; err != nil { // which could hide a directive
		return nil, err
	}
	return pkgs[0], nil
}

func loadAll(cfg LoadConfig, patterns ...string) ([]*Package, error) {
	load := loader.Config{Dir: cfg.Dir, Patterns: patterns, Tags: cfg.Tags, Overlay: cfg.Overlay, Extend: referenceSource}
	if cfg.Algorithms {
		load.Library = algoPath
	}
	source, err := loader.Load(load)
	if err != nil {
		return nil, err
	}
	program, err := frontend.NewProgram(source)
	if err != nil {
		return nil, err
	}
	var pkgs []*Package
	for _, root := range source.Roots {
		p := &Package{Dir: root.Dir, Fset: source.Fset, Types: root.Types, loaded: source, source: root, program: program}
		if root.Syntax == nil {
			if err := root.Build(); err != nil {
				return nil, err
			}
			if operators := p.readDirectives(); cfg.Algorithms {
				p.planAlgorithms(operators)
			}
			p.checkOtherFiles(cfg)
		}
		pkgs = append(pkgs, p)
	}
	return pkgs, nil
}

// Options changes how kernels are compiled. The zero value is the default.
type Options struct {
	Arch    int                    // the lowest compute capability, as in sm_80; 0 is 60
	Disable []string               // passes to leave out
	DumpIR  bool                   // fill in Kernel.IR
	Verify  bool                   // check the IR after each pass, and not only before the first
	Only    func(name string) bool // if not nil, chooses kernels by Kernel.Name
}

// Compile compiles the package's kernels, and returns them in source order. Calls may overlap.
// If the error is [Diagnostics], it lists every bad directive and every refusal, and the kernels that have none are returned too.
func (p *Package) Compile(opts Options) ([]*Kernel, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	kernels, found := make([]*Kernel, len(p.plans)), make([]Diagnostics, len(p.plans))
	var all sync.WaitGroup
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	for i, plan := range p.plans {
		if opts.Only == nil || opts.Only(plan.Name) {
			cores <- struct{}{}
			all.Go(func() {
				defer func() { <-cores }()
				kernels[i], found[i] = p.compile(plan, opts)
			})
		}
	}
	all.Wait()
	kernels = slices.DeleteFunc(kernels, func(k *Kernel) bool { return k == nil })
	if problems := append(slices.Clone(p.problems), slices.Concat(found...)...); len(problems) > 0 {
		return kernels, problems.withoutRepeats()
	}
	return kernels, nil
}
