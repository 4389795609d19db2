package emit

import (
	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/naming"
)

// variable writes the function that returns v's memory on a device: an array's
// elements, or else the one value. A variable that Go cannot express is its
// bytes, since most variables are the kernels' own business.
func (e *emitter) variable(v cxx.Variable) {
	elem := v.Type
	if t := e.resolve(elem); t != nil && t.Kind == cxx.Array {
		elem = t.Elem
	}
	typ, err := e.goType(elem, inMemory, v.Name)
	if err != nil {
		typ.expr = "byte"
	}
	name := e.names.Claim(e.Prefix + naming.Function(v.Name) + "Var")
	slice := "devmem.Slice[" + typ.expr + "]"
	// The comment describes the variable, so its first word is not the function's name.
	e.funcs.doc(name, cxx.Decl{Doc: v.Doc}, "returns dev's copy of "+v.Name+" in "+printable(v.File))
	e.funcs.linef(`func %s(dev *driver.Device) (%s, error) {
		mod, err := %s.On(dev)
		if err != nil {
			return %[2]s{}, err
		}
		return devmem.Global[%[4]s](mod, %[5]q)
	}
	`, name, slice, e.module, typ.expr, v.Symbol)
}
