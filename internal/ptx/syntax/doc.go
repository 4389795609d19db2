// Package syntax reads PTX, NVIDIA's virtual instruction set.
//
// Scan finds a module's kernels and variables and skips all else, so it accepts
// whatever a driver does. Parse builds the whole syntax tree. Neither knows what
// an instruction means. Both accept a BOM, CRLF line ends and a final NUL. Link
// joins the trees of modules that were compiled separately.
package syntax

import "fmt"

// Limits on the input. Scan applies only MaxNesting and MaxVariableBytes.
const (
	MaxSourceBytes   = 64 << 20 // of one module
	MaxNesting       = 64       // of blocks, initialisers, operands and expressions
	MaxRegisters     = 1 << 24  // in one declaration such as %r<100>
	MaxVariableBytes = 1 << 40  // of one variable or parameter
	MaxAlign         = 1 << 30  // of one variable or parameter
)

// Error is a fault in the source text.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("PTX line %d: %s", e.Line, e.Message) }
