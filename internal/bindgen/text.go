package bindgen

import (
	"fmt"
	"strconv"
	"strings"
)

// lineWidth is the length past which a list is broken over lines.
const lineWidth = 120

// Text is Go source that go/format has yet to indent.
type Text struct{ strings.Builder }

// Linef writes a line.
func (t *Text) Linef(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

// List writes items between before and after, on one line if they fit.
func (t *Text) List(before string, items []string, after string) {
	if line := before + strings.Join(items, ", ") + after; len(line) <= lineWidth {
		t.Linef("%s", line)
		return
	}
	t.Linef("%s", before)
	line := ""
	for _, item := range items {
		if line != "" && len(line)+len(item) > lineWidth-len("\t\t, ")-8 {
			t.Linef("%s", line)
			line = ""
		}
		line += item + ", "
	}
	t.Linef("%s\n%s", line, after)
}

// Comment writes doc as a comment. The space keeps it from being a directive.
func (t *Text) Comment(doc string) {
	for line := range strings.Lines(doc) {
		t.Linef("// %s", strings.TrimSuffix(line, "\n"))
	}
}

// Printable makes a file's name safe in a comment.
func Printable(name string) string {
	quoted := strconv.QuoteToGraphic(name)
	return quoted[1 : len(quoted)-1]
}
