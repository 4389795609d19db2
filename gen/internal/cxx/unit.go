// Package cxx models what a compiled source offers its host: kernels, variables
// and their C++ types. The readers of debug information and of PTX build the
// model, and the Go emitter consumes it.
package cxx

import (
	"regexp"
	"strconv"
)

// Unit is one compiled source.
type Unit struct {
	Kernels   []Kernel
	Variables []Variable
}

// Decl is what every declaration has.
type Decl struct {
	Name string // with its namespaces where they are known, and template arguments
	File string // the base name of the file that declares it
	Line int    // in that file; 0 if it is not known
	Doc  string // its comment, without comment marks
}

// Kernel is a __global__ function.
type Kernel struct {
	Decl
	Symbol string // its name in the PTX
	Params []Param
}

// ParamName returns the name of parameter i, or else its number, for a message.
func (k Kernel) ParamName(i int) string {
	if k.Params[i].Name == "" {
		return strconv.Itoa(i + 1)
	}
	return k.Params[i].Name
}

// Param is a kernel's parameter. Name may be empty, or shared with others of a pack.
type Param struct {
	Name string
	Type *Type
}

// Variable is a __device__ or __constant__ variable.
type Variable struct {
	Decl
	Symbol string
	Type   *Type
}

// Kind is the form of a Type.
type Kind int

// The forms of types.
const (
	Unsupported Kind = iota // Name says what it is, such as "a reference"
	Opaque                  // void, or a struct that is declared but not defined
	Unknown                 // what a pointer in bare PTX points to
	Bool
	Signed
	Unsigned
	Float
	Enum
	Pointer // to Elem
	Array   // of Len Elem
	Struct
	Union
	Typedef // for Elem
	Const   // Elem
)

// Type is a C++ type. An unnamed one has an empty Name.
type Type struct {
	Decl
	Kind   Kind
	Size   int // in bytes
	Align  int // what alignas asks of it, or of a member; 0 if nothing
	Pack   int // the most that the members of a packed record are aligned to; else 0
	Elem   *Type
	Len    int
	Fields []Field // of a Struct or Union, with those of its bases
	Values []Value // of an Enum
	View   *View   // set for a Struct that is a descriptor of the device header
}

// Field is a data member. Only an anonymous union has no Name.
type Field struct {
	Name, Doc string
	Line      int
	Offset    int
	Type      *Type
}

// Value is an enumerator.
type Value struct {
	Name, Doc string
	Value     int64
}

// View describes a descriptor of the device header.
type View struct {
	Name     string // such as "Matrix"
	Elem     *Type
	Members  []int // of a Tagged: the size of each member type
	Align    int   // of a Tagged: the largest alignment of those
	Instance *Type // the descriptor, which all spellings of Elem share
}

// Underlying is t without its typedefs and const.
func (t *Type) Underlying() *Type {
	for t.Kind == Typedef || t.Kind == Const {
		t = t.Elem
	}
	return t
}

// Innermost is t without its typedefs, const, pointers and arrays.
func (t *Type) Innermost() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

var vectorName = regexp.MustCompile(`^(u?(char|short|int|long|longlong)|float|double)[1-4](_16a|_32a)?$|^dim3$`)

// IsVector reports whether t is one of CUDA's vector types, such as float4.
func (t *Type) IsVector() bool {
	return t.Kind == Struct && t.File == "vector_types.h" && vectorName.MatchString(t.Name)
}

// Alignment is C++'s alignof.
func (t *Type) Alignment() int {
	switch t.Kind {
	case Typedef, Const, Array:
		if t.Align == 0 {
			return t.Elem.Alignment()
		}
	case Struct, Union:
		align := 1
		for _, f := range t.Fields {
			align = max(align, f.Type.Alignment())
		}
		if t.Pack > 0 {
			align = min(align, t.Pack)
		}
		return min(max(align, t.Align), t.Size&-t.Size)
	case Bool, Signed, Unsigned, Float, Enum, Pointer:
		return t.Size
	}
	return max(t.Align, 1)
}

// IsConst reports whether an object of type t cannot be written.
func (t *Type) IsConst() bool {
	for t.Kind == Typedef || t.Kind == Array {
		t = t.Elem
	}
	return t.Kind == Const
}

// String spells t roughly as C++ does.
func (t *Type) String() string {
	switch t.Kind {
	case Const:
		return "const " + t.Elem.String()
	case Pointer:
		return t.Elem.String() + "*"
	case Array:
		return t.Elem.String() + "[]"
	default:
		return t.Name
	}
}
