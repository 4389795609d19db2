package debuginfo

import (
	"debug/dwarf"
	"regexp"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/internal/ptx/syntax/demangle"
)

const pointerSize = 8

// baseKinds maps DWARF's base type encodings.
var baseKinds = map[int]cxx.Kind{
	0x02: cxx.Bool, 0x04: cxx.Float, 0x05: cxx.Signed, 0x06: cxx.Signed,
	0x07: cxx.Unsigned, 0x08: cxx.Unsigned, 0x10: cxx.Unsigned,
}

// madeUpName matches what nvcc calls a type that has no name.
var madeUpName = regexp.MustCompile(`^__[CE]\d+$|::$`)

func unsupported(what string) *cxx.Type {
	return &cxx.Type{Kind: cxx.Unsupported, Decl: cxx.Decl{Name: what}}
}

// typeAt converts a type once, so that equal types are the same pointer.
func (c *converter) typeAt(id dwarf.Offset) *cxx.Type {
	if t := c.types[id]; t != nil {
		return t
	}
	e := c.entries[id]
	if e == nil || e.Tag == dwarf.TagUnspecifiedType {
		return &cxx.Type{Kind: cxx.Opaque, Decl: cxx.Decl{Name: "void"}}
	}
	switch e.Tag {
	case dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType:
		// A record is the one type that can lead back to itself.
		t := &cxx.Type{Kind: cxx.Struct, Decl: c.typeDecl(e), Size: e.Size}
		c.types[id] = t
		c.fillRecord(t, e)
	default:
		c.types[id] = c.convert(e)
	}
	return c.types[id]
}

func (c *converter) convert(e *Entry) *cxx.Type {
	switch e.Tag {
	case dwarf.TagBaseType:
		return &cxx.Type{Kind: baseKinds[e.Encoding], Decl: cxx.Decl{Name: e.Name}, Size: e.Size}
	case dwarf.TagEnumerationType:
		return c.enum(e)
	case dwarf.TagVolatileType, dwarf.TagRestrictType:
		return c.typeAt(e.Type)
	case dwarf.TagConstType:
		elem := c.typeAt(e.Type)
		return &cxx.Type{Kind: cxx.Const, Elem: elem, Size: elem.Size}
	case dwarf.TagTypedef:
		elem := c.typeAt(e.Type)
		return &cxx.Type{Kind: cxx.Typedef, Decl: cxx.Decl{Name: demangle.Name(e.Name), File: baseName(e.File)}, Elem: elem, Size: elem.Size}
	case dwarf.TagPointerType:
		return &cxx.Type{Kind: cxx.Pointer, Elem: c.typeAt(e.Type), Size: pointerSize}
	case dwarf.TagArrayType:
		t := c.typeAt(e.Type)
		for _, axis := range slices.Backward(e.Children) {
			if axis.Tag == dwarf.TagSubrangeType {
				n := int(max(axis.Value, 0))
				t = &cxx.Type{Kind: cxx.Array, Elem: t, Len: n, Size: n * t.Size}
			}
		}
		return t
	case dwarf.TagReferenceType, dwarf.TagRvalueReferenceType:
		return unsupported("a reference")
	case dwarf.TagSubroutineType:
		return unsupported("a function pointer")
	default:
		return unsupported("a " + e.Tag.String())
	}
}

func (c *converter) typeDecl(e *Entry) cxx.Decl {
	name := demangle.Name(e.Name)
	if name == "" || madeUpName.MatchString(name) {
		return cxx.Decl{File: baseName(e.File)}
	}
	return c.decl(e, name)
}

func (c *converter) enum(e *Entry) *cxx.Type {
	t := &cxx.Type{Kind: cxx.Enum, Decl: c.typeDecl(e), Size: e.Size}
	for _, child := range e.Children {
		if child.Tag == dwarf.TagEnumerator {
			_, name, _ := cxx.SplitName(demangle.Name(child.Name))
			t.Values = append(t.Values, cxx.Value{Name: name, Doc: c.source(e.File).EnumeratorDoc(e.Line, name), Value: child.Value})
		}
	}
	return t
}

func (c *converter) fillRecord(t *cxx.Type, e *Entry) {
	switch {
	case e.Size == 0:
		t.Kind = cxx.Opaque
	case e.Tag == dwarf.TagUnionType:
		t.Kind = cxx.Union
	}
	t.Fields = c.fields(e, 0, t.Kind == cxx.Union)
	t.View = viewOf(t)
}

// fields lists the members of a record that starts at offset. Those of a base or
// of an anonymous struct count as its own, as do those of a union in a union.
func (c *converter) fields(record *Entry, offset int, inUnion bool) []cxx.Field {
	var fields []cxx.Field
	for _, m := range record.Children {
		if m.Tag != dwarf.TagMember && m.Tag != dwarf.TagInheritance {
			continue
		}
		f := cxx.Field{Name: m.Name, Line: m.Line, Offset: offset + int(m.Value), Type: c.typeAt(m.Type)}
		inner := c.entries[m.Type]
		isBase := m.Line == 0 && strings.HasPrefix(m.Name, "__b_")
		switch {
		case inner != nil && (isBase || m.Name == "" && (inUnion || inner.Tag != dwarf.TagUnionType)):
			fields = append(fields, c.fields(inner, f.Offset, inUnion)...)
			continue
		case m.BitField && m.Name == "":
			continue
		case m.BitField:
			f.Type = unsupported("a bit-field")
		case m.Name == "__vptr":
			f.Type = unsupported("the table of a class with virtual functions")
		case m.Name != "":
			f.Doc = c.source(m.File).Doc(m.Line, m.Name)
		}
		fields = append(fields, f)
	}
	return fields
}
