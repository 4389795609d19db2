package nvrtc

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// ErrNotFound means that the NVRTC library is not installed, or that the program was built without CUDA support.
var ErrNotFound = errors.New("NVRTC is not available")

// A CompileError is NVRTC's refusal of a source or of its options.
// It prints as one line, with the first error in the log; %+v prints the whole log.
type CompileError struct {
	// Status is NVRTC's name for the failure, such as "NVRTC_ERROR_COMPILATION".
	Status string
	// Log is all that the compiler wrote.
	Log string
}

// errorLineRE matches the first line of an error from any of the compiler's stages.
var errorLineRE = regexp.MustCompile(`(?m)^(?:\S.*[: ])?(?:error|fatal)(?: #[\w-]+)? *:.*`)

func (e *CompileError) Error() string {
	lines := errorLineRE.FindAllString(e.Log, -1)
	if len(lines) == 0 {
		first, _, _ := strings.Cut(strings.TrimSpace(e.Log), "\n")
		return strings.TrimSuffix(e.Status+": "+first, ": ")
	}
	msg := strings.TrimSpace(lines[0])
	// The log quotes the offending line, in which a byte order mark is invisible.
	if strings.Contains(e.Log, bom) {
		msg += ": NVRTC cannot read a file that starts with a BOM; remove it, or pass the text with Header"
	}
	if len(lines) > 1 {
		msg += fmt.Sprintf(" (and %d more; %%+v prints the log)", len(lines)-1)
	}
	return msg
}

// Format implements [fmt.Formatter].
func (e *CompileError) Format(f fmt.State, verb rune) {
	if verb == 'v' && f.Flag('+') {
		fmt.Fprintf(f, "%s\n%s", e.Status, e.Log)
		return
	}
	fmt.Fprintf(f, fmt.FormatString(f, verb), e.Error())
}
