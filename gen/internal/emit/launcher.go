package emit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/naming"
	"github.com/purecuda/purecuda/ptx/include"
)

// launcher is one launcher's body while it is written.
type launcher struct {
	*emitter
	body   text
	locals naming.Scope
	args   string // the variable that holds the driver.Args
}

// launcher writes the function that launches k.
func (e *emitter) launcher(name string, k cxx.Kernel) error {
	kernel := e.names.Claim(naming.Unexported(name) + "Kernel")
	l := &launcher{emitter: e, locals: naming.Scope{kernel: true}}
	// The kernel's own names come first; the launcher's give way.
	var names, types, typeParams []string
	for i, p := range k.Params {
		if p.Name == "" {
			p.Name = "arg" + strconv.Itoa(i)
		}
		param := naming.Param(p.Name)
		if ownImports[param] != "" {
			param += "Arg"
		}
		names = append(names, l.locals.Claim(param))
	}
	stream, cfg := l.locals.Claim("s", "stream"), l.locals.Claim("cfg", "config")
	l.args = l.locals.Claim("args", "arguments")
	for i, p := range k.Params {
		typ, err := l.param(names[i], p.Type)
		if err != nil {
			return paramError(p, i, err)
		}
		if typ == "" {
			typeParam := l.locals.Claim("T" + strconv.Itoa(i))
			typeParams, typ = append(typeParams, typeParam), "devmem.Mem["+typeParam+"]"
		}
		types = append(types, typ)
	}

	var quoted []string
	for _, s := range slices.Concat([]string{k.Symbol}, names) {
		quoted = append(quoted, strconv.Quote(s))
	}
	e.lookups.list(kernel+" = "+e.module+".Kernel(", quoted, ")")

	e.funcs.doc(name, k.Decl, "launches "+strings.Join(strings.Fields(k.Name), " ")+" in "+printable(k.File))
	if len(typeParams) > 0 {
		name += "[" + strings.Join(typeParams, ", ") + " any]"
	}
	params := slices.Concat([]string{stream + " *driver.Stream", cfg + " driver.LaunchConfig"}, grouped(names, types))
	e.funcs.list("func "+name+"(", params, ") error {")
	e.funcs.linef("%[1]s := %[2]s.Args(%[3]s)\n%[4]sreturn %[1]s.Launch(%[5]s)\n}\n", l.args, kernel, stream, l.body.String(), cfg)
	return nil
}

func paramError(p cxx.Param, index int, err error) error {
	if p.Name == "" {
		p.Name = strconv.Itoa(index + 1)
	}
	if strings.HasPrefix(err.Error(), "member ") {
		return fmt.Errorf("parameter %s: %w; -type can put a Go type of the same size in the struct's place", p.Name, err)
	}
	return fmt.Errorf("parameter %s: %w", p.Name, err)
}

// grouped declares parameters as Go programmers do: x, y float32.
func grouped(names, types []string) []string {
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

// param passes one parameter and returns its Go type, or "" for a pointer to
// elements of any type.
func (l *launcher) param(name string, t *cxx.Type) (string, error) {
	if method := l.intMethod(t); method != "" {
		l.body.linef("%s.%s(%s)", l.args, method, name)
		return "int", nil
	}
	if t.Kind == cxx.Pointer && t.Elem.Kind == cxx.Unknown {
		return "", l.pass(name, t, offset{})
	}
	typ, err := l.goType(t, asArgument, name)
	if err != nil {
		return "", err
	}
	if under := t.Underlying(); under.Kind == cxx.Struct && under.View == nil && l.holdsMemory(t) {
		l.body.linef("%s.BeginStruct()", l.args)
		defer l.body.linef("%s.EndStruct()", l.args)
		return typ.expr, l.pass(name, t, offset{inStruct: true})
	}
	return typ.expr, l.pass(name, t, offset{})
}

// intMethod is the method of driver.Args that takes t as a Go int, or "" if t
// keeps its width. Counts and sizes are ints, so that callers need no casts.
func (l *launcher) intMethod(t *cxx.Type) string {
	if l.resolve(t) == nil {
		return ""
	}
	for ; t.Kind == cxx.Typedef || t.Kind == cxx.Const; t = t.Elem {
		switch name := cxx.BareName(t.Name); {
		case name == "size_t" && t.Underlying().Kind == cxx.Unsigned:
			return "Uint"
		case name == "Index" && t.File == include.Name:
			return "Int"
		case name == "int32_t":
			return ""
		}
	}
	if t.Name == "int" {
		return "Int"
	}
	return ""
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

// pass writes the statements that add value, of type t, to the arguments.
func (l *launcher) pass(value string, t *cxx.Type, at offset) error {
	holdsMemory := l.holdsMemory(t)
	t = t.Underlying()
	switch {
	case holdsMemory && t.Kind == cxx.Array:
		i := l.locals.Claim("i", "j", "k", "index")
		defer delete(l.locals, i)
		at.steps += fmt.Sprintf(" + %d*%s", t.Elem.Size, i)
		l.body.linef("for %s := range %s {", i, value)
		defer l.body.linef("}")
		return l.pass(value+"["+i+"]", t.Elem, at)
	case holdsMemory && t.Kind == cxx.Struct && t.View == nil:
		members, err := l.members(t, asArgument, t.Name)
		for _, m := range members {
			err = errors.Join(err, l.pass(value+"."+m.name, m.Type, offset{true, at.bytes + m.Offset, at.steps}))
		}
		return err
	}
	if at.inStruct {
		l.body.linef("%s.Field(%s)", l.args, at)
	}
	switch {
	case !holdsMemory:
		l.body.linef("driver.AddValue(%s, %s)", l.args, value)
	case t.View == nil:
		l.body.linef("devmem.AddArg(%s, %s, %s)", l.args, value, access(t.Elem))
	default:
		l.body.linef("%s%s.AddTo(%s, %s)", value, expectation(t.View), l.args, access(t.View.Elem))
	}
	return nil
}

func access(elem *cxx.Type) string {
	if elem.IsConst() {
		return "driver.Read"
	}
	return "driver.Write"
}

// expectation is the call that checks a views.Tagged against the kernel's members.
func expectation(v *cxx.View) string {
	if len(v.Members) == 0 {
		return ""
	}
	var sizes []string
	for _, size := range v.Members {
		sizes = append(sizes, strconv.Itoa(size))
	}
	return ".Expect(" + strings.Join(sizes, ", ") + ")"
}
