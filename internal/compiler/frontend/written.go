package frontend

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/compiler/loader"
)

// This file proves that a package variable is never written, by following its address through all loaded code,
// whether a kernel reaches that code or not. An address that cannot be followed counts as a write.

// A write is a place that writes a package variable, or may.
type write struct {
	pos     token.Pos
	certain bool
}

// firstWrite returns a place where g may be written, or nil.
// If deep is set, g's initialiser has slices or pointers, and a write to what they point at counts too.
func (p *Program) firstWrite(g *ssa.Global, deep bool) *write {
	if w, ok := p.writes[g]; ok {
		return w
	}
	s := &writeSearch{program: p, deep: deep, seen: map[reference]bool{}, returned: map[reference]bool{}}
	home := p.source.Package(g.Pkg.Pkg)
	for _, pkg := range p.source.Packages {
		if pkg.HostOnly || pkg != home && (!g.Object().Exported() || !pkg.Imports(home)) {
			continue
		}
		if pkg.Build() != nil {
			s.found(g.Pos(), false)
			break
		}
		for _, use := range p.usesOfGlobals(pkg)[g] {
			if !isInitialiser(use) && s.use(reference{value: g}, use) {
				s.found(positionOf(use), false)
			}
		}
		for _, code := range pkg.BrokenCode {
			s.searchSyntax(pkg.Info, code, g.Object())
		}
	}
	p.writes[g] = s.first
	return s.first
}

// isInitialiser reports whether use is a step of storing a variable's initial value.
func isInitialiser(use ssa.Instruction) bool {
	if use.Parent().Synthetic != "package initializer" {
		return false
	}
	switch use := use.(type) {
	case *ssa.Store:
		_, isAddress := use.Val.(*ssa.Global)
		return !isAddress
	case *ssa.FieldAddr, *ssa.IndexAddr:
		return !slices.ContainsFunc(*use.(ssa.Value).Referrers(), func(next ssa.Instruction) bool {
			store, isStore := next.(*ssa.Store)
			return isStore && store.Val == use.(ssa.Value) || !isInitialiser(next)
		})
	}
	return false
}

func (p *Program) usesOfGlobals(pkg *loader.Package) map[*ssa.Global][]ssa.Instruction {
	if uses := p.globalUses[pkg]; uses != nil {
		return uses
	}
	functions := []*ssa.Function{pkg.SSA.Func("init")}
	for _, file := range pkg.Files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && pkg.Info.Defs[decl.Name] != nil {
				functions = append(functions, p.source.SSA.FuncValue(pkg.Info.Defs[decl.Name].(*types.Func)))
			}
		}
	}
	uses := map[*ssa.Global][]ssa.Instruction{}
	for ; len(functions) > 0; functions = functions[1:] {
		if functions[0] == nil {
			continue
		}
		functions = append(functions, functions[0].AnonFuncs...)
		for _, b := range functions[0].Blocks {
			for _, instr := range b.Instrs {
				for _, operand := range instr.Operands(nil) {
					if g, ok := (*operand).(*ssa.Global); ok {
						uses[g] = append(uses[g], instr)
					}
				}
			}
		}
	}
	p.globalUses[pkg] = uses
	return uses
}

// A reference is a value that leads to the variable.
type reference struct {
	value ssa.Value
	via   route
}

// A route says what a reference points at.
type route int

const (
	direct   route = iota // the variable, or what its initialiser made
	indirect              // a local variable that holds a reference
	either
)

type writeSearch struct {
	program  *Program
	deep     bool
	seen     map[reference]bool // since the last parameter or captured variable was entered
	returned map[reference]bool // of those that were entered: whether their function may return them
	first    *write
}

func (s *writeSearch) found(pos token.Pos, certain bool) {
	if s.first == nil || certain && !s.first.certain {
		s.first = &write{pos, certain}
	}
}

// enter follows a parameter or a captured variable, and reports whether its function may return it.
func (s *writeSearch) enter(r reference) bool {
	if _, entered := s.returned[r]; !entered {
		outer := s.seen
		s.seen, s.returned[r] = map[reference]bool{}, true // which a recursive call must assume
		s.returned[r] = s.follow(r)
		s.seen = outer
	}
	return s.returned[r]
}

// follow looks at every use of r, unless it has already, and reports whether it came to a return statement.
func (s *writeSearch) follow(r reference) (returned bool) {
	if s.seen[r] || !anyPart(r.value.Type(), isMutableReference) {
		return false
	}
	s.seen[r] = true
	for _, use := range *r.value.Referrers() {
		returned = s.use(r, use) || returned
	}
	return returned
}

func isMutableReference(t types.Type) bool {
	return !is(t, types.IsNumeric|types.IsBoolean|types.IsString)
}

func (s *writeSearch) use(r reference, use ssa.Instruction) (returned bool) {
	switch use := use.(type) {
	case *ssa.DebugRef, *ssa.BinOp:
	case *ssa.Return:
		return true
	case *ssa.UnOp:
		return (s.deep || r.via != direct) && s.follow(reference{use, choose(r.via == direct, direct, either)})
	case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Field, *ssa.Index, *ssa.Slice, *ssa.SliceToArrayPointer, *ssa.Phi, *ssa.Extract,
		*ssa.ChangeType, *ssa.MakeInterface, *ssa.ChangeInterface, *ssa.TypeAssert:
		return s.follow(reference{use.(ssa.Value), r.via})
	case *ssa.Convert:
		if is(use.Type(), types.IsInteger) {
			s.found(positionOf(use), false)
		}
		return s.follow(reference{use, r.via})
	case *ssa.Store:
		if use.Addr == r.value && r.via != indirect {
			s.found(positionOf(use), true)
		}
		if use.Val == r.value {
			if local := localUnder(use.Addr); local != nil {
				return s.follow(reference{local, indirect})
			}
			s.found(positionOf(use), false)
		}
	case *ssa.MakeClosure:
		for i, binding := range use.Bindings {
			if binding == r.value && s.enter(reference{use.Fn.(*ssa.Function).FreeVars[i], r.via}) {
				s.found(positionOf(use), false)
			}
		}
	case *ssa.Call:
		return s.call(r, use)
	default:
		s.found(positionOf(use), false)
	}
	return false
}

// localUnder returns the local variable that addr is a part of, or nil.
func localUnder(addr ssa.Value) *ssa.Alloc {
	switch addr := addr.(type) {
	case *ssa.Alloc:
		return addr
	case *ssa.FieldAddr:
		return localUnder(addr.X)
	case *ssa.IndexAddr:
		return localUnder(addr.X)
	}
	return nil
}

func (s *writeSearch) call(r reference, call *ssa.Call) (returned bool) {
	args := call.Call.Args
	if builtin, ok := call.Call.Value.(*ssa.Builtin); ok {
		switch builtin.Name() {
		case "len", "cap", "print", "println", "Sizeof", "Alignof", "String":
		case "Add", "Slice", "SliceData", "ssa:wrapnilchk":
			return s.follow(reference{call, r.via})
		case "copy", "append", "clear":
			if args[0] == r.value || !isA[*types.Slice](args[0].Type()) || anyPart(elemOf(args[0].Type()), isMutableReference) {
				s.found(call.Pos(), args[0] == r.value && r.via != indirect && builtin.Name() != "append")
			}
		default:
			s.found(call.Pos(), false)
		}
		return false
	}
	callee := call.Call.StaticCallee()
	switch {
	case !slices.Contains(args, r.value) && !call.Call.IsInvoke(): // the variable holds the function that is called
	case callee != nil && strings.HasPrefix(qualifiedName(callee), "sync/atomic.Load") && !HasPointers(call.Type()):
	case callee == nil || !s.program.hasBody(callee):
		s.found(call.Pos(), false)
	default:
		for i, arg := range args {
			if arg == r.value && s.enter(reference{callee.Params[i], r.via}) {
				// What comes back may have been loaded through the reference, or may hold it.
				returned = s.follow(reference{call, either}) || returned
			}
		}
	}
	return returned
}

// searchSyntax searches code that has no SSA form, since it has errors or is for another build. There only plain reads of v are let through.
func (s *writeSearch) searchSyntax(info *types.Info, code ast.Node, v types.Object) {
	ast.PreorderStack(code, nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if !ok || id.Name != v.Name() || info.Defs[id] != nil || info.Uses[id] != nil && info.Uses[id] != v {
			return true
		}
		if !s.isPlainRead(info, id, stack) {
			s.found(id.Pos(), false)
		}
		return true
	})
}

func (s *writeSearch) isPlainRead(info *types.Info, e ast.Expr, stack []ast.Node) bool {
	outer := stack[:len(stack)-1]
	t := info.TypeOf(e)
	copies := func(t types.Type) bool { return !s.deep || !anyPart(t, isMutableReference) }
	switch parent := stack[len(stack)-1].(type) {
	case *ast.ParenExpr, *ast.StarExpr:
		return s.isPlainRead(info, parent.(ast.Expr), outer)
	case *ast.IndexExpr:
		return parent.X != e || s.isPlainRead(info, parent, outer)
	case *ast.SelectorExpr:
		selection := info.Selections[parent]
		if parent.Sel == e || selection != nil && selection.Kind() == types.FieldVal {
			return s.isPlainRead(info, parent, outer)
		}
		if selection == nil || isA[*types.Pointer](selection.Obj().(*types.Func).Signature().Recv().Type()) {
			return false
		}
	case *ast.AssignStmt:
		if slices.Contains(parent.Lhs, e) {
			return false
		}
	case *ast.RangeStmt:
		if parent.X != e {
			return false
		} else if t != nil && isA[*types.Slice](t) {
			return copies(elemOf(t))
		}
	case *ast.CallExpr:
		if name, ok := parent.Fun.(*ast.Ident); ok && (info.Uses[name] == types.Universe.Lookup("len") || info.Uses[name] == types.Universe.Lookup("cap")) {
			return true
		}
	case *ast.UnaryExpr:
		return parent.Op != token.AND
	case *ast.SliceExpr:
		return parent.X != e || t != nil && is(t, types.IsString)
	case *ast.ValueSpec:
		if name, ok := e.(*ast.Ident); ok && slices.Contains(parent.Names, name) { // another build's declaration of it
			return true
		}
	case *ast.IncDecStmt:
		return false
	}
	return !s.deep || t != nil && copies(t)
}
