package bindgen

import (
	"fmt"
	"strconv"
	"strings"
)

// ArgKind is the way in which a Go value is passed to a kernel.
type ArgKind int

// The kinds of arguments.
const (
	Value  ArgKind = iota // a pointer-free value, copied bit for bit
	Int                   // a Go int, checked to fit the kernel's signed parameter
	Uint                  // a Go int, checked to fit the kernel's unsigned parameter
	Mem                   // a devmem.Mem, passed as its address
	View                  // a type of package views, passed as its descriptor
	Struct                // a struct that holds a Mem or a View, passed field by field
	Array                 // an array that does, inside a Struct
)

// Arg says how a parameter, or a part of one, is passed.
type Arg struct {
	Kind   ArgKind
	Writes bool // of a Mem or a View: the kernel may write its elements
	Align  int  // of a Mem or a View: what the kernel aligns its elements to, if Go may not; else 0

	MemberSizes []int   // of a View that is a views.Tagged: the size of each member type
	Fields      []Field // of a Struct
	Elem        *Arg    // of an Array
	ElemSize    int     // of an Array: the bytes of one element in the kernel's parameter
}

// Field is a field of a Struct argument.
type Field struct {
	Name   string
	Offset int // in the kernel's struct, in bytes
	Arg    Arg
}

// body is a launcher's statements while they are written.
type body struct {
	Text
	locals Scope
	args   string // the variable that holds the driver.Args
}

// offset is a Go expression for a place in a struct parameter.
type offset struct {
	inStruct bool
	bytes    int
	steps    string // such as " + 8*i"
}

func (o offset) String() string {
	if o.bytes == 0 && o.steps != "" {
		return strings.TrimPrefix(o.steps, " + ")
	}
	return strconv.Itoa(o.bytes) + o.steps
}

// addParam writes the statements that add the parameter name to the arguments.
func (b *body) addParam(name string, arg Arg) {
	if arg.Kind == Struct {
		b.Linef("%s.BeginStruct()", b.args)
		defer b.Linef("%s.EndStruct()", b.args)
	}
	b.add(name, arg, offset{})
}

// add does so for value, which is a parameter or a part of one.
func (b *body) add(value string, arg Arg, at offset) {
	switch arg.Kind {
	case Struct:
		for _, f := range arg.Fields {
			b.add(value+"."+f.Name, f.Arg, offset{true, at.bytes + f.Offset, at.steps})
		}
	case Array:
		i := b.locals.Claim("i", "j", "k", "index")
		at.steps += fmt.Sprintf(" + %d*%s", arg.ElemSize, i)
		b.Linef("for %s := range %s {", i, value)
		b.add(value+"["+i+"]", *arg.Elem, at)
		b.Linef("}")
		delete(b.locals, i)
	default:
		if at.inStruct {
			b.Linef("%s.Field(%s)", b.args, at)
		}
		b.Linef("%s", arg.call(b.args, value))
		if arg.Align > 0 {
			b.Linef("%s.RequireAlign(%d)", b.args, arg.Align)
		}
	}
}

// call is the call that adds value to args, for an argument that is passed whole.
func (a Arg) call(args, value string) string {
	access := "driver.Read"
	if a.Writes {
		access = "driver.Write"
	}
	switch a.Kind {
	case Int:
		return fmt.Sprintf("%s.Int(%s)", args, value)
	case Uint:
		return fmt.Sprintf("%s.Uint(%s)", args, value)
	case Mem:
		return fmt.Sprintf("devmem.AddArg(%s, %s, %s)", args, value, access)
	case View:
		return fmt.Sprintf("%s%s.AddTo(%s, %s)", value, expect(a.MemberSizes), args, access)
	default:
		return fmt.Sprintf("driver.AddValue(%s, %s)", args, value)
	}
}

// expect is the call that checks a views.Tagged against the kernel's members.
func expect(memberSizes []int) string {
	if len(memberSizes) == 0 {
		return ""
	}
	var sizes []string
	for _, size := range memberSizes {
		sizes = append(sizes, strconv.Itoa(size))
	}
	return ".Expect(" + strings.Join(sizes, ", ") + ")"
}
