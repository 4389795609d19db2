package spelling

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/gen/internal/cxx"
)

// respell returns t with the replaced typedefs that sp has, and no others.
func (c *corrector) respell(t *cxx.Type, sp spelled, b bindings) (*cxx.Type, error) {
	c.depth++
	defer func() { c.depth-- }()
	switch {
	case len(c.suspects(t)) == 0:
		return t, nil
	case sp.name == "" || c.depth > maxDepth:
		return nil, errUnknown
	case sp.levels > 0:
		return c.underTypedefs(t, "", func(t *cxx.Type) (*cxx.Type, error) {
			if t.Elem == nil {
				return nil, errMismatch
			}
			sp.levels--
			elem, err := c.respell(t.Elem, sp, b)
			return withElem(t, elem), err
		})
	}
	names := c.lookup(sp)
	if len(names) == 0 {
		names = []*typeName{{}}
	}
	return agreed(c, names, func(n *typeName) (*cxx.Type, error) {
		if n.alias == nil {
			return c.underTypedefs(t, lastPart(sp.name), func(t *cxx.Type) (*cxx.Type, error) { return c.named(t, sp, b) })
		}
		b := b.with(n.template, sp.args)
		alias := b.apply(*n.alias)
		if !c.isReplaced(typedefNamed(n, t)) {
			return c.respell(t, alias, b)
		}
		if roots := c.roots(alias, map[*typeName]bool{}); !slices.Contains(roots, rootOf(t)) && !slices.Contains(roots, "") {
			return nil, errMismatch
		}
		return typedefNamed(n, t), nil
	})
}

func withElem(t, elem *cxx.Type) *cxx.Type {
	changed := *t
	changed.Elem = elem
	return &changed
}

// underTypedefs applies change to t.Underlying(), and drops the replaced typedefs on the way there, bar one named keep.
func (c *corrector) underTypedefs(t *cxx.Type, keep string, change func(*cxx.Type) (*cxx.Type, error)) (*cxx.Type, error) {
	if t.Kind != cxx.Typedef && t.Kind != cxx.Const {
		return change(t)
	}
	elem, err := c.underTypedefs(t.Elem, keep, change)
	if c.isReplaced(t) && baseName(t.Name) != keep && !strings.HasSuffix(t.Name, ">") {
		return elem, err
	}
	return withElem(t, elem), err
}

// named is respell for a number, an enum or a record that sp names itself.
func (c *corrector) named(t *cxx.Type, sp spelled, b bindings) (*cxx.Type, error) {
	switch {
	case t.Elem != nil || t.Name != "" && rootOf(t) != lastPart(sp.name):
		return nil, errMismatch
	case t.View == nil || c.isReplaced(t):
		return t, c.members(t, sp.args, c.bind(sp, b, map[*typeName]bool{}))
	case len(sp.args) == 0:
		return nil, errUnknown
	}
	elem, err := c.respell(t.View.Elem, sp.args[0], b)
	changed := *t
	changed.View = &cxx.View{Name: t.View.Name, Elem: elem, Instance: t.View.Instance}
	return &changed, err
}

// bind adds the template arguments of the record that sp names, and those of its bases.
func (c *corrector) bind(sp spelled, b bindings, seen map[*typeName]bool) bindings {
	for _, n := range c.lookup(sp) {
		if seen[n] {
			continue
		}
		seen[n] = true
		if sp.args != nil { // within a template, its bare name has the same ones
			b = b.with(n.template, sp.args)
		}
		if n.alias != nil {
			b = c.bind(b.apply(*n.alias), b, seen)
		}
		for _, base := range n.bases {
			b = c.bind(b.apply(base), b, seen)
		}
	}
	return b
}

// members corrects those of a record with these template arguments. It has one Go type, so all its spellings must agree.
func (c *corrector) members(t *cxx.Type, args []spelled, b bindings) error {
	if c.within[t] || c.isReplaced(t) || t.IsVector() {
		return nil
	}
	c.within[t] = true
	defer delete(c.within, t)
	original, again := c.original[t]
	if !again {
		original = t.Fields
	}
	fields := slices.Clone(original)
	for i := range fields {
		f := &fields[i]
		var err error
		if f.Name == "" {
			err = c.members(f.Type, args, b)
		} else {
			f.Type, err = c.declared(f.Type, site{f.Line, f.Name}, b, strings.Contains(t.Name, "<"))
		}
		if (errors.Is(err, errUnknown) || errors.Is(err, errMismatch)) && c.fitsArguments(original[i].Type, args, b) {
			f.Type, err = original[i].Type, nil
		}
		if err != nil {
			return err
		}
		if again && c.replacements(f.Type) != c.replacements(t.Fields[i].Type) {
			return fmt.Errorf("member %s of %s is used as both, but can have only one Go type", f.Name, baseName(t.Name))
		}
	}
	c.original[t], t.Fields = original, fields
	return nil
}

// fitsArguments reports whether the debug information spells a member as its record's template arguments do.
// That settles one whose own declaration is beyond the parser, such as that of std::array's elements.
func (c *corrector) fitsArguments(member *cxx.Type, args []spelled, b bindings) bool {
	have, found := strings.TrimLeft(c.replacements(member), "*"), false
	for _, arg := range args {
		arg.levels = 0
		if t, err := c.respell(member.Innermost(), arg, b); err == nil {
			if found = c.replacements(t) == have; !found {
				return false
			}
		}
	}
	return found
}
