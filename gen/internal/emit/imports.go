package emit

import (
	"fmt"
	"go/scanner"
	"go/token"
	"maps"
	"slices"
	"strings"
)

// ownImports are the packages that generated code uses of its own accord, by
// name. Nothing else in the file has one of these names.
var ownImports = map[string]string{
	"structs": "structs",
	"unsafe":  "unsafe",
	"driver":  "github.com/purecuda/purecuda/driver",
	"devmem":  "github.com/purecuda/purecuda/devmem",
	"views":   "github.com/purecuda/purecuda/views",
}

// importBlock imports the packages that body mentions.
func (e *emitter) importBlock(body string) string {
	used := identifiers(body)
	names := map[string]string{"embed": "_"}
	for name, path := range ownImports {
		if used[name] {
			names[path] = ""
		}
	}
	for path, name := range e.imports {
		if used[name] && name == path {
			names[path] = ""
		} else if used[name] {
			names[path] = name
		}
	}
	var standard, others text
	for _, path := range slices.Sorted(maps.Keys(names)) {
		group := &standard
		if host, _, _ := strings.Cut(path, "/"); strings.Contains(host, ".") {
			group = &others
		}
		group.linef("%s %q", names[path], path)
	}
	return fmt.Sprintf("import (\n%s\n%s)\n", standard.String(), others.String())
}

func identifiers(source string) map[string]bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	found := map[string]bool{}
	for _, tok, text := s.Scan(); tok != token.EOF; _, tok, text = s.Scan() {
		if tok == token.IDENT {
			found[text] = true
		}
	}
	return found
}
