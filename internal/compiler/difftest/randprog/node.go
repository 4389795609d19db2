package randprog

import (
	"regexp"
	"strings"
)

// A node is a piece of a program: its text, in which $0 to $9 stand for its children, or else a list of lines.
//
// What makes a program well defined, such as the mask on an index, is in the text of a node and not in a child.
// So a list may lose any line and an expression may become any other of its type, which is all that [Reduce] does.
type node struct {
	text   string
	kids   []*node
	isList bool
	typ    *typ // of an expression that may be replaced
}

func text(text string, kids ...*node) *node { return &node{text: text, kids: kids} }

func expression(t *typ, text string, kids ...*node) *node {
	return &node{text: text, kids: kids, typ: t}
}

// edits has nodes to write in place of others.
type edits map[*node]*node

func (n *node) write(b *strings.Builder, e edits) {
	for e[n] != nil {
		n = e[n]
	}
	if n.isList {
		for _, line := range n.kids {
			before := b.Len()
			if line.write(b, e); b.Len() > before && !strings.HasSuffix(b.String(), "\n") {
				b.WriteByte('\n')
			}
		}
		return
	}
	for rest := n.text; rest != ""; {
		before, after, found := strings.Cut(rest, "$")
		if b.WriteString(before); !found {
			return
		}
		n.kids[after[0]-'0'].write(b, e)
		rest = after[1:]
	}
}

var labelDeclaration = regexp.MustCompile(`L\d+x: ;?`)

// source returns a file's text, without the labels and imports that it does not use.
func (n *node) source(e edits) string {
	var b strings.Builder
	n.write(&b, e)
	code := b.String()
	if strings.Contains(code, "x: ") {
		code = labelDeclaration.ReplaceAllStringFunc(code, func(declaration string) string {
			if name, _, _ := strings.Cut(declaration, ":"); strings.Count(b.String(), name) == 1 {
				return ""
			}
			return declaration
		})
	}
	header := "package main\n"
	for _, path := range []string{"math", "math/bits", "sync/atomic"} {
		if strings.Contains(code, path[strings.LastIndex(path, "/")+1:]+".") {
			header += `import "` + path + "\"\n"
		}
	}
	return header + code
}
