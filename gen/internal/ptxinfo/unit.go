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
	outline, err := syntax.Scan(text)
	if err != nil {
		return nil, err
	}
	// A driver may take what Parse does not. Pointers then show as integers.
	pointers := map[string]map[string]bool{}
	if module, err := syntax.Parse(text); err == nil {
		for _, f := range module.Functions {
			if f.Entry && f.Body != nil {
				pointers[f.Name] = pointerParams(f)
			}
		}
	}
	unit := &cxx.Unit{}
	for _, signature := range outline.Kernels {
		kernel := cxx.Kernel{Decl: cxx.Decl{Name: demangle.Name(signature.Name), File: file}, Symbol: signature.Name}
		for _, p := range signature.Params {
			kernel.Params = append(kernel.Params, cxx.Param{Type: paramType(p, pointers[signature.Name][p.Name])})
		}
		unit.Kernels = append(unit.Kernels, kernel)
	}
	return unit, nil
}

func paramType(p syntax.Param, pointer bool) *cxx.Type {
	switch {
	case p.Array || p.Size > 8:
		char := &cxx.Type{Kind: cxx.Unsigned, Decl: cxx.Decl{Name: "char"}, Size: 1}
		return &cxx.Type{Kind: cxx.Array, Elem: char, Len: p.Size, Size: p.Size}
	case pointer:
		return &cxx.Type{Kind: cxx.Pointer, Elem: &cxx.Type{Kind: cxx.Unknown}, Size: p.Size}
	}
	kind, name := cxx.Unsigned, "uint"
	if p.Type == "f32" || p.Type == "f64" {
		kind, name = cxx.Float, "float"
	} else if p.Type[0] == 's' {
		kind, name = cxx.Signed, "int"
	}
	return &cxx.Type{Kind: kind, Decl: cxx.Decl{Name: name + strconv.Itoa(8*p.Size)}, Size: p.Size}
}
