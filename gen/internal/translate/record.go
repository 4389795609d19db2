package translate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/internal/bindgen"
)

// member is a C++ field with its Go name and type.
type member struct {
	cxx.Field
	name     string
	typ      goType
	embedded bool // an anonymous union, whose methods are then the struct's
}

// members maps the fields of t that take up room, in the order of their offsets.
func (tr *translator) members(t *cxx.Type, r role, cName string) ([]member, error) {
	var members []member
	names, unions := bindgen.Scope{}, bindgen.Scope{}
	for _, f := range t.Fields {
		if under := f.Type.Underlying(); under.Kind == cxx.Array && under.Size == 0 || under.Kind == cxx.Struct && len(under.Fields) == 0 {
			continue
		}
		m := member{Field: f, embedded: f.Name == ""}
		if m.embedded {
			m.Name = unions.Claim("union")
		}
		var err error
		if m.typ, err = tr.goType(f.Type, r, cName+"."+m.Name); err != nil {
			return nil, fmt.Errorf("member %s of %s: %w", m.Name, cName, err)
		}
		if m.embedded {
			m.name = m.typ.expr
		} else {
			m.name = names.Claim(bindgen.Exported(f.Name))
		}
		members = append(members, m)
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.Offset, b.Offset) })
	return members, nil
}

func (m member) write(out *bindgen.Text) {
	out.Comment(memberDoc(m.name, m.Name, m.Doc))
	if m.embedded {
		out.Linef("%s", m.name)
	} else {
		out.Linef("%s %s", m.name, m.typ.expr)
	}
}

// memoryStruct has t's layout. All of its padding is explicit, so it has that
// layout on every platform, and keeps it under a stricter alignment than Go's.
func (tr *translator) memoryStruct(t *cxx.Type, cName string) (definition, error) {
	members, err := tr.members(t, inMemory, cName)
	if err != nil {
		return definition{}, err
	}
	var out bindgen.Text
	out.Linef("struct {\n_ structs.HostLayout")
	end, align := 0, 1
	padTo := func(offset int) {
		if offset > end {
			out.Linef("_ [%d]byte", offset-end)
		}
	}
	for _, m := range members {
		if m.Offset < end || m.Offset%m.typ.align != 0 || t.Size%m.typ.align != 0 {
			return definition{}, fmt.Errorf("member %s of %s: %w", m.Name, cName, inexpressible("a packed struct's misaligned member"))
		}
		padTo(m.Offset)
		m.write(&out)
		end, align = m.Offset+m.Type.Size, max(align, m.typ.align)
	}
	padTo(t.Size)
	return definition{literal: out.String() + "}", align: align}, nil
}

// argumentStruct has t's fields but not its layout: the launcher places each.
func (tr *translator) argumentStruct(t *cxx.Type, cName string) (definition, error) {
	members, err := tr.members(t, asArgument, cName)
	var out bindgen.Text
	for _, m := range members {
		m.write(&out)
	}
	return definition{literal: "struct {\n" + out.String() + "}"}, err
}

// union is t's bytes, with a getter and a setter for each member.
func (tr *translator) union(t *cxx.Type, cName string) (definition, error) {
	members, err := tr.members(t, inMemory, cName)
	if err != nil {
		return definition{}, err
	}
	align := 1
	for _, m := range members {
		if t.Size%m.typ.align == 0 {
			align = max(align, m.typ.align)
		}
	}
	literal := fmt.Sprintf("struct {\n_ structs.HostLayout\nbits [%d]uint%d\n}", t.Size/align, 8*align)
	return definition{literal, align, func(out *bindgen.Text, name string) {
		methods := bindgen.Scope{}
		for _, m := range members {
			pointer := "unsafe.Pointer(&u.bits)"
			if m.Offset > 0 {
				pointer = fmt.Sprintf("unsafe.Add(%s, %d)", pointer, m.Offset)
			}
			place := fmt.Sprintf("*(*%s)(%s)", m.typ.expr, pointer)
			get, set := methods.Claim(m.name), methods.Claim("Set"+m.name)
			out.Comment(docComment(get, cxx.Decl{Name: m.Name, Doc: m.Doc}, "reads the union as its member "+m.Name))
			out.Linef("func (u %s) %s() %s { return %s }\n", name, get, m.typ.expr, place)
			out.Linef("// %s writes the union's member %s.", set, m.Name)
			out.Linef("func (u *%s) %s(v %s) { %s = v }\n", name, set, m.typ.expr, place)
		}
	}}, nil
}
