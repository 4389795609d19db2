package bindgen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// Package is what there is of a Go package besides the file being generated.
type Package struct {
	Name       string // empty if the folder has no Go file
	ImportPath string // empty outside a module
	Declared   map[string]Declaration
}

// Declaration is a name that another file of the package declares.
type Declaration struct {
	File    string
	TypeDoc string // the doc comment, if it is a type that the same generator wrote
}

// ReadPackage reads the package that goFile is or will be a part of. It refuses
// a goFile that generator did not write, since that is about to be replaced.
func ReadPackage(generator, goFile string) (Package, error) {
	dir, err := filepath.Abs(filepath.Dir(goFile))
	if err != nil {
		return Package{}, err
	}
	pkg := Package{ImportPath: importPathOf(dir), Declared: map[string]Declaration{}}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Package{}, err
	}
	ownName := ""
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || name[0] == '_' || name[0] == '.' {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return Package{}, err
		}
		generated := strings.HasPrefix(strings.TrimPrefix(string(text), "\uFEFF"), marker(generator))
		// A file that is being edited may not parse; what does parse is enough.
		file, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.ParseComments|parser.SkipObjectResolution)
		switch {
		case name == filepath.Base(goFile) && !generated && len(text) > 0:
			return Package{}, fmt.Errorf("%s was not written by %s: move it, or choose another name with -o", goFile, generator)
		case name == filepath.Base(goFile):
			ownName = file.Name.Name
		case file.Name.Name != "" && !isIgnored(file):
			pkg.Name = file.Name.Name
			pkg.add(name, file, generated)
		}
	}
	if pkg.Name == "" {
		pkg.Name = ownName
	}
	return pkg, nil
}

func isIgnored(file *ast.File) bool {
	for _, group := range file.Comments {
		for _, c := range group.List {
			if expr, err := constraint.Parse(c.Text); err == nil && c.Pos() < file.Package && expr.String() == "ignore" {
				return true
			}
		}
	}
	return false
}

func (p *Package) add(name string, file *ast.File, generated bool) {
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			if d.Recv == nil {
				p.Declared[d.Name.Name] = Declaration{File: name}
			}
		case *ast.GenDecl:
			doc := ""
			if generated {
				doc = d.Doc.Text()
			}
			for _, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.TypeSpec:
					p.Declared[s.Name.Name] = Declaration{File: name, TypeDoc: doc}
				case *ast.ValueSpec:
					for _, id := range s.Names {
						p.Declared[id.Name] = Declaration{File: name}
					}
				}
			}
		}
	}
}

var moduleLine = regexp.MustCompile(`(?m)^\x{FEFF}?\s*module\s+"?([^\s"]+)`)

func importPathOf(dir string) string {
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if m := moduleLine.FindSubmatch(text); err == nil && m != nil {
		return string(m[1])
	}
	if parent := filepath.Dir(dir); parent != dir {
		if above := importPathOf(parent); above != "" {
			return path.Join(above, filepath.Base(dir))
		}
	}
	return ""
}
