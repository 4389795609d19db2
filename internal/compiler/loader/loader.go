// Package loader reads Go packages from source and gives their SSA form.
//
// It differs from a build in two ways. The target is one without assembly, so that math and libraries like it
// come as Go. And a declaration with an error is set aside, with the error, instead of failing its package.
package loader

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
)

// The target for which files are chosen. Its types have the sizes that they have on amd64 and arm64.
const (
	targetOS   = "linux"
	targetArch = "mips64le"
)

// Sizes lays out types as a kernel does.
var Sizes = types.SizesFor("gc", targetArch)

// Config says what to load.
type Config struct {
	Dir      string
	Patterns []string
	Tags     []string
	Overlay  map[string][]byte
	// Library, if not empty, is the path of a package to load too, which Patterns do not name.
	Library string
	// Extend, if not nil, returns declarations to append to a file of a package that Patterns name, or that is below Library.
	// Calls may overlap.
	Extend func(file *ast.File) string
}

// A Program is some packages and all that they import.
type Program struct {
	Fset     *token.FileSet
	SSA      *ssa.Program
	Roots    []*Package // those that the patterns name
	Packages []*Package // all; each comes after its imports

	byTypes map[*types.Package]*Package
}

// A Package is one package of a Program.
type Package struct {
	Types *types.Package
	SSA   *ssa.Package
	Dir   string
	// HostOnly says that no kernel can use the package, so that only its declarations were read.
	HostOnly bool
	// Editable says that the package is the user's own, and not of the standard library or of a dependency.
	Editable bool
	Files    []*ast.File // as written; nil if HostOnly
	Info     *types.Info // nil if HostOnly
	// Ignored has the Go files that build constraints left out.
	Ignored []string
	// Syntax is the first syntax error, if any.
	Syntax error
	// Broken has the functions and variables whose declarations have errors. The functions have no SSA body.
	Broken map[types.Object]types.Error
	// BrokenCode has the syntax that is missing from the SSA form. If Editable, that includes the Ignored files.
	BrokenCode []ast.Node

	imports map[string]*Package
	errs    []types.Error
	suspect bool // it has errors, or a package that it imports is suspect
	failure error
	build   sync.Once
}

// Load reads the packages that cfg names.
func Load(cfg Config) (*Program, error) {
	patterns := cfg.Patterns
	if cfg.Library != "" {
		patterns = append([]string{cfg.Library}, patterns...)
	}
	named, err := packages.Load(&packages.Config{
		Mode:       packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
		Dir:        cfg.Dir,
		Env:        append(os.Environ(), "GOOS="+targetOS, "GOARCH="+targetArch, "CGO_ENABLED=0"),
		BuildFlags: []string{"-tags=" + strings.Join(append([]string{"purego", "goptx"}, cfg.Tags...), ",")},
		Overlay:    cfg.Overlay,
	}, patterns...)
	if err != nil {
		return nil, fmt.Errorf("listing packages: %w", err)
	}
	roots := slices.DeleteFunc(slices.Clone(named), func(p *packages.Package) bool { return p.PkgPath == cfg.Library && cfg.Library != "" })
	if len(roots) == 0 {
		return nil, fmt.Errorf("%s names no package", strings.Join(cfg.Patterns, " "))
	}
	for _, root := range named {
		if len(root.GoFiles) == 0 && len(root.Errors) > 0 {
			return nil, errors.New(root.Errors[0].Msg)
		}
	}

	fset := token.NewFileSet()
	// GlobalDebug keeps the conversion in float32(a*b), which forbids fusing.
	prog := &Program{Fset: fset, SSA: ssa.NewProgram(fset, ssa.InstantiateGenerics|ssa.GlobalDebug|ssa.BareInits), byTypes: map[*types.Package]*Package{}}
	var listed []*packages.Package
	packages.Visit(named, nil, func(p *packages.Package) { listed = append(listed, p) })
	checked := checkAll(fset, listed, roots, cfg)
	for _, p := range listed {
		prog.add(checked[p])
	}
	for _, root := range roots {
		prog.Roots = append(prog.Roots, checked[root])
	}
	return prog, nil
}

func (prog *Program) add(p *Package) {
	if p.HostOnly {
		p.SSA = prog.SSA.CreatePackage(p.Types, nil, nil, true)
	} else {
		files, info := p.withoutErrors()
		p.SSA = prog.SSA.CreatePackage(p.Types, files, info, true)
	}
	prog.Packages = append(prog.Packages, p)
	prog.byTypes[p.Types] = p
}

// AddSource adds a package of one file, which may import only unsafe.
func (prog *Program) AddSource(path, name string, source []byte) (*Package, error) {
	p := &Package{imports: map[string]*Package{"unsafe": {Types: types.Unsafe}}}
	p.parse(prog.Fset, []string{name}, map[string][]byte{name: source}, nil)
	p.check(prog.Fset, path, "")
	if p.Syntax != nil {
		return nil, p.Syntax
	}
	if len(p.errs) > 0 {
		return nil, p.errs[0]
	}
	if prog.byTypes[types.Unsafe] == nil {
		prog.add(&Package{Types: types.Unsafe, HostOnly: true})
	}
	prog.add(p)
	return p, nil
}

// Package returns the Package of t, or nil.
func (prog *Program) Package(t *types.Package) *Package { return prog.byTypes[t] }

// Build gives the package's functions their SSA bodies. Later calls do nothing.
func (p *Package) Build() error {
	p.build.Do(func() {
		defer func() {
			if r := recover(); r != nil {
				p.failure = fmt.Errorf("package %s cannot be analysed: %v", p.Types.Path(), r)
			}
		}()
		p.SSA.Build()
	})
	return p.failure
}

// Imports reports whether p imports other, directly.
func (p *Package) Imports(other *Package) bool {
	for _, imported := range p.imports {
		if imported == other {
			return true
		}
	}
	return false
}
