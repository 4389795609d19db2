package loader

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// withoutErrors returns the package's syntax without what has errors, since go/ssa takes only correct code.
// It records what it leaves out in Broken and BrokenCode.
func (p *Package) withoutErrors() ([]*ast.File, *types.Info) {
	if !p.suspect {
		return p.Files, p.Info
	}
	p.Broken = map[types.Object]types.Error{}
	f := errorFinder{Package: p, invalid: map[types.Type]bool{}}
	var files []*ast.File
	for _, file := range p.Files {
		clean := *file
		clean.Decls = nil
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				clean.Decls = append(clean.Decls, f.function(decl)...)
			case *ast.GenDecl:
				clean.Decls = append(clean.Decls, f.general(decl))
			}
		}
		p.Info.FileVersions[&clean] = p.Info.FileVersions[file]
		files = append(files, &clean)
	}
	info := *p.Info
	info.InitOrder = slices.DeleteFunc(slices.Clone(info.InitOrder), func(init *types.Initializer) bool {
		return slices.ContainsFunc(init.Lhs, func(v *types.Var) bool {
			_, broken := p.Broken[v]
			return broken
		})
	})
	return files, &info
}

type errorFinder struct {
	*Package
	invalid map[types.Type]bool
}

func (f errorFinder) function(decl *ast.FuncDecl) []ast.Decl {
	err, broken := f.errorIn(decl)
	if !broken {
		return []ast.Decl{decl}
	}
	f.BrokenCode = append(f.BrokenCode, decl)
	obj := f.Info.Defs[decl.Name]
	if obj == nil { // declared twice
		return nil
	}
	f.Broken[obj] = err
	bodiless := *decl
	bodiless.Body = nil
	return []ast.Decl{&bodiless}
}

func (f errorFinder) general(decl *ast.GenDecl) ast.Decl {
	clean := *decl
	clean.Specs = nil
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if f.Info.Defs[spec.Name] != nil {
				clean.Specs = append(clean.Specs, spec)
			}
		case *ast.ValueSpec:
			err, broken := f.errorIn(spec)
			declared := *spec
			declared.Names = slices.DeleteFunc(slices.Clone(spec.Names), func(name *ast.Ident) bool { return f.Info.Defs[name] == nil })
			if broken {
				f.BrokenCode = append(f.BrokenCode, spec)
				for _, name := range declared.Names {
					f.Broken[f.Info.Defs[name]] = err
				}
			}
			clean.Specs = append(clean.Specs, &declared)
		}
	}
	return &clean
}

// errorIn returns the first error in node. The type checker says nothing where code uses a declaration that has an error,
// so such uses are looked for too.
func (f errorFinder) errorIn(node ast.Node) (err types.Error, found bool) {
	if f.Syntax != nil {
		return types.Error{Pos: node.Pos(), Msg: "its package has a syntax error: " + f.Syntax.Error()}, true
	}
	if err, found = f.errorBetween(node.Pos(), node.End()); found {
		return err, true
	}
	ast.Inspect(node, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && !found {
			if obj := f.Info.Uses[id]; obj != nil && f.isInvalidObject(obj) {
				err, found = types.Error{Pos: id.Pos(), Msg: "the declaration of " + id.Name + " has an error" + f.cause(obj)}, true
			}
		}
		return !found
	})
	for n := range ast.Preorder(node) {
		switch n.(type) {
		case *ast.CompositeLit, *ast.CallExpr, *ast.IndexExpr, *ast.SliceExpr:
			if !found && f.Info.TypeOf(n.(ast.Expr)) == nil {
				return types.Error{Pos: n.Pos(), Msg: "this uses a declaration that has an error"}, true
			}
		}
	}
	return err, found
}

func (f errorFinder) errorBetween(start, end token.Pos) (types.Error, bool) {
	for _, err := range f.errs {
		if start <= err.Pos && err.Pos < end {
			return err, true
		}
	}
	return types.Error{}, false
}

// cause returns the error in the declaration of obj after a colon, if that is in this package.
func (f errorFinder) cause(obj types.Object) string {
	for _, file := range f.Files {
		for _, decl := range file.Decls {
			if decl.Pos() <= obj.Pos() && obj.Pos() < decl.End() {
				if err, ok := f.errorBetween(obj.Pos(), decl.End()); ok {
					return ": " + err.Msg
				}
			}
		}
	}
	return ""
}

func (f errorFinder) isInvalidObject(obj types.Object) bool {
	switch obj := obj.(type) {
	case *types.PkgName:
		return !slices.ContainsFunc(slices.Collect(f.importedTypes), func(t *types.Package) bool { return t == obj.Imported() })
	case *types.Builtin, *types.Label, *types.Nil:
		return false
	case *types.Const:
		if obj.Val().Kind() == constant.Unknown {
			return true
		}
	}
	return f.isInvalid(obj.Type())
}

func (p *Package) importedTypes(yield func(*types.Package) bool) {
	for _, imported := range p.imports {
		if !yield(imported.Types) {
			return
		}
	}
}

// isInvalid reports whether a part of t is missing. It does not follow a pointer to a named type:
// code that follows one names a field or copies the whole, and the first is caught as a use, the second when types are laid out.
func (f errorFinder) isInvalid(t types.Type) (invalid bool) {
	if known, ok := f.invalid[t]; ok {
		return known
	}
	f.invalid[t] = false
	defer func() { f.invalid[t] = invalid }()
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() == types.Invalid
	case *types.Pointer:
		_, isStruct := t.Elem().Underlying().(*types.Struct)
		return !isStruct && f.isInvalid(t.Elem())
	case *types.Array:
		return t.Len() < 0 || f.isInvalid(t.Elem())
	case *types.Map:
		return f.isInvalid(t.Key()) || f.isInvalid(t.Elem())
	case interface{ Elem() types.Type }:
		return f.isInvalid(t.Elem())
	case *types.Struct:
		return f.anyInvalid(slices.Collect(t.Fields()))
	case *types.Signature:
		return f.anyInvalid(slices.Collect(t.Params().Variables())) || f.anyInvalid(slices.Collect(t.Results().Variables()))
	}
	return false
}

func (f errorFinder) anyInvalid(vars []*types.Var) bool {
	return slices.ContainsFunc(vars, func(v *types.Var) bool { return f.isInvalid(v.Type()) })
}
