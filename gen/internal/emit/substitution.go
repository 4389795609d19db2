package emit

import (
	"errors"
	"go/token"
	"regexp"
	"strings"
)

// Substitution puts a Go type of the user's in the place of a C++ type.
type Substitution struct {
	CType      string
	ImportPath string // empty for a predeclared type or one of the same package
	Name       string
}

var importPath = regexp.MustCompile(`^[\w~+-][\w~+./-]*$`)

// ParseSubstitution reads CTYPE=IMPORTPATH.NAME or CTYPE=NAME.
func ParseSubstitution(text string) (Substitution, error) {
	ctype, name, _ := strings.Cut(text, "=")
	s := Substitution{CType: strings.TrimSpace(ctype), Name: strings.TrimSpace(name)}
	valid := s.CType != ""
	if dot := strings.LastIndex(s.Name, "."); dot >= 0 {
		s.ImportPath, s.Name = s.Name[:dot], s.Name[dot+1:]
		valid = valid && importPath.MatchString(s.ImportPath) && token.IsExported(s.Name)
	}
	if !valid || !token.IsIdentifier(s.Name) {
		return Substitution{}, errors.New("want CTYPE=IMPORTPATH.NAME, such as Fp=example.com/field.Element, or CTYPE=NAME")
	}
	return s, nil
}
