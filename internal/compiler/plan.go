package compiler

import (
	"errors"
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/purecuda/purecuda/internal/bindgen"
	"github.com/purecuda/purecuda/internal/compiler/frontend"
)

// A plan is a kernel whose directive and signature are in order, before it is compiled.
type plan struct {
	Kernel   // what the signature tells
	spec     frontend.Kernel
	oneEntry bool
}

// An instance is a marked function with its type arguments filled in.
type instance struct {
	marked
	index int
	fn    *ssa.Function
	name  string
}

// An operator is an Operator as a reduction uses it.
type operator struct {
	Operator
	reduce frontend.Reduce
}

// An advisedError says what to write instead.
type advisedError struct {
	error
	advice string
}

func advised(advice, format string, args ...any) error {
	return advisedError{fmt.Errorf(format, args...), advice}
}

// readDirectives fills in Operators and plans. Operators come first, since a kernel may name a later one.
func (p *Package) readDirectives() (operators []*operator) {
	instances := p.findInstances()
	fail := func(in instance, err error) {
		var withAdvice advisedError
		errors.As(err, &withAdvice)
		p.problem(in.decl.Name.Pos(), withAdvice.advice, "%s: %v", in.fn.Name(), err)
	}
	for _, in := range instances {
		if in.verb != verbOperator {
			continue
		}
		if op, err := p.newOperator(in); err != nil {
			fail(in, err)
		} else {
			operators, p.Operators = append(operators, op), append(p.Operators, op.Operator)
		}
	}
	for _, in := range instances {
		if in.verb == verbOperator {
			continue
		}
		if next, err := p.newPlan(in, operators); err != nil {
			fail(in, err)
		} else {
			p.plans = append(p.plans, next)
		}
	}
	return operators
}

func (p *Package) findInstances() (instances []instance) {
	for _, file := range p.source.Files {
		for _, m := range findMarked(file, p.problem) {
			if err, broken := p.source.Broken[p.source.Info.Defs[m.decl.Name]]; broken {
				p.problem(err.Pos, "", "%s", err.Msg)
				continue
			} else if p.source.Info.Defs[m.decl.Name] == nil {
				p.problem(m.decl.Name.Pos(), "", "%s is declared twice", m.decl.Name.Name)
				continue
			}
			if m.operators {
				p.planBuiltins(m)
				continue
			}
			for i := range m.instances() {
				in := instance{marked: m, index: i, name: m.generatedName(i)}
				var err error
				if in.fn, err = p.resolve(m, i, 0); err != nil {
					p.problem(m.pos, "The types are read in the scope of this file, which must import their packages.", "%s: %v", m.references(i)[0], err)
				} else if j := slices.IndexFunc(instances, func(other instance) bool { return other.name == in.name }); j >= 0 {
					p.problem(m.pos, "Give one of them name=.", "%s and %s would both be named %s", instances[j].fn.Name(), in.fn.Name(), in.name)
				} else {
					instances = append(instances, in)
				}
			}
		}
	}
	return instances
}

var qualifier = regexp.MustCompile(`\w+\.`)

// generatedName returns the name of an instance's launcher. It names a type's package only to tell two instances apart.
func (m marked) generatedName(instance int) string {
	name := m.name
	if name == "" {
		name = bindgen.Exported(m.decl.Name.Name)
	}
	short := func(args []string) string { return qualifier.ReplaceAllString(strings.Join(args, " "), "") }
	args := m.instances()[instance]
	text := short(args)
	if slices.ContainsFunc(m.types, func(other []string) bool { return short(other) == text && !slices.Equal(other, args) }) {
		text = strings.Join(args, " ")
	}
	// The last byte of the name decides whether an x must part it from a number.
	last := name[len(name)-1:]
	if last < "0" || last > "9" {
		last = ""
	}
	return name + strings.TrimPrefix(bindgen.MixedCaps(append(bindgen.Words(last), bindgen.Words(text)...)), last)
}

func (in instance) function() frontend.Function {
	return frontend.Function{SSA: in.fn, Mode: frontend.Mode{Lenient: in.lenient, Unchecked: in.unchecked, NoFMA: in.nofma}}
}

func declarationOf(fn *ssa.Function) *types.Func { return fn.Object().(*types.Func).Origin() }

func (p *Package) newOperator(in instance) (*operator, error) {
	params, results := in.fn.Signature.Params(), in.fn.Signature.Results()
	if params.Len() != 2 || results.Len() != 1 || in.fn.Signature.Variadic() ||
		!types.Identical(params.At(0).Type(), results.At(0).Type()) || !types.Identical(params.At(1).Type(), results.At(0).Type()) {
		return nil, errors.New("an operator must be a func(a, b T) T")
	}
	t := results.At(0).Type()
	if err := p.checkResult(t); err != nil {
		return nil, err
	}
	op := &operator{
		Operator{
			Name: in.name, Func: declarationOf(in.fn), TypeArgs: in.fn.TypeArgs(), Doc: in.decl.Doc.Text(),
			Pos: p.Fset.Position(in.decl.Name.Pos()), Type: t, Commutative: in.commutative,
		},
		frontend.Reduce{Operator: in.function(), Commutative: in.commutative},
	}
	if in.identity == "" {
		return op, nil
	}
	identity, err := p.resolve(in.marked, in.index, 1)
	if err != nil {
		if identity, _ = p.resolve(in.marked, in.index, 2); identity == nil {
			return nil, fmt.Errorf("identity=%s: %w", in.identity, err)
		}
	}
	if sig := identity.Signature; sig.Params().Len() != 0 || sig.Results().Len() != 1 || !types.Identical(sig.Results().At(0).Type(), t) {
		return nil, fmt.Errorf("identity=%s must be a func() %s", in.identity, p.spell(t))
	}
	op.Identity, op.reduce.Identity = declarationOf(identity), identity
	return op, nil
}

func (p *Package) newPlan(in instance, operators []*operator) (*plan, error) {
	k := &plan{Kernel: Kernel{
		Name: in.name, Func: declarationOf(in.fn), TypeArgs: in.fn.TypeArgs(), Doc: in.decl.Doc.Text(),
		Pos: p.Fset.Position(in.decl.Name.Pos()), Kind: KindKernel, Indices: in.indices, Block: in.block, MaxBlock: in.maxBlock,
	}, oneEntry: in.oneEntry}
	if in.verb == verbFor {
		k.Kind, k.Block = KindFor, [3]int{frontend.ReduceThreads, 1, 1}
		if len(in.indices) > 1 {
			k.Block = [3]int{32, frontend.ReduceThreads / 32, 1}
		}
	}
	var err error
	if k.Params, err = p.parameters(in); err != nil {
		return nil, err
	}
	k.spec = frontend.Kernel{Name: entryName(in.name), Function: in.function(), Indices: len(in.indices), Block: k.Block, MaxBlock: k.MaxBlock, MinBlocks: in.minBlocks}
	for _, param := range k.Params {
		k.spec.Params = append(k.spec.Params, param.Kind)
	}
	switch results := in.fn.Signature.Results(); {
	case in.reduce != "" && results.Len() != 1:
		return nil, errors.New("with reduce= it must have one result")
	case in.reduce != "":
		k.Kind = KindReduce
		return k, p.setReduce(k, in.reduce, results.At(0).Type(), operators)
	case results.Len() > 0:
		return nil, advised("Write them to a slice, or combine them with for and reduce=.", "its results would be lost")
	}
	return k, nil
}

// entryName returns name with only the characters that PTX allows.
func entryName(name string) string {
	var entry strings.Builder
	for _, r := range name {
		if r < 0x80 {
			entry.WriteRune(r)
		} else {
			fmt.Fprintf(&entry, "u%04x", r)
		}
	}
	if name == "WARP_SZ" { // which PTX has taken
		entry.WriteByte('_')
	}
	return entry.String()
}

func (p *Package) setReduce(k *plan, name string, t types.Type, operators []*operator) error {
	if err := p.checkResult(t); err != nil {
		return err
	}
	if name == "+" || name == "min" || name == "max" {
		need := types.IsNumeric
		if name != "+" {
			need = types.IsInteger | types.IsFloat
		}
		if basic, ok := t.Underlying().(*types.Basic); ok && basic.Info()&need != 0 {
			k.Reduce, k.spec.Reduce = &Reduce{Type: t, Op: name}, &frontend.Reduce{Op: name}
			return nil
		}
	}
	for _, op := range operators {
		if op.Func.Name() == name && types.Identical(op.Type, t) {
			k.Reduce, k.spec.Reduce = &Reduce{Type: t, Operator: &op.Operator}, &op.reduce
			return nil
		}
	}
	return advised("Use +, min or max of numbers, or a func(a, b "+p.spell(t)+") "+p.spell(t)+" of this package that is marked "+directivePrefix+verbOperator+".",
		"reduce=%s cannot combine results of type %s", name, p.spell(t))
}

func (p *Package) spell(t types.Type) string {
	return types.TypeString(t, func(other *types.Package) string {
		if other == p.Types {
			return ""
		}
		return other.Name()
	})
}
