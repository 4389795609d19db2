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
		return &cxx.View{Name: name, Elem: data.Elem, Instance: t}
	case "Tagged":
		// data is a union of the pointer and of the list of member types.
		if len(data.Fields) == 2 {
			view := &cxx.View{Name: name, Elem: data.Fields[0].Type.Elem, Instance: t}
			addMembers(view, data.Fields[1].Type)
			return view
		}
	}
	return nil
}

// addMembers walks the header's detail::Members, each link of which points to
// as many bytes as one member type has, and to as many as it is aligned to.
func addMembers(view *cxx.View, list *cxx.Type) {
	for _, f := range list.Underlying().Fields {
		switch t := f.Type.Underlying(); f.Name {
		case "first":
			view.Members = append(view.Members, t.Elem.Size)
		case "align":
			view.Align = max(view.Align, t.Elem.Size)
		default:
			addMembers(view, t)
		}
	}
}
