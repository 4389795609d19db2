package command

import (
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/compiler"
)

// buildConstraint returns the condition under which all of the kernels' files are built, or "" if they always are.
func buildConstraint(kernels []*compiler.Kernel) (string, error) {
	conditions, seen := map[string]constraint.Expr{}, map[string]bool{}
	for _, k := range kernels {
		path := k.Pos.Filename
		if seen[path] {
			continue
		}
		seen[path] = true
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly|parser.ParseComments)
		if err != nil {
			return "", err
		}
		if expr := constraintOf(file); expr != nil && !mentionsDevice(expr) {
			conditions[expr.String()] = expr
		}
		if strings.HasSuffix(path, "_linux.go") { // the one system whose files the compiler reads
			conditions["linux"] = &constraint.TagExpr{Tag: "linux"}
		}
	}
	var all constraint.Expr
	for _, key := range slices.Sorted(maps.Keys(conditions)) {
		if all == nil {
			all = conditions[key]
		} else {
			all = &constraint.AndExpr{X: all, Y: conditions[key]}
		}
	}
	if all == nil {
		return "", nil
	}
	return all.String(), nil
}

func constraintOf(file *ast.File) constraint.Expr {
	for _, group := range file.Comments {
		for _, c := range group.List {
			if expr, err := constraint.Parse(c.Text); err == nil && constraint.IsGoBuild(c.Text) && c.Pos() < file.Package {
				return expr
			}
		}
	}
	return nil
}

// mentionsDevice reports whether a file is chosen by a tag that the compiler sets. It is then a variant
// for the GPU, and another file has the host's.
func mentionsDevice(expr constraint.Expr) (found bool) {
	expr.Eval(func(tag string) bool { // Eval visits every tag
		found = found || tag == "purego" || tag == "goptx"
		return false
	})
	return found
}
