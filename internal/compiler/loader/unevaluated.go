package loader

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"
)

// dropUnevaluated replaces the expressions that Go does not evaluate, but go/ssa does.
// Otherwise a nil pointer or a bad index in one would panic.
func dropUnevaluated(file *ast.File, info *types.Info) {
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.RangeStmt:
			dropConstantRange(node, info)
		case *ast.CallExpr:
			dropSizeOperand(node, info)
		}
	}
}

// dropConstantRange turns for i := range x into for i := range N, if len(x) is the constant N.
func dropConstantRange(loop *ast.RangeStmt, info *types.Info) {
	if name, ok := loop.Value.(*ast.Ident); loop.Value != nil && (!ok || name.Name != "_") || info.TypeOf(loop.X) == nil {
		return
	}
	t := info.TypeOf(loop.X).Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem().Underlying()
	}
	if array, ok := t.(*types.Array); ok && !callsOrReceives(loop.X, info) {
		if length, err := types.Eval(token.NewFileSet(), nil, token.NoPos, fmt.Sprintf("int(%d)", array.Len())); err == nil {
			loop.X = &ast.BasicLit{ValuePos: loop.X.Pos(), Kind: token.INT, Value: length.Value.String()}
			info.Types[loop.X] = length
		}
	}
}

// dropSizeOperand gives a zero value to an unsafe.Sizeof or Alignof that a type parameter keeps from being a constant.
func dropSizeOperand(call *ast.CallExpr, info *types.Info) {
	builtin, ok := typeutil.Callee(info, call).(*types.Builtin)
	if !ok || builtin.Name() != "Sizeof" && builtin.Name() != "Alignof" || len(call.Args) != 1 || info.Types[call].Value != nil {
		return
	}
	if t := info.TypeOf(call.Args[0]); t != nil {
		zero := &ast.Ident{NamePos: call.Args[0].Pos(), Name: "nil"} // which go/ssa takes for the zero value of any type
		info.Uses[zero], info.Types[zero] = types.Universe.Lookup("nil"), types.TypeAndValue{Type: t}
		call.Args[0] = zero
	}
}

func callsOrReceives(x ast.Expr, info *types.Info) (found bool) {
	ast.Inspect(x, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			found = found || info.Types[node].Value == nil && !info.Types[node.Fun].IsType()
		case *ast.UnaryExpr:
			found = found || node.Op == token.ARROW
		}
		return !found
	})
	return found
}
