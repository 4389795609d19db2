package bindgen

import (
	"fmt"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"regexp"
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

const ownModule = "github.com/purecuda/purecuda/"

var majorVersion = regexp.MustCompile(`[./]v\d+$`)

// Qualifier returns the name by which the file refers to a package, or "" for
// its own. A package of the user's is imported under an explicit name, since its
// path does not say for certain what it is called. Only those that the file
// mentions in the end are imported.
func (f *File) Qualifier(importPath string) string {
	if importPath == "" || importPath == f.pkg.ImportPath {
		return ""
	}
	if name := path.Base(importPath); ownImports[name] == importPath && !f.declares(name) {
		return name
	}
	if f.imports[importPath] == "" {
		name := strings.ToLower(ParamName(path.Base(majorVersion.ReplaceAllString(importPath, ""))))
		f.imports[importPath] = f.Names.Claim(name, name+"pkg")
	}
	return f.imports[importPath]
}

func (f *File) declares(name string) bool {
	_, ok := f.pkg.Declared[name]
	return ok
}

// importBlock imports the packages that body mentions.
func (f *File) importBlock(body string) string {
	used := qualifiers(body)
	names := map[string]string{"embed": "_"}
	for name, path := range ownImports {
		if used[name] && !f.declares(name) {
			names[path] = ""
		}
	}
	for path, name := range f.imports {
		if used[name] && (name == path || strings.HasPrefix(path, ownModule) && strings.HasSuffix(path, "/"+name)) {
			names[path] = ""
		} else if used[name] {
			names[path] = name
		}
	}
	var standard, others Text
	for _, path := range slices.Sorted(maps.Keys(names)) {
		group := &standard
		if host, _, _ := strings.Cut(path, "/"); strings.Contains(host, ".") {
			group = &others
		}
		group.Linef("%s %q", names[path], path)
	}
	return fmt.Sprintf("import (\n%s\n%s)\n", standard.String(), others.String())
}

// qualifiers returns the identifiers that begin a selector.
func qualifiers(source string) map[string]bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	found := map[string]bool{}
	candidate, previous := "", token.ILLEGAL
	for _, tok, text := s.Scan(); tok != token.EOF; _, tok, text = s.Scan() {
		if tok == token.PERIOD && previous == token.IDENT {
			found[candidate] = true
		}
		if candidate = text; previous == token.PERIOD {
			candidate = ""
		}
		previous = tok
	}
	return found
}
