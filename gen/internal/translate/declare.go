package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/naming"
	"github.com/purecuda/purecuda/internal/bindgen"
)

// form is one Go type of a C++ type. A struct that holds pointers has two.
type form struct {
	typ  *cxx.Type
	role role
}

// definition is the Go for a named type.
type definition struct {
	literal string // what follows its name
	align   int
	// members writes its constants or methods.
	members func(out *bindgen.Text, name string)
}

// declare returns the named Go type for a struct, a union or an enum.
func (tr *translator) declare(t *cxx.Type, r role, hint string) (goType, error) {
	holdsMemory := tr.holdsMemory(t)
	if !holdsMemory {
		r = inMemory
	}
	if known, ok := tr.declared[form{t, r}]; ok {
		return known, nil
	}
	decl := t.Decl
	decl.Name = cmp.Or(decl.Name, hint)
	def, err := tr.define(t, r, cxx.BareName(decl.Name))
	if err != nil {
		return goType{}, err
	}
	base := naming.Type(decl.Name)
	if holdsMemory && r == inMemory {
		base += "Raw"
		decl.Doc = strings.TrimSpace(decl.Doc + "\n\nThis is the form for device memory. Its pointers are bare addresses:\nlist what they point to in LaunchConfig.Uses.")
	}
	name, shared := tr.claimType(base, decl)
	switch {
	case shared && t.Kind == cxx.Enum:
		tr.checks = append(tr.checks, sizeCheck(name, t))
	case shared:
		tr.checks = append(tr.checks, fmt.Sprintf("_ = %s(%s{})", name, withoutComments(def.literal)))
	default:
		tr.file.Decls.Comment(docComment(name, decl, mirrors(decl)))
		tr.file.Decls.Linef("type %s %s\n", name, def.literal)
		if def.members != nil {
			def.members(&tr.file.Decls, name)
		}
	}
	// A substituted member may be more strictly aligned in Go, which would move it.
	if t.Kind == cxx.Struct && r == inMemory {
		tr.sizeChecks = append(tr.sizeChecks, sizeCheck(name, t))
	}
	tr.declared[form{t, r}] = goType{name, def.align}
	return tr.declared[form{t, r}], nil
}

func (tr *translator) define(t *cxx.Type, r role, cName string) (definition, error) {
	switch {
	case t.Kind == cxx.Enum:
		return tr.enum(t), nil
	case t.Kind == cxx.Union:
		return tr.union(t, cName)
	case r == asArgument:
		return tr.argumentStruct(t, cName)
	default:
		return tr.memoryStruct(t, cName)
	}
}

func withoutComments(literal string) string {
	lines := slices.DeleteFunc(strings.Split(literal, "\n"), func(line string) bool { return strings.HasPrefix(line, "//") })
	return strings.Join(lines, "\n")
}

// enum is signed where C++'s int would be, or where a value needs it. The debug
// information does not give the underlying type.
func (tr *translator) enum(t *cxx.Type) definition {
	signed := t.Size >= 4
	for _, v := range t.Values {
		if v.Value < 0 {
			signed = true
			break
		}
		signed = signed && v.Value>>(8*t.Size-1) == 0
	}
	literal := "int" + strconv.Itoa(8*t.Size)
	if !signed {
		literal = "u" + literal
	}
	return definition{literal, t.Size, func(out *bindgen.Text, name string) {
		if len(t.Values) == 0 {
			return
		}
		out.Linef("// The values of %s.\nconst (", name)
		for _, v := range t.Values {
			constant := tr.file.Names.Claim(naming.Enumerator(name, v.Name))
			out.Comment(memberDoc(constant, v.Name, v.Doc))
			out.Linef("%s %s = %d", constant, name, v.Value)
		}
		out.Linef(")\n")
	}}
}
