package translate

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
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
func (c *Config) substitution(t *cxx.Type) (Substitution, bool) {
	if t.Name == "" || t.Kind == cxx.Unsupported {
		return Substitution{}, false
	}
	scope, base, _ := cxx.SplitName(t.Name)
	for _, name := range []string{cxx.BareName(t.Name), base} {
		for _, s := range c.Types {
			wanted, _, _ := cxx.SplitName(s.CType)
			if cxx.BareName(s.CType) == name && (wanted == "" || scope == "" || strings.HasSuffix("::"+scope, "::"+wanted)) {
				return s, true
			}
		}
	}
	return Substitution{}, false
}

// IsReplaced reports whether t's name decides its Go type.
func (c *Config) IsReplaced(t *cxx.Type) bool {
	_, substituted := c.substitution(t)
	_, known := toolkitTypes[t.Name]
	return substituted || known
}

func (tr *translator) isLocal(s Substitution) bool {
	return s.ImportPath == "" || s.ImportPath == tr.Package.ImportPath
}

// substitute imports the user's type and has the Go compiler check its size.
func (tr *translator) substitute(s Substitution, t *cxx.Type) goType {
	tr.substituted[s] = true
	expr := s.Name
	if pkg := tr.file.Qualifier(s.ImportPath); pkg != "" {
		expr = pkg + "." + s.Name
	}
	if check := sizeCheck(expr, t); t.Size > 0 && !slices.Contains(tr.checks, check) {
		tr.checks = append(tr.checks, check)
	}
	return goType{expr, 1}
}

func sizeCheck(expr string, t *cxx.Type) string {
	return fmt.Sprintf("_ [%d]byte = [unsafe.Sizeof([1]%s{})]byte{} // sizeof(%s)", t.Size, expr, cmp.Or(cxx.BareName(t.Name), expr))
}
