package main

import (
	"debug/dwarf"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

func (g *generator) writeConstants() {
	for _, t := range g.typedefs {
		if enum, ok := t.Type.(*dwarf.EnumType); ok {
			g.writeEnum(t.Name, enum)
		}
	}
	g.writeResultNames()

	w := g.file("defines_gen.go")
	fmt.Fprint(w, "// The constants that are macros in C.\nconst (\n")
	for _, m := range g.macros {
		fmt.Fprintf(w, "%s = %s // %s\n", g.declare(m.name), g.macroValue(m.body), m.name)
	}
	fmt.Fprint(w, ")\n")
}

func (g *generator) writeEnum(c string, enum *dwarf.EnumType) {
	w := g.file("enums_gen.go")
	if c == "CUresult" {
		w = g.file("results_gen.go")
	}
	// Flags go into plain unsigned parameters, so their constants have no type.
	typ := goName(c)
	if strings.HasSuffix(typ, "Flags") {
		typ = ""
	}
	fmt.Fprintf(w, "// The values of [%s].\nconst (\n", goName(c))
	for _, v := range enum.Val {
		fmt.Fprintf(w, "%s %s = %d // %s\n", g.declare(v.Name), typ, v.Val, v.Name)
	}
	fmt.Fprint(w, ")\n\n")
}

func (g *generator) writeResultNames() {
	w := g.file("results_gen.go")
	fmt.Fprint(w, "// name returns the name of r in cuda.h, or nothing.\nfunc (r Result) name() string {\nswitch r {\n")
	for _, v := range g.byName["CUresult"].Type.(*dwarf.EnumType).Val {
		fmt.Fprintf(w, "case %s:\nreturn %q\n", goName(v.Name), v.Name)
	}
	fmt.Fprint(w, "}\nreturn \"\"\n}\n")
}

var castRE = regexp.MustCompile(`^\(\(([\w*]+)\)(\S+)\)$`)

// macroValue translates a number, a constant's name, or a cast of either.
func (g *generator) macroValue(body string) string {
	if m := castRE.FindStringSubmatch(body); m != nil {
		typ := "uintptr"
		if m[1] != "void*" {
			typ = g.named(m[1])
		}
		return typ + "(" + g.macroValue(m[2]) + ")"
	}
	if _, err := strconv.ParseInt(body, 0, 64); err == nil {
		return body
	}
	if g.declared[goName(body)] != body {
		g.failf("cannot translate the macro body %q", body)
	}
	return goName(body)
}
