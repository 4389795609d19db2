package frontend

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/loader"
)

const wordSize = 8

// fieldsOf returns the fields of a struct, or the parts of a tuple, which is laid out like one.
func fieldsOf(t types.Type) []*types.Var {
	if tuple, ok := t.(*types.Tuple); ok {
		return slices.Collect(tuple.Variables())
	}
	return slices.Collect(t.Underlying().(*types.Struct).Fields())
}

func offsetOf(t types.Type, field int) int64 { return loader.Sizes.Offsetsof(fieldsOf(t))[field] }

func sizeOf(t types.Type) int64 { return loader.Sizes.Sizeof(types.Default(t)) }

func alignOf(t types.Type) int64 { return loader.Sizes.Alignof(types.Default(t)) }

// elemOf returns the element type of a pointer, slice, array or string.
func elemOf(t types.Type) types.Type {
	if is(t, types.IsString) {
		return types.Typ[types.Byte]
	}
	return t.Underlying().(interface{ Elem() types.Type }).Elem()
}

// is reports whether t is a basic type with one of the properties in info.
func is(t types.Type, info types.BasicInfo) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&info != 0
}

func isA[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

func isSigned(t types.Type) bool { return is(t, types.IsInteger) && !is(t, types.IsUnsigned) }

func isUnsafePointer(t types.Type) bool { return t.Underlying() == types.Typ[types.UnsafePointer] }

// anyPart reports whether match holds for a part of t that is no array, struct or tuple.
func anyPart(t types.Type, match func(types.Type) bool) bool {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return anyPart(u.Elem(), match)
	case *types.Struct, *types.Tuple:
		return slices.ContainsFunc(fieldsOf(t), func(f *types.Var) bool { return anyPart(f.Type(), match) })
	}
	return match(t)
}

// HasPointers reports whether a value of type t holds anything but numbers and bools.
func HasPointers(t types.Type) bool {
	return anyPart(t, func(t types.Type) bool { return !is(t, types.IsNumeric|types.IsBoolean) })
}

// isShallow reports whether all that t points at is free of pointers. Functions and interfaces are not shallow.
func isShallow(t types.Type) bool {
	return !anyPart(t, func(t types.Type) bool {
		if isA[*types.Pointer](t) || isA[*types.Slice](t) {
			return HasPointers(elemOf(t))
		}
		return !is(t, types.IsNumeric|types.IsBoolean|types.IsString)
	})
}

// satisfies reports whether an interface with the dynamic type passes an assertion to the asserted type.
func satisfies(dynamic, asserted types.Type) bool {
	if iface, ok := asserted.Underlying().(*types.Interface); ok {
		return types.Implements(dynamic, iface)
	}
	return types.Identical(dynamic, asserted)
}

// typeName spells t as the Go runtime does in its messages.
func typeName(t types.Type) string {
	if iface, ok := types.Unalias(t).(*types.Interface); ok && iface.Empty() {
		return "interface {}"
	}
	if basic, ok := types.Unalias(t).(*types.Basic); ok {
		t = types.Typ[basic.Kind()] // uint8 for byte
	}
	return types.TypeString(types.Unalias(t), (*types.Package).Name)
}

// packageOf returns the package that declares fn, or nil for a wrapper that go/ssa made.
func packageOf(fn *ssa.Function) *types.Package {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	if origin := fn.Origin(); origin != nil {
		fn = origin
	}
	if fn.Pkg == nil {
		return nil
	}
	return fn.Pkg.Pkg
}

// qualifiedName returns a name such as math/bits.Add64, without type arguments.
func qualifiedName(fn *ssa.Function) string {
	if origin := fn.Origin(); origin != nil {
		fn = origin
	}
	return fn.String()
}

// displayName returns a name for messages, such as fr.Element.Mul.
func displayName(fn *ssa.Function) string {
	if fn.Parent() != nil {
		if fn.Synthetic == "range-over-func yield" {
			return "a loop's body in " + displayName(outermost(fn))
		}
		return "a function literal in " + displayName(outermost(fn))
	}
	obj, ok := fn.Object().(*types.Func)
	if !ok || obj.Pkg() == nil {
		return fn.Name()
	}
	if recv := obj.Signature().Recv(); recv != nil {
		t := types.Unalias(recv.Type())
		if p, ok := t.(*types.Pointer); ok {
			t = types.Unalias(p.Elem())
		}
		if named, ok := t.(*types.Named); ok {
			return obj.Pkg().Name() + "." + named.Obj().Name() + "." + obj.Name()
		}
	}
	return obj.Pkg().Name() + "." + obj.Name()
}

func outermost(fn *ssa.Function) *ssa.Function {
	for fn.Parent() != nil {
		fn = fn.Parent()
	}
	return fn
}
