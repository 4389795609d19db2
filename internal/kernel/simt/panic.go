package simt

import (
	"fmt"
	"iter"
	"path"
	"runtime"
	"runtime/debug"
	"strings"
)

// A Panic is one that ended a thread.
type Panic struct {
	Message      string
	File         string // the package's import path, a slash and the file's base name
	Line         int
	Index, Block [3]int // the loop's indices, or the thread's position and its block's
}

func (p *Panic) Error() string { return p.Message }

// newPanic describes the panic that the calling goroutine is recovering from.
func newPanic(value any, index, block [3]int) *Panic {
	p := &Panic{Message: fmt.Sprint(value), Index: index, Block: block}
	for frame := range callers() {
		if pkg := packageOf(frame.Function); !isSupport(pkg, frame.File) {
			p.File, p.Line = pkg+"/"+path.Base(frame.File), frame.Line
			break
		}
	}
	return p
}

// callers iterates over the goroutine's stack, from the innermost call on.
func callers() iter.Seq[runtime.Frame] {
	return func(yield func(runtime.Frame) bool) {
		var pcs [512]uintptr // deeper than the compiler lets a kernel go
		frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs[:])])
		for frame, more := frames.Next(); yield(frame) && more; {
			frame, more = frames.Next()
		}
	}
}

// isSupport reports whether a frame is the runtime's or this library's, and so not the place to report.
// It goes by the file, since a closure that was inlined is named after its caller.
func isSupport(pkg, file string) bool {
	_, self, _, _ := runtime.Caller(0)
	root := strings.TrimSuffix(self, "internal/kernel/simt/panic.go")
	switch dir := path.Dir(file); dir {
	case root + "gpu", root + "internal/kernel/intrinsic", root + "internal/kernel/simt":
		return !strings.HasSuffix(file, "_test.go")
	}
	return pkg == "runtime" || strings.HasPrefix(pkg, "internal/runtime/")
}

// packageOf returns the import path in a function's name, such as example.com/p.(*T[...]).f.
func packageOf(function string) string {
	dir, name := path.Split(function)
	name, _, _ = strings.Cut(name, ".")
	pkg := dir + strings.ReplaceAll(name, "%2e", ".")
	if info, ok := debug.ReadBuildInfo(); ok && pkg == "main" && info.Path != "" {
		return info.Path
	}
	return pkg
}

// Tuple formats indices for a message: 7, or (7, 0, 2).
func Tuple(indices []int) string {
	if len(indices) == 1 {
		return fmt.Sprint(indices[0])
	}
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(indices), "[]"), " ", ", ") + ")"
}
