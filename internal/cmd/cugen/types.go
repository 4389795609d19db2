package main

import (
	"debug/dwarf"
	"fmt"
	"strings"
)

// scalars are the C types that Go has, under the names that cuda.h and gcc give them.
var scalars = map[string]string{
	"char":                   "byte",
	"unsigned char":          "uint8",
	"unsigned short":         "uint16",
	"short unsigned int":     "uint16",
	"int":                    "int32",
	"unsigned":               "uint32",
	"unsigned int":           "uint32",
	"cuuint32_t":             "uint32",
	"long long int":          "int64",
	"unsigned long long":     "uint64",
	"long long unsigned int": "uint64",
	"cuuint64_t":             "uint64",
	"size_t":                 "uint64",
	"float":                  "float32",
}

func (g *generator) writeTypes() {
	// Where CUfoo stands for CUfoo_v1, Go defines Foo and makes FooV1 the alias,
	// so that messages and documentation show the plain name.
	plain := map[string]string{}
	for _, t := range g.typedefs {
		if target, ok := t.Type.(*dwarf.TypedefType); ok && versionRE.ReplaceAllString(target.Name, "") == t.Name {
			plain[target.Name] = t.Name
		}
	}
	for _, t := range g.typedefs {
		target, isAlias := t.Type.(*dwarf.TypedefType)
		switch {
		case plain[t.Name] != "":
			g.writeType(plain[t.Name], t.Type)
			g.writeAlias(t.Name, plain[t.Name])
		case !isAlias || plain[target.Name] != t.Name:
			g.writeType(t.Name, t.Type)
		}
	}
}

func (g *generator) writeAlias(c, target string) {
	name := g.declare(c)
	fmt.Fprintf(g.file("types_gen.go"), "// %s is %s.\ntype %[1]s = %[3]s\n\n", name, c, goName(target))
}

func (g *generator) writeType(c string, t dwarf.Type) {
	var underlying string
	switch t := t.(type) {
	case *dwarf.StructType:
		g.writeRecord(g.declare(c), c, t)
		return
	case *dwarf.EnumType:
		underlying = "int32"
	case *dwarf.PtrType: // a handle or a callback
		underlying = "uintptr"
	default:
		if isCUDAType(t.Common().Name) {
			g.writeAlias(c, t.Common().Name)
			return
		}
		underlying = g.named(t.Common().Name)
	}
	fmt.Fprintf(g.file("types_gen.go"), "// %s is %s.\ntype %[1]s %[3]s\n\n", g.declare(c), c, underlying)
}

// writeRecord writes a struct or union, and then the unnamed ones inside it.
func (g *generator) writeRecord(name, c string, t *dwarf.StructType) {
	var inner []*dwarf.StructField
	fieldType := func(f *dwarf.StructField) string {
		if _, ok := f.Type.(*dwarf.StructType); ok {
			inner = append(inner, f)
			return innerName(name, f)
		}
		return g.goType(f.Type, f.Name)
	}

	w := g.file(t.Kind + "s_gen.go")
	fmt.Fprintf(w, "// %s is %s.\ntype %[1]s struct {\n_ structs.HostLayout\n", name, c)
	if t.Kind == "union" {
		align := alignment(t)
		fmt.Fprintf(w, "raw [%d]uint%d\n}\n\n", t.ByteSize/align, 8*align)
		for _, f := range t.Field {
			fmt.Fprintf(w, "// %s returns the union as its member %s.\nfunc (u *%s) %[1]s() *%[4]s {\nreturn (*%[4]s)(unsafe.Pointer(&u.raw))\n}\n\n",
				camel(f.Name), f.Name, name, fieldType(f))
		}
	} else {
		for _, f := range t.Field {
			fmt.Fprintf(w, "%s %s\n", camel(f.Name), fieldType(f))
		}
		fmt.Fprint(w, "}\n\n")
	}

	for _, f := range inner {
		what := c + "." + f.Name
		if f.Name == "" {
			what = "the unnamed union in " + c
		}
		g.writeRecord(innerName(name, f), what, f.Type.(*dwarf.StructType))
	}
}

func innerName(outer string, f *dwarf.StructField) string {
	if f.Name == "" {
		return outer + "Union"
	}
	return outer + camel(f.Name)
}

// goType is the Go type of the field with the given name.
func (g *generator) goType(t dwarf.Type, field string) string {
	pointers := 0
	for {
		switch u := t.(type) {
		case *dwarf.QualType:
			t = u.Type
		case *dwarf.PtrType:
			t = u.Type
			pointers++
		case *dwarf.ArrayType:
			return fmt.Sprintf("[%d]%s", u.Count, g.goType(u.Type, field))
		default:
			return g.paramType(param{name: field, base: t.String(), pointers: pointers})
		}
	}
}

func (g *generator) paramType(p param) string {
	if p.base != "void" {
		return strings.Repeat("*", p.pointers) + g.named(p.base)
	}
	stars := strings.Repeat("*", p.pointers-1)
	// These hold small integers as well as addresses, which an unsafe.Pointer must not.
	if name := strings.ToLower(p.name); name == "userdata" || name == "extra" || strings.HasSuffix(name, "values") {
		return stars + "uintptr"
	}
	return stars + "unsafe.Pointer"
}

func (g *generator) named(c string) string {
	if name, ok := scalars[c]; ok {
		return name
	}
	if g.byName[c] == nil {
		g.failf("the type %q has no Go form", c)
	}
	return goName(c)
}

// resolve looks through typedefs.
func resolve(t dwarf.Type) dwarf.Type {
	for {
		typedef, ok := t.(*dwarf.TypedefType)
		if !ok {
			return t
		}
		t = typedef.Type
	}
}

// alignment is the natural alignment of t.
func alignment(t dwarf.Type) int64 {
	switch t := resolve(t).(type) {
	case *dwarf.ArrayType:
		return alignment(t.Type)
	case *dwarf.StructType:
		align := int64(1)
		for _, f := range t.Field {
			align = max(align, alignment(f.Type))
		}
		return align
	default:
		return t.Size()
	}
}
