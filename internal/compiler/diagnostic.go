package compiler

import (
	"fmt"
	"go/token"
	"strings"
)

// A Diagnostic is something that cannot be compiled.
type Diagnostic struct {
	Pos     token.Position
	Message string
	Advice  string // what to write instead
	Chain   []Call // the calls that lead from the kernel to Pos
}

// A Call is one step from a kernel to a Diagnostic.
type Call struct {
	Caller, Callee string
	Pos            token.Position
}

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
