package debuginfo

import (
	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/ptx/include"
)

// viewOf describes t if it is one of the device header's descriptors. It goes
// by the file, since nvcc 13.0 does not record the namespace.
func viewOf(t *cxx.Type) *cxx.View {
	if t.File != include.Name || len(t.Fields) == 0 {
		return nil
	}
	data := t.Fields[0].Type.Underlying()
	switch _, name, _ := cxx.SplitName(t.Name); name {
	case "Vector", "Matrix", "PtrAndStride", "Wrapping", "Planar", "Array":
		return &cxx.View{Name: name, Elem: data.Elem}
	case "Tagged":
		// data is a union of the pointer and of the list of member types.
		if len(data.Fields) == 2 {
			return &cxx.View{Name: name, Elem: data.Fields[0].Type.Elem, Members: memberSizes(data.Fields[1].Type)}
		}
	}
	return nil
}

// memberSizes walks the header's detail::Members, each link of which points to
// as many bytes as one member type has.
func memberSizes(list *cxx.Type) []int {
	var sizes []int
	for _, f := range list.Underlying().Fields {
		if t := f.Type.Underlying(); t.Kind == cxx.Pointer {
			sizes = append(sizes, t.Elem.Size)
		} else {
			sizes = append(sizes, memberSizes(t)...)
		}
	}
	return sizes
}
