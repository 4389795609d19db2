// Package spelling gives each parameter, member and variable the typedef that its own declaration names.
//
// After "typedef uint32_t felt", Vector<felt> and Vector<uint32_t> are one C++ type, and the debug information
// has whichever spelling came first. That matters if the typedef has a Go type of its own. So this package reads
// the declarations in the preprocessed source. It knows the usual forms, and refuses to guess at the others.
package spelling

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/lexer"
)

var (
	errMismatch = errors.New("the spelling is of another type")
	errUnknown  = errors.New("gen cannot tell from the declaration which it is")
)

// Correct changes the unit's types so that they have the typedefs of their declarations, as far as
// those are replaced: as they have a Go type that is not that of what they stand for.
func Correct(unit *cxx.Unit, preprocessed lexer.Tokens, isReplaced func(*cxx.Type) bool) error {
	c := &corrector{
		source: parse(preprocessed), isReplaced: isReplaced,
		typedefs: map[string][]string{}, original: map[*cxx.Type][]cxx.Field{}, within: map[*cxx.Type]bool{},
	}
	if c.findTypedefs(); len(c.typedefs) == 0 {
		return nil
	}
	var refused []error
	for _, k := range unit.Kernels {
		for i := range k.Params {
			if err := c.parameter(k, i); err != nil {
				refused = append(refused, fmt.Errorf("kernel %s: parameter %s: %w", k.Name, k.ParamName(i), err))
			}
		}
	}
	for i := range unit.Variables {
		v := &unit.Variables[i]
		t, err := c.declared(v.Type, site{v.Line, baseName(v.Name)}, nil, false)
		if err != nil {
			refused = append(refused, fmt.Errorf("variable %s: %w", v.Name, c.explain(v.Type, err)))
		} else {
			v.Type = t
		}
	}
	return errors.Join(refused...)
}

type corrector struct {
	*source
	isReplaced func(*cxx.Type) bool
	typedefs   map[string][]string       // those that are replaced, by the root that they stand for; "" if that is unknown
	original   map[*cxx.Type][]cxx.Field // of each record that has been corrected
	within     map[*cxx.Type]bool        // the records that are being corrected
	depth      int
}

func (c *corrector) findTypedefs() {
	for _, all := range c.types {
		for _, n := range all {
			if n.alias != nil && c.isReplaced(typedefNamed(n, &cxx.Type{})) {
				for _, root := range c.roots(*n.alias, map[*typeName]bool{}) {
					c.typedefs[root] = append(c.typedefs[root], lastPart(n.qualified))
				}
			}
		}
	}
}

func typedefNamed(n *typeName, t *cxx.Type) *cxx.Type {
	return &cxx.Type{Kind: cxx.Typedef, Decl: cxx.Decl{Name: n.qualified}, Elem: t, Size: t.Size}
}

// roots lists what rootOf may return for a type of that spelling. "" stands for anything.
func (c *corrector) roots(sp spelled, seen map[*typeName]bool) (roots []string) {
	if sp.of != nil {
		return []string{""}
	}
	found := c.lookup(sp)
	if len(found) == 0 {
		return []string{lastPart(sp.name)}
	}
	for _, n := range found {
		if n.alias == nil {
			roots = append(roots, lastPart(sp.name))
		} else if !seen[n] {
			seen[n] = true
			roots = append(roots, c.roots(*n.alias, seen)...)
		}
	}
	return roots
}

// rootOf names the number, the enum or the record that t is built from.
func rootOf(t *cxx.Type) string {
	t = t.Innermost()
	if words := strings.Fields(t.Name); len(words) > 0 && slices.Contains(builtinWords, words[0]) {
		return builtin(words)
	}
	return baseName(t.Name)
}

func baseName(name string) string {
	_, base, _ := cxx.SplitName(name)
	return base
}

// suspects lists the replaced typedefs that some part of t may be.
func (c *corrector) suspects(t *cxx.Type) []string {
	found, seen := map[string]bool{}, map[*cxx.Type]bool{}
	var visit func(t *cxx.Type)
	visit = func(t *cxx.Type) {
		if t = t.Innermost(); seen[t] {
			return
		}
		seen[t] = true
		for _, name := range slices.Concat(c.typedefs[rootOf(t)], c.typedefs[""]) {
			found[name] = true
		}
		switch {
		case c.isReplaced(t) || t.IsVector():
		case t.View == nil:
			for _, f := range t.Fields {
				visit(f.Type)
			}
		case t.View.Members == nil:
			visit(t.View.Elem)
		}
	}
	visit(t)
	return slices.Sorted(maps.Keys(found))
}

func (c *corrector) explain(t *cxx.Type, err error) error {
	if errors.Is(err, errMismatch) {
		err = errUnknown
	}
	return fmt.Errorf("%s is a typedef, so a template has one instance for it and for the type that it stands for, and %w; "+
		"spell the type plainly, or make a struct of the typedef", strings.Join(c.suspects(t), " or "), err)
}

func (c *corrector) parameter(k cxx.Kernel, i int) error {
	_, name, args := cxx.SplitName(k.Name)
	p := &k.Params[i]
	var candidates []candidate
	for _, d := range c.sites[site{k.Line, name}] {
		var b bindings
		if len(d.templates) > 0 {
			b = b.with(d.templates[len(d.templates)-1], parseArguments(args, d.scope))
		}
		if len(d.types) == len(k.Params) {
			candidates = append(candidates, candidate{b.apply(d.types[i]), b})
		}
	}
	t, err := c.correct(p.Type, candidates, nil, false)
	if err != nil {
		return c.explain(p.Type, err)
	}
	p.Type = t
	return nil
}

// A candidate is one of the spellings that a type may have, with the arguments of the templates around it.
type candidate struct {
	spelled
	bindings
}

// declared corrects the type of the member or the variable at a site.
func (c *corrector) declared(t *cxx.Type, at site, b bindings, inTemplate bool) (*cxx.Type, error) {
	var candidates []candidate
	for _, d := range c.sites[at] {
		if len(d.types) == 1 {
			candidates = append(candidates, candidate{b.apply(d.types[0]), b})
			inTemplate = inTemplate || len(d.templates) > 0
		}
	}
	return c.correct(t, candidates, b, inTemplate)
}

// correct returns the type that a declaration spells. inTemplate says that it is a member of a template.
func (c *corrector) correct(t *cxx.Type, candidates []candidate, b bindings, inTemplate bool) (*cxx.Type, error) {
	if len(c.suspects(t)) == 0 {
		return t, nil
	}
	// Up to the first instance of a template, the debug information is right.
	for link := t; !inTemplate && !strings.Contains(link.Name, "<"); link = link.Elem {
		if c.isReplaced(link) {
			return t, nil
		}
		if link.Elem == nil {
			return t, c.members(link, nil, c.bind(spelled{name: baseName(link.Name), scope: anyScope}, b, map[*typeName]bool{}))
		}
	}
	return agreed(c, candidates, func(one candidate) (*cxx.Type, error) { return c.respell(t, one.spelled, one.bindings) })
}

// agreed returns the type that try gives for all the choices that fit.
func agreed[T any](c *corrector, choices []T, try func(T) (*cxx.Type, error)) (result *cxx.Type, _ error) {
	for _, choice := range choices {
		switch t, err := try(choice); {
		case errors.Is(err, errMismatch):
		case err != nil:
			return nil, err
		case result != nil && c.replacements(t) != c.replacements(result):
			return nil, errUnknown
		default:
			result = t
		}
	}
	if result == nil {
		return nil, errMismatch
	}
	return result, nil
}

// replacements tells two spellings of a type apart if their Go types differ.
func (c *corrector) replacements(t *cxx.Type) string {
	switch {
	case c.isReplaced(t):
		return baseName(t.Name)
	case t.View != nil:
		return "<" + c.replacements(t.View.Elem)
	case t.Kind == cxx.Pointer || t.Kind == cxx.Array:
		return "*" + c.replacements(t.Elem)
	case t.Elem != nil:
		return c.replacements(t.Elem)
	}
	return ""
}
