package main

import (
	"debug/dwarf"
	"fmt"
	"slices"
	"strings"
)

// groups sorts wrappers into files, by the first prefix of the Go name that matches.
var groups = []struct {
	file     string
	prefixes []string
}{
	{"interop", []string{"Graphics", "Ipc", "External", "ImportExternal", "DestroyExternal", "SignalExternal", "WaitExternal"}},
	{"graph", []string{"Graph", "UserObject"}},
	{"copy", []string{"Memcpy", "Memset"}},
	{"memory", []string{"Mem", "Pointer", "Multicast"}},
	{"texture", []string{"Tex", "Surf", "Array", "Mipmapped", "TensorMap"}},
	{"module", []string{"Module", "Library", "Link", "Kernel"}},
	{"launch", []string{"Launch", "Func", "Param", "Occupancy"}},
	{"stream", []string{"Stream", "Event", "Thread"}},
	{"context", []string{"Ctx", "GreenCtx"}},
	{"device", []string{"Dev"}},
}

func groupOf(name string) string {
	for _, group := range groups {
		if slices.ContainsFunc(group.prefixes, func(p string) bool { return strings.HasPrefix(name, p) }) {
			return group.file
		}
	}
	return "driver"
}

// oldestDriver is the oldest CUDA version of interest. A symbol that was replaced by then has no use left.
const oldestDriver = 11000

func (g *generator) writeFunctions() {
	table := g.file("symbols_gen.go")
	fmt.Fprint(table, "// symbols lists every bound symbol, sorted.\nvar symbols = [...]symbol{\n")
	test := g.file("wrappers_gen_test.go")
	fmt.Fprint(test, "// wrappers has the Go function for each of symbols.\nvar wrappers = [...]any{\n")
	for _, f := range g.functions {
		fmt.Fprintf(table, "{%q, %d},\n", f.symbol, f.since)
		fmt.Fprintf(test, "%s,\n", goName(f.symbol))
		g.writeFunction(f)
	}
	fmt.Fprint(table, "}\n")
	fmt.Fprint(test, "}\n")
}

func (g *generator) writeFunction(f *function) {
	name := g.declare(f.symbol)
	w := g.file("api_" + groupOf(name) + "_gen.go")
	fmt.Fprintf(w, "var proc%s = dl.Proc{Lib: &library, Name: %q}\n\n", name, f.symbol)
	fmt.Fprintf(w, "// %s calls %s (CUDA %d.%d).\n", name, f.symbol, f.since/1000, f.since%1000/10)
	switch {
	case f.next != nil && f.next.since <= oldestDriver:
		fmt.Fprintf(w, "//\n// Deprecated: Use [%s].\n", goName(f.next.symbol))
	case f.deprecated:
		fmt.Fprint(w, "//\n// Deprecated: cuda.h marks it so.\n")
	}

	var params []string
	for _, p := range f.params {
		params = append(params, paramName(p.name)+" "+g.paramType(p))
	}
	fmt.Fprintf(w, "func %s(%s) Result {\n%s\n}\n\n", name, strings.Join(params, ", "), g.body(f, "proc"+name))
}

func (g *generator) body(f *function, proc string) string {
	if slices.ContainsFunc(f.params, func(p param) bool { return p.base == "float" && p.pointers == 0 }) {
		return g.floatBody(f, proc)
	}

	var args, large []string
	for i, p := range f.params {
		name := paramName(p.name)
		switch size := g.structSize(p); {
		case g.paramType(p) == "uintptr":
			args = append(args, name)
		case p.pointers > 0 && g.paramType(p) != "unsafe.Pointer":
			args = append(args, "uintptr(unsafe.Pointer("+name+"))")
		case size == 0:
			args = append(args, "uintptr("+name+")")
		case p.base == "CUmemLocation":
			args = append(args, name+".word()")
		case size > 16 && large == nil:
			large = []string{name + ".Reserved[:]", fmt.Sprint(i)}
		default:
			g.failf("%s: cannot pass %s by value", f.symbol, p.base)
		}
	}
	if large != nil {
		return fmt.Sprintf("return toResult(%s.CallStruct(%s))", proc, strings.Join(append(large, args...), ", "))
	}
	for _, n := range []int{3, 6, 12, 18} {
		if len(args) <= n {
			args = append(args, slices.Repeat([]string{"0"}, n-len(args))...)
			return fmt.Sprintf("return toResult(%s.Call%d(%s))", proc, n, strings.Join(args, ", "))
		}
	}
	g.failf("%s has too many parameters", f.symbol)
	return ""
}

func (g *generator) floatBody(f *function, proc string) string {
	var types, names []string
	for _, p := range f.params {
		types = append(types, g.paramType(p))
		names = append(names, paramName(p.name))
	}
	return fmt.Sprintf("call, err := dl.Bind[func(%s) Result](&%s)\nif err != nil {\nreturn toResult(0, err)\n}\nreturn call(%s)",
		strings.Join(types, ", "), proc, strings.Join(names, ", "))
}

// structSize is the size of a struct passed by value, and 0 for any other parameter.
func (g *generator) structSize(p param) int64 {
	if t := g.byName[p.base]; t != nil && p.pointers == 0 {
		if s, ok := resolve(t).(*dwarf.StructType); ok {
			return s.ByteSize
		}
	}
	return 0
}
