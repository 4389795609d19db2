// Package launchers writes the Go file that goes with a package's compiled kernels: for each, its PTX and
// description, a launcher, and the function through which the CPU calls it. That code calls package gpu/abi.
package launchers

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/bindgen"
	"github.com/purecuda/purecuda/internal/compiler"
)

// Generator is the name in the first line of what goptx writes.
const Generator = "goptx"

const module = "github.com/purecuda/purecuda/"

// Config describes the Go file.
type Config struct {
	Package    bindgen.Package
	Constraint string // the file's build constraint, if any
	Preload    bool   // also write a function Preload
}

// A Kernel is a compiled kernel, whose PTX is in the file Stem.ptx.
type Kernel struct {
	*compiler.Kernel
	Stem string
}

// file is the Go file while it is written.
type file struct {
	*bindgen.File
	declared map[string]bindgen.Declaration
}

// Write returns the Go file.
func Write(cfg Config, kernels []Kernel, operators []compiler.Operator) ([]byte, error) {
	f := &file{bindgen.NewFile(Generator, "package "+cfg.Package.Name, cfg.Package), cfg.Package.Declared}
	f.Constraint = cfg.Constraint
	if err := f.claimNames(cfg, kernels, operators); err != nil {
		return nil, err
	}
	var builtins, plain []Kernel
	ofOperator := map[string][]Kernel{}
	for _, k := range kernels {
		switch a := k.Algorithm; {
		case a == nil && strings.HasPrefix(cfg.Package.ImportPath, module+"algo/internal/"):
			plain = append(plain, k)
		case a == nil:
			f.add(k)
		case a.Operator == nil:
			builtins = append(builtins, k)
		default:
			ofOperator[a.Operator.Name] = append(ofOperator[a.Operator.Name], k)
		}
	}
	for _, op := range operators {
		f.addOperator(op, ofOperator[op.Name])
	}
	f.addBuiltins(builtins)
	f.writeSpecs(plain, f.claimSpecs(plain))
	f.mention(slices.Concat(builtins, plain))
	if cfg.Preload {
		f.AddPreload("Preload")
	}
	return f.Format()
}

// claimNames takes the names that the user chose, before any that can be changed.
func (f *file) claimNames(cfg Config, kernels []Kernel, operators []compiler.Operator) error {
	var taken compiler.Diagnostics
	claim := func(what, name string, fn *types.Func, pos token.Position) {
		if f.Names[name] || cfg.Preload && name == "Preload" {
			where := "the generated code needs that name"
			if other, ok := f.declared[name]; ok {
				where = other.File + " declares that name"
			}
			taken = append(taken, compiler.Diagnostic{
				Pos:     pos,
				Message: fmt.Sprintf("the %s of %s would be %s, but %s", what, fn.Name(), name, where),
				Advice:  "choose another with name= in the directive",
			})
		}
		f.Names[name] = true
	}
	for _, k := range kernels {
		if k.Algorithm == nil {
			claim("launcher", k.Name, k.Func, k.Pos)
		}
	}
	for _, op := range operators {
		claim("algo.Op", op.Name, op.Func, op.Pos)
	}
	if len(taken) > 0 {
		return taken
	}
	if other, ok := f.declared["Preload"]; ok && cfg.Preload {
		return fmt.Errorf("-preload: %s declares Preload already", other.File)
	}
	return nil
}

// add writes all that belongs to one kernel.
func (f *file) add(k Kernel) {
	base := bindgen.Unexported(k.Name)
	w := &kernelWriter{file: f, Kernel: k.Kernel, spec: f.Names.Claim(base + "Kernel"), onCPU: f.Names.Claim(base + "OnCPU")}
	if k.Reduce != nil {
		w.combine = f.Names.Claim(base + "Combine")
	}
	w.writeLauncher()
	w.writeOnCPU()
	w.writeSpec(f.EmbedPTX(k.Name, k.Stem, w.spec+".Module()"))
}

// kernelWriter writes one kernel's declarations.
type kernelWriter struct {
	*file
	*compiler.Kernel
	spec, onCPU, combine string // their names
}

// own returns a name that one of purecuda's packages exports.
func (f *file) own(pkg, name string) string { return f.Qualifier(module+pkg) + "." + name }

func (f *file) abi(name string) string { return f.own("gpu/abi", name) }

func (f *file) typeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string { return f.Qualifier(p.Path()) })
}

// funcName returns a function, or an instance of a generic one.
func (f *file) funcName(fn *types.Func, typeArgs []types.Type) string {
	name := fn.Name()
	if pkg := f.Qualifier(fn.Pkg().Path()); pkg != "" {
		name = pkg + "." + name
	}
	if len(typeArgs) == 0 {
		return name
	}
	var args []string
	for _, t := range typeArgs {
		args = append(args, f.typeName(t))
	}
	return name + "[" + strings.Join(args, ", ") + "]"
}

// isPassed reports whether the launcher has the parameter.
func isPassed(p compiler.Param) bool {
	return p.Kind != compiler.ParamThread && p.Kind != compiler.ParamShared && p.Kind != compiler.ParamSharedSlice
}

// paramName returns what to call parameter i, unless that is taken.
func paramName(name string, i int) string {
	if name == "" || name == "_" {
		return fmt.Sprint("arg", i)
	}
	return name
}
