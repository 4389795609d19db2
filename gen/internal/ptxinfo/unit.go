// Package ptxinfo reads kernels' signatures from bare PTX, which gives the
// width of each parameter and neither its name nor its C++ type.
package ptxinfo

import (
	"strconv"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
	"github.com/purecuda/purecuda/internal/ptx/syntax/demangle"
)

// Unit describes the kernels in the text of the named file.
func Unit(file string, text []byte) (*cxx.Unit, error) {
	module, err := syntax.Parse(text)
	if err != nil { // a driver may take what Parse does not; a pointer then shows as one only if it is declared so
		if module, err = syntax.Skim(text); err != nil {
			return nil, err
		}
	}
	unit := &cxx.Unit{}
	for _, f := range module.Functions {
		if !f.Entry || f.Body == nil {
			continue
		}
		kernel := cxx.Kernel{Decl: cxx.Decl{Name: demangle.Name(f.Name), File: file}, Symbol: f.Name}
		pointers := pointerParams(f)
		for i, p := range f.Signature().Params {
			pointee := f.Params[i].Pointee
			isPointer := pointers[p.Name] || pointee > 0 && p.Size == 8
			kernel.Params = append(kernel.Params, cxx.Param{Type: paramType(p, isPointer, pointee)})
		}
		unit.Kernels = append(unit.Kernels, kernel)
	}
	return unit, nil
}

// paramType returns the type of p. If that is a pointer, align is what it states for its memory, or 0.
func paramType(p syntax.Param, pointer bool, align int) *cxx.Type {
	switch {
	case p.Array || p.Size > 8:
		char := &cxx.Type{Kind: cxx.Unsigned, Decl: cxx.Decl{Name: "char"}, Size: 1}
		return &cxx.Type{Kind: cxx.Array, Elem: char, Len: p.Size, Size: p.Size}
	case pointer:
		return &cxx.Type{Kind: cxx.Pointer, Elem: &cxx.Type{Kind: cxx.Unknown, Align: align}, Size: p.Size}
	}
	kind, name := cxx.Unsigned, "uint"
	if p.Type == "f32" || p.Type == "f64" {
		kind, name = cxx.Float, "float"
	} else if p.Type[0] == 's' {
		kind, name = cxx.Signed, "int"
	}
	return &cxx.Type{Kind: kind, Decl: cxx.Decl{Name: name + strconv.Itoa(8*p.Size)}, Size: p.Size}
}
