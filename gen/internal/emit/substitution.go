package emit

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/naming"
)

// Substitution puts a Go type of the user's in the place of a C++ type.
type Substitution struct {
	CType      string
	ImportPath string // empty for a predeclared type or one of the same package
	Name       string
}

var validImportPath = regexp.MustCompile(`^[\w~+-][\w~+./-]*$`)

// ParseSubstitution reads CTYPE=IMPORTPATH.NAME or CTYPE=NAME.
func ParseSubstitution(text string) (Substitution, error) {
	ctype, name, _ := strings.Cut(text, "=")
	s := Substitution{CType: strings.TrimSpace(ctype), Name: strings.TrimSpace(name)}
	valid := s.CType != ""
	if dot := strings.LastIndex(s.Name, "."); dot >= 0 {
		s.ImportPath, s.Name = s.Name[:dot], s.Name[dot+1:]
		valid = valid && validImportPath.MatchString(s.ImportPath) && token.IsExported(s.Name)
	}
	if !valid || !token.IsIdentifier(s.Name) {
		return Substitution{}, errors.New("want CTYPE=IMPORTPATH.NAME, such as Fp=example.com/field.Element, or CTYPE=NAME")
	}
	return s, nil
}

// substitution finds what the user gave for t. A template's name alone stands
// for all of its instances, and namespaces count only where both sides have one.
func (e *emitter) substitution(t *cxx.Type) (Substitution, bool) {
	if t.Name == "" || t.Kind == cxx.Unsupported {
		return Substitution{}, false
	}
	scope, base, _ := cxx.SplitName(t.Name)
	for _, name := range []string{cxx.BareName(t.Name), base} {
		for _, s := range e.Types {
			wanted, _, _ := cxx.SplitName(s.CType)
			if cxx.BareName(s.CType) == name && (wanted == "" || scope == "" || strings.HasSuffix("::"+scope, "::"+wanted)) {
				return s, true
			}
		}
	}
	return Substitution{}, false
}

func (e *emitter) isLocal(s Substitution) bool {
	return s.ImportPath == "" || s.ImportPath == e.Package.ImportPath
}

// substitute imports the user's type and has the Go compiler check its size.
func (e *emitter) substitute(s Substitution, t *cxx.Type) goType {
	e.substituted[s] = true
	expr := s.Name
	if !e.isLocal(s) {
		expr = e.importName(s.ImportPath) + "." + s.Name
	}
	if check := sizeCheck(expr, t); t.Size > 0 && !slices.Contains(e.checks, check) {
		e.checks = append(e.checks, check)
	}
	return goType{expr, 1}
}

func sizeCheck(expr string, t *cxx.Type) string {
	return fmt.Sprintf("_ [%d]byte = [unsafe.Sizeof([1]%s{})]byte{} // sizeof(%s)", t.Size, expr, cmp.Or(cxx.BareName(t.Name), expr))
}

var majorVersion = regexp.MustCompile(`[./]v\d+$`)

// importName imports a user's package under a name of its own, since the path
// does not say for certain what the package is called.
func (e *emitter) importName(importPath string) string {
	if name := path.Base(importPath); ownImports[name] == importPath {
		return name
	}
	if e.imports[importPath] == "" {
		name := strings.ToLower(naming.Param(path.Base(majorVersion.ReplaceAllString(importPath, ""))))
		e.imports[importPath] = e.names.Claim(name, name+"pkg")
	}
	return e.imports[importPath]
}
