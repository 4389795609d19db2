package main

import (
	"debug/dwarf"
	"fmt"
	"strings"
)

// probe is a C program that prints Go source with the compiler's numbers in it.
type probe struct{ strings.Builder }

// line prints format, with each %lld replaced by the value of a C expression.
func (p *probe) line(format string, exprs ...string) {
	fmt.Fprintf(p, "printf(%q", format+"\n")
	for _, e := range exprs {
		fmt.Fprintf(p, ", (long long)(%s)", e)
	}
	p.WriteString(");\n")
}

// writeLayoutTest writes the tables that the tests hold the Go declarations against.
func (g *generator) writeLayoutTest(cc *compiler) {
	for file, fill := range map[string]func(*probe){
		"layouts_gen_test.go":   g.probeLayouts,
		"constants_gen_test.go": g.probeConstants,
	} {
		var p probe
		fill(&p)
		program, err := cc.build("#include <stddef.h>\n#include <stdio.h>\nint main(void) {\n" + p.String() + "}\n")
		if err != nil {
			g.failf("%s: %w", file, err)
			continue
		}
		text, err := output(program)
		if err != nil {
			g.failf("%s: %w", file, err)
		}
		g.file(file).WriteString(text)
	}
}

func (g *generator) probeConstants(p *probe) {
	row := func(c string) { p.line(fmt.Sprintf("{%q, int64(%s), %%lld},", c, goName(c)), c) }
	p.line("// cConstants has the values that gcc gives.\nvar cConstants = []cConstant{")
	for _, t := range g.typedefs {
		if enum, ok := t.Type.(*dwarf.EnumType); ok {
			for _, v := range enum.Val {
				row(v.Name)
			}
		}
	}
	for _, m := range g.macros {
		row(m.name)
	}
	p.line("}")
}

func (g *generator) probeLayouts(p *probe) {
	p.line("// cTypes returns the sizes, alignments and offsets that gcc gives.\nfunc cTypes() (types []cType) {")
	for _, t := range g.typedefs {
		size, align := "sizeof("+t.Name+")", "_Alignof("+t.Name+")"
		record, ok := t.Type.(*dwarf.StructType)
		if !ok {
			p.line(fmt.Sprintf("types = append(types, cType{%q, new(%s), %%lld, %%lld, nil})", t.Name, goName(t.Name)), size, align)
			continue
		}
		p.line(fmt.Sprintf("{\nv := new(%s)\ntypes = append(types, cType{%q, v, %%lld, %%lld, []cField{", goName(t.Name), t.Name), size, align)
		probeFields(p, t.Name, "", "v", record)
		p.line("}})\n}")
	}
	p.line("return types\n}")
}

// probeFields covers the members of record, which lies at cPath in the C type outer and at goPath in Go.
func probeFields(p *probe, outer, cPath, goPath string, record *dwarf.StructType) {
	for _, f := range record.Field {
		inner, isRecord := f.Type.(*dwarf.StructType)
		if f.Name == "" {
			probeFields(p, outer, cPath, goPath, inner)
			continue
		}
		c, member := cPath+f.Name, goPath+"."+camel(f.Name)
		address := "&" + member
		if record.Kind == "union" {
			member += "()"
			address = member
		}
		p.line(fmt.Sprintf("{%q, %s, %%lld, %%lld},", c, address),
			fmt.Sprintf("offsetof(%s, %s)", outer, c), fmt.Sprintf("sizeof(((%s *)0)->%s)", outer, c))
		if isRecord {
			probeFields(p, outer, c+".", member, inner)
		}
	}
}
