package launchers

import (
	"fmt"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/bindgen"
	"github.com/purecuda/purecuda/internal/compiler"
)

// signature is a function's parameters while they are gathered.
type signature struct{ names, types []string }

func (s *signature) add(name, typ string) string {
	s.names, s.types = append(s.names, name), append(s.types, typ)
	return name
}

func (w *kernelWriter) writeLauncher() {
	// The function's parameters keep their names, unless they would hide what the body uses. The launcher's own take what is left.
	locals := bindgen.Scope{w.spec: true, w.onCPU: true, w.combine: true}
	for _, pkg := range []string{"gpu/abi", "driver", "views"} {
		locals[w.Qualifier(module+pkg)] = true
	}
	names := make([]string, len(w.Params))
	for i, p := range w.Params {
		if name := paramName(p.Name, len(w.Indices)+i); isPassed(p) {
			names[i] = locals.Claim(name, name+"Arg")
		}
	}

	var sig signature
	var body bindgen.Text
	launch := locals.Claim("l", "launch")
	begin := []string{w.spec, sig.add(locals.Claim("s", "stream"), "*"+w.own("driver", "Stream"))}
	body.Linef("var %s %s", launch, w.abi("Launch"))
	var run string
	switch w.Kind {
	case compiler.KindKernel:
		cfg := sig.add(locals.Claim("cfg", "config"), w.own("driver", "LaunchConfig"))
		body.List(launch+".Begin(", begin, ")")
		run = fmt.Sprintf("%s.RunThreads(%s, %s)", launch, cfg, w.onCPU)
	case compiler.KindFor:
		body.List(launch+".Begin(", slices.Concat(begin, w.addCounts(&sig, locals)), ")")
		run = fmt.Sprintf("%s.RunLoop(%s)", launch, w.onCPU)
	case compiler.KindReduce:
		dst := sig.add(locals.Claim("dst", "result"), w.memOf(w.Reduce.Type))
		body.List(w.abi("BeginReduce")+"(", slices.Concat([]string{"&" + launch}, begin, []string{dst}, w.addCounts(&sig, locals)), ")")
		run = fmt.Sprintf("%s(&%s, %s, %s)", w.abi("RunReduce"), launch, w.onCPU, w.combine)
	}
	for i, p := range w.Params {
		if isPassed(p) {
			typ, call := w.pass(p, names[i], "&"+launch)
			sig.add(names[i], typ)
			body.Linef("%s", call)
		}
	}
	w.Decls.Comment(w.doc())
	w.Decls.List("func "+w.Name+"(", bindgen.Grouped(sig.names, sig.types), ") error {")
	w.Decls.Linef("%sreturn %s\n}\n", body.String(), run)
}

// addCounts adds a parameter for each index: n, or for i and j, ni and nj.
func (w *kernelWriter) addCounts(sig *signature, locals bindgen.Scope) (counts []string) {
	for _, index := range w.Indices {
		name := "n" + index
		if len(w.Indices) == 1 {
			name = "n"
		} else if len(index) > 1 {
			name = "n" + bindgen.Exported(index)
		}
		counts = append(counts, sig.add(locals.Claim(name, "count"), "int"))
	}
	return counts
}

func (f *file) memOf(elem types.Type) string {
	return f.own("devmem", "Mem") + "[" + f.typeName(elem) + "]"
}

// pass returns the launcher's type for p, and the call that gives it to the launch.
func (f *file) pass(p compiler.Param, name, launch string) (typ, call string) {
	access := f.own("driver", "Read")
	if p.Written {
		access = f.own("driver", "Write")
	}
	give := func(function, value string) string {
		return fmt.Sprintf("%s(%s, %q, %s, %s)", f.abi(function), launch, name, value, access)
	}
	switch p.Kind {
	case compiler.ParamSlice:
		return f.memOf(p.Elem), give("Slice", name)
	case compiler.ParamPointer:
		return f.memOf(p.Elem), give("Pointer", fmt.Sprintf("%s, %d", name, p.MinLen))
	case compiler.ParamView:
		view := types.Unalias(p.Type).(*types.Named)
		typeArgs := ""
		if view.TypeArgs().Len() > 0 {
			typeArgs = "[" + f.typeName(view.TypeArgs().At(0)) + "]"
		}
		switch kind := view.Obj().Name(); kind {
		case "Matrix":
			return f.own("views", "View") + typeArgs, give("View", f.own("views", "MatrixOf")+"("+name+")")
		case "PtrAndStride":
			return f.own("views", kind) + typeArgs, give(kind, name)
		default:
			return f.own("views", kind) + typeArgs, give("View", name)
		}
	default:
		return f.typeName(p.Type), fmt.Sprintf("%s(%s, %s)", f.abi("Value"), launch, name)
	}
}

func (w *kernelWriter) doc() string {
	return comment(w.Name, w.Func, w.Doc, fmt.Sprintf("launches %s in %s.", w.funcName(w.Func, w.TypeArgs), fileName(w.Pos)))
}

func fileName(pos token.Position) string { return bindgen.Printable(filepath.Base(pos.Filename)) }

// comment returns that of what is generated for fn, whose own is doc. It begins with the name, as linters want.
func comment(name string, fn *types.Func, doc, what string) string {
	doc = strings.TrimSpace(doc)
	if rest, ok := strings.CutPrefix(doc, fn.Name()+" "); ok {
		return name + " " + rest + "\n\nIt " + what
	}
	return strings.TrimSpace(name + " " + what + "\n\n" + doc)
}
