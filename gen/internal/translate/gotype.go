package translate

import (
	"fmt"
	"strconv"

	"github.com/purecuda/purecuda/gen/internal/cxx"
)

// goType is a Go type in the file being written.
type goType struct {
	expr  string
	align int // at most what Go aligns it to
}

// role is how a value reaches the device, which decides what its pointers are.
type role int

const (
	// inMemory is a value that is copied bit for bit. Its pointers are addresses.
	inMemory role = iota
	// asArgument is a value that a launcher passes piece by piece. Its pointers
	// and descriptors carry their allocations.
	asArgument
)

// address is a device pointer in memory.
var address = goType{"uint64", 8}

// toolkitTypes are the toolkit's types that are a single number. Go has no
// narrow floats, so those are their bits.
var toolkitTypes = map[string]goType{
	"__half": {"uint16", 2}, "__half2": {"[2]uint16", 2},
	"__nv_bfloat16": {"uint16", 2}, "__nv_bfloat162": {"[2]uint16", 2},
	"__nv_fp8_e4m3": {"uint8", 1}, "__nv_fp8_e5m2": {"uint8", 1},
	"cuFloatComplex": {"complex64", 4}, "cuDoubleComplex": {"complex128", 8},
}

// halfTypes are the types of package half that Config.Half gives instead.
var halfTypes = map[string]struct{ axes, name string }{
	"__half": {"", "Float16"}, "__half2": {"[2]", "Float16"},
	"__nv_bfloat16": {"", "BFloat16"}, "__nv_bfloat162": {"[2]", "BFloat16"},
}

const halfPackage = "github.com/purecuda/purecuda/half"

// goType returns the Go type for t, declaring it if need be. An unnamed struct,
// union or enum is named after hint, which is where it is used.
func (tr *translator) goType(t *cxx.Type, r role, hint string) (goType, error) {
	if s, ok := tr.substitution(t); ok {
		return tr.substitute(s, t), nil
	}
	if half, ok := halfTypes[t.Name]; ok && tr.Half {
		return goType{half.axes + tr.file.Qualifier(halfPackage) + "." + half.name, 2}, nil
	}
	if known, ok := toolkitTypes[t.Name]; ok {
		return known, nil
	}
	if t.IsVector() {
		t = &cxx.Type{Kind: cxx.Array, Elem: t.Fields[0].Type, Len: len(t.Fields)}
	}
	switch t.Kind {
	case cxx.Typedef, cxx.Const:
		return tr.goType(t.Elem, r, hint)
	case cxx.Bool, cxx.Signed, cxx.Unsigned, cxx.Float:
		return basic(t)
	case cxx.Array:
		elem, err := tr.goType(t.Elem, r, hint)
		return goType{fmt.Sprintf("[%d]%s", t.Len, elem.expr), elem.align}, err
	case cxx.Pointer:
		if r == inMemory && t.Elem.Underlying().Kind != cxx.Unsupported {
			return address, nil
		}
		return tr.generic("devmem", "Mem", t.Elem, hint)
	case cxx.Struct, cxx.Union, cxx.Enum:
		if t.View == nil {
			return tr.declare(t, r, hint)
		}
		if r == inMemory {
			return tr.declare(t.View.Instance, r, hint)
		}
		if t.View.Name == "Tagged" {
			return goType{expr: "views.Tagged"}, nil
		}
		return tr.generic("views", t.View.Name, t.View.Elem, hint)
	case cxx.Opaque:
		return goType{"byte", 1}, nil
	default:
		return goType{}, inexpressible(t.Name)
	}
}

func inexpressible(what string) error { return fmt.Errorf("cannot express %s in Go", what) }

// generic instantiates one of purecuda's generic types with an element type.
func (tr *translator) generic(pkg, name string, elem *cxx.Type, hint string) (goType, error) {
	t, err := tr.goType(elem, inMemory, hint)
	if err != nil {
		return goType{}, err
	}
	return goType{expr: pkg + "." + name + "[" + t.expr + "]"}, nil
}

func basic(t *cxx.Type) (goType, error) {
	bits := strconv.Itoa(8 * t.Size)
	switch {
	case t.Kind == cxx.Bool:
		return goType{"bool", 1}, nil
	case t.Name == "char": // signed on x86 and unsigned on Arm
		return goType{"byte", 1}, nil
	case t.Kind == cxx.Float && t.Size != 4 && t.Size != 8:
		return goType{}, inexpressible(t.Name)
	case t.Kind == cxx.Float:
		return goType{"float" + bits, t.Size}, nil
	case t.Size == 16:
		return goType{"[2]uint64", 8}, nil
	case t.Kind == cxx.Signed:
		return goType{"int" + bits, t.Size}, nil
	default:
		return goType{"uint" + bits, t.Size}, nil
	}
}

// resolve is t without its typedefs and const, or nil if the user has
// substituted a type for it.
func (tr *translator) resolve(t *cxx.Type) *cxx.Type {
	for ; ; t = t.Elem {
		if _, ok := tr.substitution(t); ok {
			return nil
		}
		if t.Kind != cxx.Typedef && t.Kind != cxx.Const {
			return t
		}
	}
}

// holdsMemory reports whether t has a pointer that an argument tracks. One in a
// union is not tracked, since nothing says that it is the member in use.
func (tr *translator) holdsMemory(t *cxx.Type) bool {
	switch t = tr.resolve(t); {
	case t == nil:
		return false
	case t.Kind == cxx.Array:
		return t.Len > 0 && tr.holdsMemory(t.Elem)
	case t.Kind == cxx.Struct:
		for _, f := range t.Fields {
			if tr.holdsMemory(f.Type) {
				return true
			}
		}
	}
	return t.Kind == cxx.Pointer || t.View != nil
}
