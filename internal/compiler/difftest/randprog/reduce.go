package randprog

import (
	"cmp"
	"errors"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// Reduce returns a program that is as small as it can find and that still fails.
// fail says which of some programs do. It is called few times, with many, since building them together is much faster.
func Reduce(p Program, fail func([]Program) []bool) Program {
	r := &reducer{Program: p, done: edits{}, checker: checker{importer.Default()}}
	for _, propose := range []func(*node) []edits{dropLines, simplify, dropLines} {
		for smaller := p.tree != nil; smaller; {
			smaller = r.round(propose, fail)
		}
	}
	return r.Program
}

type reducer struct {
	Program
	checker
	done edits
}

// A candidate is a smaller program.
type candidate struct {
	Program
	edits edits
}

// round tries each proposed edit alone, and then those that keep the failure together. It reports whether any does.
func (r *reducer) round(propose func(*node) []edits, fail func([]Program) []bool) bool {
	var proposals []edits
	r.walk(r.tree, func(n *node) { proposals = append(proposals, propose(n)...) })
	good := r.failing(proposals, fail)
	if len(good) == 0 {
		return false
	}
	var growing []edits
	together := edits{}
	for _, c := range good {
		if more := merged(c.edits, together); len(more) > len(together) && r.check(r.tree.source(merged(r.done, more))) == nil {
			together, growing = more, append(growing, more)
		}
	}
	best := good[0]
	if len(growing) > 1 {
		best = append(r.failing(growing, fail), best)[0]
	}
	r.Program, r.done = best.Program, merged(r.done, best.edits)
	return true
}

func merged(a, b edits) edits {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return all
}

func (r *reducer) walk(n *node, visit func(*node)) {
	for r.done[n] != nil {
		n = r.done[n]
	}
	visit(n)
	for _, kid := range n.kids {
		r.walk(kid, visit)
	}
}

// failing returns the proposals that give a shorter program that fails, the shortest first.
func (r *reducer) failing(proposals []edits, fail func([]Program) []bool) (good []candidate) {
	var programs []Program
	var tried []edits
	seen := map[string]bool{}
	for _, e := range proposals {
		source := r.tree.source(merged(r.done, e))
		if len(source) < len(r.Source) && !seen[source] && r.check(source) == nil {
			seen[source], programs, tried = true, append(programs, Program{source, r.Cases, r.tree}), append(tried, e)
		}
	}
	if len(programs) == 0 {
		return nil
	}
	for i, fails := range fail(programs) {
		if fails {
			good = append(good, candidate{programs[i], tried[i]})
		}
	}
	slices.SortStableFunc(good, func(a, b candidate) int { return cmp.Compare(len(a.Source), len(b.Source)) })
	return good
}

// checker type-checks programs.
type checker struct{ types.Importer }

// check returns an error unless source is Go, with a kernel.
func (c checker) check(source string) error {
	fset := token.NewFileSet()
	var files []*ast.File
	for _, text := range []string{Prelude, source} {
		file, err := parser.ParseFile(fset, "", text, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	pkg, err := (&types.Config{Importer: c}).Check("main", fset, files, nil)
	if err == nil && pkg.Scope().Lookup(KernelName) == nil {
		return errors.New("there is no kernel")
	}
	return err
}

// dropLines proposes a list without a line, without all from a line on, and with a statement's body in its place.
func dropLines(n *node) (proposals []edits) {
	if !n.isList {
		return nil
	}
	rest := edits{}
	for i, line := range slices.Backward(n.kids) {
		proposals = append(proposals, edits{line: text("")}, merged(rest, edits{line: text("")}))
		if i < len(n.kids)-1 { // the last is often a return
			rest[line] = text("")
		}
		for _, body := range line.kids {
			if body.isList {
				proposals = append(proposals, edits{line: body})
			}
		}
	}
	return proposals
}

// simplify proposes a constant or one of its own operands in place of an expression, and what dropLines does.
func simplify(n *node) []edits {
	if n.typ == nil {
		return dropLines(n)
	}
	var proposals []edits
	switch {
	case n.typ == tBool:
		proposals = append(proposals, edits{n: text("true")}, edits{n: text("false")})
	case n.typ.isScalar():
		proposals = append(proposals, edits{n: text(n.typ.name + "(1)")}, edits{n: text(n.typ.name + "(m)")})
	}
	for _, kid := range n.kids {
		if kid.typ == n.typ {
			proposals = append(proposals, edits{n: kid})
		} else if kid.typ != nil && kid.typ.kind == kindInt && n.typ.kind == kindInt {
			proposals = append(proposals, edits{n: text(n.typ.name+"($0)", kid)})
		}
	}
	return proposals
}
