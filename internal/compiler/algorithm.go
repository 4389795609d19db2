package compiler

import (
	"errors"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"path"
	"strings"

	"github.com/purecuda/purecuda/internal/bindgen"
	"github.com/purecuda/purecuda/internal/compiler/frontend"
	"github.com/purecuda/purecuda/internal/compiler/loader"
)

// A kernel of package algo whose directive has the option operators is generic in an element, an accumulator and an operator.
// In its own package it is compiled for each built-in operator, and in a user's for each of theirs.
// Package algo/internal/operator has the types of both.

var algoPath = path.Dir(path.Dir(frontend.OperatorPath))

// holderSource declares a generic type whose method returns m's function. go/ssa makes instances of methods on request,
// so this gives an instance of the function for types that its package cannot name.
func (m marked) holderSource() string {
	var names, params []string
	for _, field := range m.decl.Type.TypeParams.List {
		for _, name := range field.Names {
			names, params = append(names, name.Name), append(params, name.Name+" "+types.ExprString(field.Type))
		}
	}
	return fmt.Sprintf("type %s[%s] struct{}\nfunc (%[1]s[%[3]s]) Instance() interface{} { return %[4]s[%[3]s] }\n",
		m.referenceName(0, 0), strings.Join(params, ", "), strings.Join(names, ", "), m.decl.Name.Name)
}

// operatorScope returns the declarations of package algo/internal/operator, or nil if that is not loaded.
func (p *Package) operatorScope() *types.Scope {
	for _, pkg := range p.loaded.Packages {
		if pkg.Types.Path() == frontend.OperatorPath {
			return pkg.Types.Scope()
		}
	}
	return nil
}

// planBuiltins plans m, a kernel of p, for each built-in operator.
func (p *Package) planBuiltins(m marked) {
	scope := p.operatorScope()
	if scope == nil || !strings.HasPrefix(p.Types.Path(), algoPath+"/") {
		p.problem(m.pos, "", "%s has operators, which is for the kernels of package algo", m.decl.Name.Name)
		return
	}
	builtins := scope.Lookup("Builtins").Type().Underlying().(*types.Struct)
	for i := range builtins.NumFields() {
		field := builtins.Field(i)
		k, err := p.planAlgorithm(p.source, m, m.decl.Name.Name+field.Name(), field.Type())
		if err != nil {
			p.problem(m.pos, "", "%s for %s: %v", m.decl.Name.Name, field.Name(), err)
			return
		}
		k.Algorithm.Builtin = i
	}
}

// planAlgorithms plans all such kernels for each of p's operators.
func (p *Package) planAlgorithms(operators []*operator) {
	scope := p.operatorScope()
	boolType := map[bool]types.Type{false: types.NewArray(types.Typ[types.Byte], 0), true: types.NewArray(types.Typ[types.Byte], 1)}
	for _, op := range operators {
		if scope == nil {
			p.problems = append(p.problems, Diagnostic{Pos: op.Pos, Message: "an operator needs package " + algoPath, Advice: "Run go mod tidy."})
			return
		}
		args := []types.Type{op.Type, boolType[op.Commutative], boolType[op.Identity != nil]}
		user, _ := types.Instantiate(nil, scope.Lookup("User").Type(), args, false) // only validation can fail
		for source, m := range p.algorithms {
			k, err := p.planAlgorithm(source, m, op.Name+bindgen.Exported(m.decl.Name.Name), user)
			if err != nil {
				p.problems = append(p.problems, Diagnostic{Pos: op.Pos, Message: fmt.Sprintf("algo's kernel %s for %s: %v", m.decl.Name.Name, op.Func.Name(), err)})
				continue
			}
			k.Pos, k.Algorithm.Operator, k.spec.Operator = op.Pos, &op.Operator, &op.reduce
		}
	}
}

// algorithms iterates over the kernels that have the option operators.
func (p *Package) algorithms(yield func(*loader.Package, marked) bool) {
	for _, source := range p.loaded.Packages {
		if !strings.HasPrefix(source.Types.Path(), algoPath+"/") {
			continue
		}
		for _, file := range source.Files {
			for _, m := range findMarked(file, func(token.Pos, string, string, ...any) {}) {
				if m.operators && !yield(source, m) {
					return
				}
			}
		}
	}
}

// planAlgorithm adds the plan of m, a kernel of source, for an operator.
func (p *Package) planAlgorithm(source *loader.Package, m marked, name string, op types.Type) (*plan, error) {
	if err := source.Build(); err != nil {
		return nil, err
	}
	if err, broken := source.Broken[source.Info.Defs[m.decl.Name]]; broken {
		return nil, errors.New(err.Msg)
	}
	methods := &p.loaded.SSA.MethodSets
	lift := methods.MethodSet(op).Lookup(nil, "Lift").Type().(*types.Signature)
	elem, accumulator := lift.Params().At(0).Type(), lift.Results().At(0).Type()
	holder, err := types.Instantiate(nil, source.Types.Scope().Lookup(m.referenceName(0, 0)).Type(), []types.Type{elem, accumulator, op}, true)
	if err != nil {
		return nil, err
	}
	fn := returnedFunction(p.loaded.SSA.MethodValue(methods.MethodSet(holder).Lookup(nil, "Instance")))
	k, err := p.newPlan(instance{marked: m, fn: fn, name: name}, nil)
	if err != nil {
		return nil, err
	}
	revision, _ := constant.Int64Val(p.operatorScope().Lookup("Revision").(*types.Const).Val())
	k.Algorithm = &Algorithm{Revision: int(revision), ElemSize: int(loader.Sizes.Sizeof(elem))}
	p.plans = append(p.plans, k)
	return k, nil
}
