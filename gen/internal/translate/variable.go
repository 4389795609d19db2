package translate

import (
	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/naming"
	"github.com/purecuda/purecuda/internal/bindgen"
)

// variable writes the function that returns v's memory on a device: an array's
// elements, or else the one value. A variable that Go cannot express is its
// bytes, since most variables are the kernels' own business.
func (tr *translator) variable(v cxx.Variable) {
	elem := v.Type
	if t := tr.resolve(elem); t != nil && t.Kind == cxx.Array {
		elem = t.Elem
	}
	typ, err := tr.goType(elem, inMemory, v.Name)
	if err != nil {
		typ.expr = "byte"
	}
	name := tr.file.Names.Claim(tr.Prefix + naming.Function(v.Name) + "Var")
	// The comment describes the variable, so its first word is not the function's name.
	does := "returns dev's copy of " + v.Name + " in " + bindgen.Printable(v.File)
	if v.Type.IsConst() {
		does += ", which is read-only"
	}
	doc := docComment(name, cxx.Decl{Doc: v.Doc}, does)
	tr.module.AddGlobal(bindgen.Global{Name: name, Doc: doc, Symbol: v.Symbol, Elem: typ.expr, ReadOnly: v.Type.IsConst()})
}
