package launchers

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/internal/bindgen"
	"github.com/purecuda/purecuda/internal/compiler"
)

// loopUnroll is how many indices the innermost loop takes a turn: see abi.Call.Unrolled.
const loopUnroll = 4

// cpuFunction is the function through which the CPU calls a kernel, while it is written.
// The loops are in it, and not in package abi, so that Go can inline the kernel.
type cpuFunction struct {
	*kernelWriter
	locals       bindgen.Scope
	call, thread string   // variables: the *abi.Call and the gpu.Thread
	indices      []string // and the loop's
	fetch        bindgen.Text
	callee       string
	args         []string // of the callee
}

func (w *kernelWriter) writeOnCPU() {
	f := w.newCPUFunction()
	head := fmt.Sprintf("func %s(%s *%s)", w.onCPU, f.call, w.abi("Call"))
	switch w.Kind {
	case compiler.KindKernel:
		thread := w.own("gpu", "Thread")
		w.Decls.Linef("%s func(%s) {\n%sreturn func(%s %[2]s) { %[5]s }\n}\n", head, thread, f.fetch.String(), f.thread, f.invoke(0))
	case compiler.KindFor:
		w.Decls.Linef("%s {\n%s%s}\n", head, f.fetch.String(), f.loops(f.invoke(0)))
	case compiler.KindReduce:
		f.writeReduce(head)
	}
}

func (w *kernelWriter) newCPUFunction() *cpuFunction {
	// Naming the types claims the names of their packages, which no local may hide.
	callee, typeNames := w.funcName(w.Func, w.TypeArgs), make([]string, len(w.Params))
	for i, p := range w.Params {
		typeNames[i] = w.typeName(storedType(p))
	}
	w.Qualifier(module + "gpu")
	f := &cpuFunction{kernelWriter: w, locals: maps.Clone(w.Names), thread: "_"}
	for _, name := range types.Universe.Names() {
		f.locals[name] = true
	}
	for i, name := range w.Indices {
		f.indices = append(f.indices, f.claim(paramName(name, i)))
	}
	f.call = f.locals.Claim("call")

	args, passed, fetched := slices.Clone(f.indices), 0, len(w.Indices) > 0
	for i, p := range w.Params {
		if p.Kind == compiler.ParamThread && f.thread != "_" {
			args = append(args, f.thread)
			continue
		}
		name := f.claim(paramName(p.Name, len(w.Indices)+i))
		switch p.Kind {
		case compiler.ParamThread:
			f.thread = name
		case compiler.ParamShared:
			f.fetch.Linef("var %s %s", name, typeNames[i])
			name = "&" + name
		case compiler.ParamSharedSlice:
			f.fetch.Linef("%s := %s[%s](%s)", name, w.abi("SharedSlice"), typeNames[i], f.call)
			fetched = true
		default:
			f.fetch.Linef("%s := %s[%s](%s, %d)", name, w.abi("Arg"), typeNames[i], f.call, passed)
			passed, fetched = passed+1, true
		}
		args = append(args, name)
	}
	if !fetched {
		f.call = "_"
	}
	f.callee, f.args = callee, args
	return f
}

// invoke returns the call of the kernel, for the first index plus offset.
func (f *cpuFunction) invoke(offset int) string {
	args := slices.Clone(f.args)
	if offset > 0 {
		args[0] += fmt.Sprint("+", offset)
	}
	return f.callee + "(" + strings.Join(args, ", ") + ")"
}

// storedType returns the type that is named in fetching or declaring p.
func storedType(p compiler.Param) types.Type {
	if p.Kind == compiler.ParamShared || p.Kind == compiler.ParamSharedSlice {
		return p.Type.Underlying().(interface{ Elem() types.Type }).Elem()
	}
	return p.Type
}

func (f *cpuFunction) claim(name string) string { return f.locals.Claim(name, name+"Arg") }

// loops returns a loop for each index, around statements. Unless it is a reduction, an unrolled loop comes before the innermost.
func (f *cpuFunction) loops(statements string) string {
	var text bindgen.Text
	at, end := f.locals.Claim("at"), f.locals.Claim("end")
	text.Linef("%s := %s.Index", at, f.call)
	for axis, i := range slices.Backward(f.indices) {
		start, note := fmt.Sprintf("%s, %s := %s.Range(%d)", i, end, f.call, axis), fmt.Sprintf("%s[%d] = %s", at, axis, i)
		if axis == 0 && f.Reduce == nil {
			text.Linef("%s\n%s.Unrolled(%d, func() {})", start, f.call, loopUnroll)
			text.Linef("for ; %s < %s-%d; %[1]s += %[4]d {\n%[5]s", i, end, loopUnroll-1, loopUnroll, note)
			for offset := range loopUnroll {
				text.Linef("%s", f.invoke(offset))
			}
			text.Linef("}")
			start = ""
		}
		text.Linef("for %s; %s < %s; %[2]s++ {\n%[4]s", start, i, end, note)
	}
	text.Linef("%s%s", statements, strings.Repeat("\n}", len(f.indices)))
	return text.String()
}

func (f *cpuFunction) writeReduce(head string) {
	typ, combined := f.typeName(f.Reduce.Type), f.combination()
	maps.Copy(f.locals, f.Names)
	total, value, begun := f.locals.Claim("total"), f.locals.Claim("value"), f.locals.Claim("begun")
	declare, step := "", total+" += "+f.invoke(0)
	if f.Reduce.Op != "+" { // the first result stands in for an identity
		declare = begun + " := false\n"
		step = fmt.Sprintf("%[1]s := %[2]s\nif %[3]s {\n%[1]s = %[4]s(%[5]s, %[1]s)\n}\n%[5]s, %[3]s = %[1]s, true", value, f.invoke(0), begun, f.combine, total)
	}
	f.Decls.Linef("%s (%s %s) {\n%s%s%sreturn %[2]s\n}\n", head, total, typ, f.fetch.String(), declare, f.loops(step))

	operands := maps.Clone(f.Names)
	a, b := operands.Claim("a", "left"), operands.Claim("b", "right")
	f.Decls.Linef("func %s(%s, %s %s) %[4]s { return %[5]s }\n", f.combine, a, b, typ, fmt.Sprintf(combined, a, b))
}

// combination returns the expression that combines two results, with a %s for each.
func (f *cpuFunction) combination() string {
	r := f.Reduce
	_, hidden := f.declared[r.Op]
	switch {
	case r.Operator != nil:
		return f.funcName(r.Operator.Func, r.Operator.TypeArgs) + "(%s, %s)"
	case r.Op == "+":
		return "%s + %s"
	case hidden: // the package has a min or a max of its own
		return f.Qualifier("slices") + "." + bindgen.Exported(r.Op) + "([]" + f.typeName(r.Type) + "{%s, %s})"
	}
	return r.Op + "(%s, %s)"
}
