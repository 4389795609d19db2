package bindgen

import (
	"slices"
	"strconv"
	"strings"
)

// Launcher is a function that launches a kernel. It takes a stream, a
// driver.LaunchConfig and then Params.
type Launcher struct {
	Name   string // claimed from File.Names
	Doc    string // without comment marks
	Kernel *Kernel
	Params []Param
}

// Param is a parameter of a launcher and of its kernel.
type Param struct {
	// Name is a Go identifier, or empty. It is changed as Kernel.ParamNames says.
	Name string
	// Type is a Go type. If it is empty, the launcher is generic, and takes a
	// devmem.Mem of any element.
	Type string
	Arg  Arg
}

// ParamNames returns what a launcher of k calls parameters with these names: one
// without a name is numbered, and one that would hide a name in use is changed.
func (k *Kernel) ParamNames(names []string) []string {
	locals := Scope{k.Var: true}
	var unique []string
	for i, name := range names {
		switch {
		case name == "" || name == "_":
			name = "arg" + strconv.Itoa(i)
		case ownImports[name] != "":
			name += "Arg"
		}
		unique = append(unique, locals.Claim(name))
	}
	return unique
}

// AddLauncher writes l.
func (f *File) AddLauncher(l Launcher) {
	var names, types, typeParams []string
	for _, p := range l.Params {
		names = append(names, p.Name)
	}
	names = l.Kernel.ParamNames(names)
	l.Kernel.params = names

	// The kernel's parameters keep their names, and the launcher's own take what is left.
	b := &body{locals: Scope{l.Kernel.Var: true}}
	for _, name := range names {
		b.locals[name] = true
	}
	stream, cfg := b.locals.Claim("s", "stream"), b.locals.Claim("cfg", "config")
	b.args = b.locals.Claim("args", "arguments")

	b.Linef("%s := %s.Args(%s)", b.args, l.Kernel.Var, stream)
	for i, p := range l.Params {
		b.addParam(names[i], p.Arg)
		if p.Type == "" {
			typeParam := b.locals.Claim("T" + strconv.Itoa(i))
			typeParams, p.Type = append(typeParams, typeParam), "devmem.Mem["+typeParam+"]"
		}
		types = append(types, p.Type)
	}
	b.Linef("return %s.Launch(%s)", b.args, cfg)

	if len(typeParams) > 0 {
		l.Name += "[" + strings.Join(typeParams, ", ") + " any]"
	}
	params := slices.Concat([]string{stream + " *driver.Stream", cfg + " driver.LaunchConfig"}, Grouped(names, types))
	f.funcs.Comment(l.Doc)
	f.funcs.List("func "+l.Name+"(", params, ") error {")
	f.funcs.Linef("%s}\n", b.String())
}

// Grouped declares parameters as Go programmers do: x, y float32.
func Grouped(names, types []string) []string {
	var groups []string
	start := 0
	for i := range names {
		if i+1 == len(names) || types[i+1] != types[i] {
			groups = append(groups, strings.Join(names[start:i+1], ", ")+" "+types[i])
			start = i + 1
		}
	}
	return groups
}
