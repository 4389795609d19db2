// Package callsite tells where a program called into purecuda, for error messages.
package callsite

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

const module = "github.com/purecuda/purecuda/"

// A Stack is a call stack, kept unresolved because few are ever printed.
type Stack []uintptr

// Here returns the stack of its caller.
func Here() Stack {
	var pcs [32]uintptr
	return append(Stack(nil), pcs[:runtime.Callers(2, pcs[:])]...)
}

// String names the outermost library function or generated launcher on the stack and the line that called it,
// as in "devmem.Alloc at /src/main.go:12".
func (s Stack) String() string {
	call, file, line := s.Caller()
	if file == "" {
		return call
	}
	return fmt.Sprintf("%s at %s:%d", call, file, line)
}

// Caller returns the parts of String. The file is empty if the stack has no line of the program.
func (s Stack) Caller() (call, file string, line int) {
	call = "purecuda"
	for frames, more := runtime.CallersFrames(s), len(s) > 0; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		switch {
		case inLibrary(frame), IsGenerated(frame.File):
			call = shortName(frame.Function)
		case !isRuntime(frame):
			return call, frame.File, frame.Line
		}
	}
	return call, "", 0
}

// IsGenerated reports whether a file has the name that purecuda's generators give their Go code.
// Its header would tell more, but a program does not have its sources.
func IsGenerated(file string) bool { return strings.HasSuffix(file, "_gen.go") }

func isRuntime(f runtime.Frame) bool {
	return strings.HasPrefix(f.Function, "runtime.") || strings.HasPrefix(f.Function, "sync.")
}

func inLibrary(f runtime.Frame) bool {
	pkg, ok := strings.CutPrefix(f.Function, module)
	return ok && !strings.HasSuffix(f.File, "_test.go") && !strings.HasPrefix(pkg, "examples/") && !strings.HasPrefix(pkg, "cmd/")
}

var decoration = strings.NewReplacer("[...]", "", "(*", "", ")", "")

func shortName(function string) string { return path.Base(decoration.Replace(function)) }
