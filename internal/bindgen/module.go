package bindgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Module is a PTX file that the Go file embeds as a driver.LazyModule.
type Module struct {
	Var string // the variable that holds the driver.LazyModule

	file      *File
	stem, ptx string // the PTX is stem.ptx, and the variable ptx holds it
	kernels   []*Kernel
	textOnly  bool // Var is an expression, and is not declared

	linked []embedded // the module's other PTX files
	same   string     // if not empty, the variable that already holds the module
}

// embedded says that a variable holds stem.ptx.
type embedded struct{ stem, variable string }

// AddModule embeds stem.ptx, which lies beside the Go file.
func (f *File) AddModule(stem string) *Module {
	m := &Module{file: f, stem: stem}
	m.ptx = f.Names.Claim(Unexported(stem) + "PTX")
	m.Var = f.Names.Claim(Unexported(stem) + "Module")
	f.modules = append(f.modules, m)
	return m
}

// EmbedPTX embeds stem.ptx as a string, in a variable that is named after name, and returns the variable.
// The caller makes the driver.LazyModule, which the expression module gives.
func (f *File) EmbedPTX(name, stem, module string) string {
	m := &Module{Var: module, file: f, stem: stem, ptx: f.Names.Claim(Unexported(name) + "PTX"), textOnly: true}
	f.modules = append(f.modules, m)
	return m.ptx
}

// Link makes stem.ptx a part of the module. Another Go file may share that through [File.AddSharedModule].
func (m *Module) Link(stem string) {
	m.linked = append(m.linked, embedded{stem, m.file.Names.Claim(Unexported(m.stem+" "+stem) + "PTX")})
}

// AddSharedModule is AddModule for PTX that another file of the package has linked into the module in that variable.
func (f *File) AddSharedModule(stem, variable string) *Module {
	m := &Module{file: f, same: variable, Var: f.Names.Claim(Unexported(stem) + "Module")}
	f.modules = append(f.modules, m)
	return m
}

// Kernel is an entry of a module.
type Kernel struct {
	Var string // the variable that holds the driver.LazyKernel

	symbol string
	params []string // what error messages call its parameters
}

// AddKernel declares a variable, named after name, for the entry symbol.
func (m *Module) AddKernel(name, symbol string) *Kernel {
	k := &Kernel{Var: m.file.Names.Claim(Unexported(name) + "Kernel"), symbol: symbol}
	m.kernels = append(m.kernels, k)
	return k
}

// Global is a function that returns the memory of a module's variable on a device.
type Global struct {
	Name, Doc string
	Symbol    string // the variable's name in the PTX
	Elem      string // the Go type of its elements
	ReadOnly  bool
}

// AddGlobal writes g.
func (m *Module) AddGlobal(g Global) {
	call := fmt.Sprintf("devmem.Global[%s](mod, %q)", g.Elem, g.Symbol)
	end := "return " + call
	if g.ReadOnly {
		end = "mem, err := " + call + "\nreturn mem.ReadOnly(), err"
	}
	m.file.funcs.Comment(g.Doc)
	m.file.funcs.Linef(`func %s(dev *driver.Device) (devmem.Slice[%s], error) {
		mod, err := %s.On(dev)
		if err != nil {
			return devmem.Slice[%[2]s]{}, err
		}
		%[4]s
	}
	`, g.Name, g.Elem, m.Var, end)
}

// write declares the variables of m and of its kernels.
func (m *Module) write(out *Text) {
	value := m.same
	if value == "" {
		images := m.embed(out)
		if m.textOnly {
			return
		}
		constructor := "NewLazyModule"
		if len(images) > 1 {
			constructor = "NewLinkedModule"
		}
		value = fmt.Sprintf("%s.%s(%s)", m.file.Qualifier(ownImports["driver"]), constructor, strings.Join(images, ", "))
	}
	declaration := m.Var + " = " + value
	if len(m.kernels) == 0 {
		out.Linef("var %s\n", declaration)
		return
	}
	out.Linef("var (\n%s", declaration)
	for _, k := range m.kernels {
		var quoted []string
		for _, s := range slices.Concat([]string{k.symbol}, k.params) {
			quoted = append(quoted, strconv.Quote(s))
		}
		out.List(k.Var+" = "+m.Var+".Kernel(", quoted, ")")
	}
	out.Linef(")\n")
}

// embed declares the variables that hold m's PTX, and returns them.
func (m *Module) embed(out *Text) (variables []string) {
	for _, e := range slices.Concat([]embedded{{m.stem, m.ptx}}, m.linked) {
		out.Linef("//go:embed %s.ptx\nvar %s string\n", e.stem, e.variable)
		variables = append(variables, e.variable)
	}
	return variables
}
