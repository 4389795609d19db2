package translate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/internal/bindgen"
	"github.com/purecuda/purecuda/ptx/include"
)

// launcher adds the function that launches k.
func (tr *translator) launcher(name string, k cxx.Kernel) error {
	l := bindgen.Launcher{
		Name:   name,
		Doc:    docComment(name, k.Decl, "launches "+strings.Join(strings.Fields(k.Name), " ")+" in "+bindgen.Printable(k.File)),
		Kernel: tr.module.AddKernel(name, k.Symbol),
	}
	// The names are settled first, since a type without one is named after its parameter.
	names := make([]string, len(k.Params))
	for i, p := range k.Params {
		if p.Name != "" {
			names[i] = bindgen.ParamName(p.Name)
		}
	}
	for i, name := range l.Kernel.ParamNames(names) {
		param, err := tr.param(name, k.Params[i].Type)
		if err != nil {
			return paramError(k.ParamName(i), err)
		}
		l.Params = append(l.Params, param)
	}
	tr.file.AddLauncher(l)
	return nil
}

func paramError(name string, err error) error {
	if strings.HasPrefix(err.Error(), "member ") {
		return fmt.Errorf("parameter %s: %w; -type can put a Go type of the same size in the struct's place", name, err)
	}
	return fmt.Errorf("parameter %s: %w", name, err)
}

// param describes the launcher's parameter for one of type t.
func (tr *translator) param(name string, t *cxx.Type) (bindgen.Param, error) {
	if kind := tr.intKind(t); kind != bindgen.Value {
		return bindgen.Param{Name: name, Type: "int", Arg: bindgen.Arg{Kind: kind}}, nil
	}
	param := bindgen.Param{Name: name}
	// A pointer in bare PTX has no element type, so the launcher takes any.
	if t.Kind != cxx.Pointer || t.Elem.Kind != cxx.Unknown {
		typ, err := tr.goType(t, asArgument, name)
		if err != nil {
			return param, err
		}
		param.Type = typ.expr
	}
	var err error
	param.Arg, err = tr.arg(t)
	return param, err
}

// intKind is Int or Uint if t is passed as a Go int, and Value if it keeps its
// width. Counts and sizes are ints, so that callers need no casts.
func (tr *translator) intKind(t *cxx.Type) bindgen.ArgKind {
	if tr.resolve(t) == nil {
		return bindgen.Value
	}
	for ; t.Kind == cxx.Typedef || t.Kind == cxx.Const; t = t.Elem {
		switch name := cxx.BareName(t.Name); {
		case name == "size_t" && t.Underlying().Kind == cxx.Unsigned:
			return bindgen.Uint
		case name == "Index" && t.File == include.Name:
			return bindgen.Int
		case name == "int32_t":
			return bindgen.Value
		}
	}
	if t.Name == "int" {
		return bindgen.Int
	}
	return bindgen.Value
}

// arg says how a value of type t is passed.
func (tr *translator) arg(t *cxx.Type) (bindgen.Arg, error) {
	if !tr.holdsMemory(t) {
		return bindgen.Arg{Kind: bindgen.Value}, nil
	}
	switch t = t.Underlying(); {
	case t.View != nil:
		align := tr.alignToCheck(t.View.Elem)
		if t.View.Align > 1 { // the Go types in a Tagged are not known here
			align = t.View.Align
		}
		return bindgen.Arg{Kind: bindgen.View, Writes: !t.View.Elem.IsConst(), Align: align, MemberSizes: t.View.Members}, nil
	case t.Kind == cxx.Array:
		elem, err := tr.arg(t.Elem)
		return bindgen.Arg{Kind: bindgen.Array, Elem: &elem, ElemSize: t.Elem.Size}, err
	case t.Kind == cxx.Struct:
		return tr.structArg(t)
	default:
		return bindgen.Arg{Kind: bindgen.Mem, Writes: !t.Elem.IsConst(), Align: tr.alignToCheck(t.Elem)}, nil
	}
}

// alignToCheck returns the alignment of elements of type t, or 0 if memory of their Go type is sure to have that.
func (tr *translator) alignToCheck(t *cxx.Type) int {
	inGo, _ := tr.goType(t, inMemory, "") // it has been declared, or else bare PTX does not know it
	if align := t.Alignment(); align > max(inGo.align, 1) {
		return align
	}
	return 0
}

func (tr *translator) structArg(t *cxx.Type) (bindgen.Arg, error) {
	members, err := tr.members(t, asArgument, t.Name)
	arg := bindgen.Arg{Kind: bindgen.Struct}
	for _, m := range members {
		field, fieldErr := tr.arg(m.Type)
		err = errors.Join(err, fieldErr)
		arg.Fields = append(arg.Fields, bindgen.Field{Name: m.name, Offset: m.Offset, Arg: field})
	}
	return arg, err
}
