package translate

import (
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/internal/bindgen"
)

// docComment returns a doc comment that starts with name, as Go's do. It has the
// C++ comment and a sentence that says what name does, such as "launches f in f.cu".
func docComment(name string, decl cxx.Decl, does string) string {
	_, base, _ := cxx.SplitName(decl.Name)
	switch renamed, ok := rename(decl.Doc, base, name); {
	case ok:
		return renamed + "\n\nIt " + does + "."
	case decl.Doc != "":
		return name + " " + does + ".\n\n" + decl.Doc
	default:
		return name + " " + does + "."
	}
}

// memberDoc returns the comment of a field or an enumerator.
func memberDoc(name, cName, doc string) string {
	renamed, _ := rename(doc, cName, name)
	return renamed
}

// rename replaces doc's first word if it is the C++ name.
func rename(doc, cName, goName string) (string, bool) {
	first, rest, ok := strings.Cut(doc, " ")
	if !ok || first == "" || first != cName && first != cName+"()" && first != goName {
		return doc, false
	}
	return goName + " " + rest, true
}

// origin says where a declaration is, in the same words for every nvcc.
func origin(decl cxx.Decl) string {
	return cxx.BareName(decl.Name) + " in " + bindgen.Printable(decl.File)
}
