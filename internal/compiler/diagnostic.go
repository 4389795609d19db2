package compiler

import (
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/compiler/frontend"
)

// A Diagnostic is something that cannot be compiled.
type Diagnostic frontend.Refusal

// A Call is one step from a kernel to a Diagnostic.
type Call = frontend.Call

// Error gives the position and message on one line, and the calls and the advice on indented lines.
func (d Diagnostic) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s", d.Pos, d.Message)
	for _, c := range d.Chain {
		fmt.Fprintf(&b, "\n\t%s: %s calls %s", c.Pos, c.Caller, c.Callee)
	}
	if d.Advice != "" {
		fmt.Fprintf(&b, "\n\t%s", d.Advice)
	}
	return b.String()
}

// Diagnostics is all that is wrong with a package's kernels.
type Diagnostics []Diagnostic

func (ds Diagnostics) Error() string {
	lines := make([]string, len(ds))
	for i, d := range ds {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}

// withoutRepeats drops a diagnostic that differs from an earlier one only in the kernel that reached it.
func (ds Diagnostics) withoutRepeats() Diagnostics {
	type key struct {
		pos, last token.Position
		message   string
	}
	seen := map[key]bool{}
	return slices.DeleteFunc(ds, func(d Diagnostic) bool {
		k := key{pos: d.Pos, message: d.Message}
		for _, c := range d.Chain { // in a library, what counts is the last call in the kernel's own folder
			if dir := filepath.Dir(d.Chain[0].Pos.Filename); filepath.Dir(c.Pos.Filename) == dir && filepath.Dir(d.Pos.Filename) != dir {
				k.last = c.Pos
			}
		}
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}

func (p *Package) problem(pos token.Pos, advice, format string, args ...any) {
	p.problems = append(p.problems, Diagnostic{Pos: p.Fset.Position(pos), Message: fmt.Sprintf(format, args...), Advice: advice})
}
