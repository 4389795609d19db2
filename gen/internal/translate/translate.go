// Package translate describes a compiled C++ source in Go's terms, for package
// bindgen to write: a launcher for each kernel, an accessor for each variable,
// and the Go types that they need.
package translate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/internal/bindgen"
)

// Generator is the command's name in the first line of its files.
const Generator = "gen"

// Config says where the Go file goes and how its names are made.
type Config struct {
	Source  string // the base name of the .cu or .ptx file
	Stem    string // the PTX is Stem.ptx, beside the Go file
	Package bindgen.Package
	Prefix  string // starts each name
	Types   []Substitution
	Half    bool // use the types of package half
	Preload bool // write a function that loads the module

	// Of sources that are linked, the first declares the module and the others share it.
	Linked []string // for the first: the stems of the others
	Module string   // for the others: the first's Result.Module
}

// Result is a translated source.
type Result struct {
	Source []byte         // the formatted Go file
	Module string         // the variable there that holds the module
	Unused []Substitution // those that matched none of the source's types
}

// translator holds the state of one source's translation.
type translator struct {
	Config
	file        *bindgen.File
	module      *bindgen.Module
	declared    map[form]goType
	substituted map[Substitution]bool

	checks     []string // declarations that compile only while a layout is right
	sizeChecks []string // those of them that matter only with a substitution
}

// Go returns the Go file for unit.
func Go(unit *cxx.Unit, cfg Config) (Result, error) {
	tr := &translator{
		Config: cfg, file: bindgen.NewFile(Generator, cfg.Source, cfg.Package),
		declared: map[form]goType{}, substituted: map[Substitution]bool{},
	}
	for _, s := range tr.Types {
		if tr.isLocal(s) {
			tr.file.Names[s.Name] = true
		}
	}
	launchers, err := tr.launcherNames(unit.Kernels)
	if err != nil {
		return Result{}, err
	}
	tr.addModule()
	var refused []error
	for i, kernel := range unit.Kernels {
		if err := tr.launcher(launchers[i], kernel); err != nil {
			refused = append(refused, fmt.Errorf("kernel %s: %w", kernel.Name, err))
		}
	}
	if len(refused) > 0 {
		return Result{}, errors.Join(refused...)
	}
	for _, v := range unit.Variables {
		tr.variable(v)
	}
	if tr.Preload {
		if err := tr.preload(); err != nil {
			return Result{}, err
		}
	}
	tr.writeChecks()
	source, err := tr.file.Format()
	if err != nil {
		return Result{}, err
	}
	unused := slices.DeleteFunc(slices.Clone(tr.Types), func(s Substitution) bool { return tr.substituted[s] })
	return Result{source, tr.module.Var, unused}, nil
}

func (tr *translator) addModule() {
	if tr.Module != "" {
		tr.module = tr.file.AddSharedModule(tr.Stem, tr.Module)
		return
	}
	tr.module = tr.file.AddModule(tr.Stem)
	for _, stem := range tr.Linked {
		tr.module.Link(stem)
	}
}

// preload adds the function that loads the module. It is named after the file, since a package may have several.
func (tr *translator) preload() error {
	name, err := tr.claimFunction(tr.Prefix + bindgen.Exported("preload "+tr.Stem))
	if err != nil {
		return fmt.Errorf("-preload: %w", err)
	}
	tr.file.AddPreload(name)
	return nil
}

// writeChecks ends the file with the checks of layout.
func (tr *translator) writeChecks() {
	if len(tr.substituted) > 0 {
		tr.checks = append(tr.checks, tr.sizeChecks...)
	}
	if len(tr.checks) > 0 {
		tr.file.Decls.Linef("// These compile only while the Go types have the layout that %s gives them.", bindgen.Printable(tr.Source))
		tr.file.Decls.Linef("var (\n%s\n)", strings.Join(tr.checks, "\n"))
	}
}
