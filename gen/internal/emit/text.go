package emit

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
)

// lineWidth is the length past which a list is broken over lines.
const lineWidth = 120

// text is Go source that go/format has yet to indent.
type text struct{ strings.Builder }

func (t *text) linef(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

// list writes items between before and after, on one line if they fit.
func (t *text) list(before string, items []string, after string) {
	if line := before + strings.Join(items, ", ") + after; len(line) <= lineWidth {
		t.linef("%s", line)
		return
	}
	t.linef("%s", before)
	line := ""
	for _, item := range items {
		if line != "" && len(line)+len(item) > lineWidth-len("\t\t, ")-8 {
			t.linef("%s", line)
			line = ""
		}
		line += item + ", "
	}
	t.linef("%s\n%s", line, after)
}

// comment writes doc as a comment. The space keeps it from being a directive.
func (t *text) comment(doc string) {
	for line := range strings.Lines(doc) {
		t.linef("// %s", strings.TrimSuffix(line, "\n"))
	}
}

// doc writes a doc comment that starts with name, as Go's do. It has the C++
// comment and a sentence that says what name does, such as "launches f in f.cu".
func (t *text) doc(name string, decl cxx.Decl, does string) {
	_, base, _ := cxx.SplitName(decl.Name)
	switch renamed, ok := rename(decl.Doc, base, name); {
	case ok:
		t.comment(renamed + "\n\nIt " + does + ".")
	case decl.Doc != "":
		t.comment(name + " " + does + ".\n\n" + decl.Doc)
	default:
		t.comment(name + " " + does + ".")
	}
}

// memberDoc writes the comment of a field or an enumerator.
func (t *text) memberDoc(name, cName, doc string) {
	renamed, _ := rename(doc, cName, name)
	t.comment(renamed)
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
func origin(decl cxx.Decl) string { return cxx.BareName(decl.Name) + " in " + printable(decl.File) }

// printable makes a file's name safe in a comment.
func printable(name string) string {
	quoted := strconv.QuoteToGraphic(name)
	return quoted[1 : len(quoted)-1]
}
