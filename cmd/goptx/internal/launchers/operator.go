package launchers

import (
	"fmt"
	"maps"
	"slices"

	"github.com/purecuda/purecuda/internal/bindgen"
	"github.com/purecuda/purecuda/internal/compiler"
)

// The kernels of package algo have no launchers, since algo launches them itself and has other Go for the CPU.
// That also spares every user's build from compiling each of their instances for the host.

// claimSpecs returns a variable's name for each kernel.
func (f *file) claimSpecs(kernels []Kernel) (specs []string) {
	for _, k := range kernels {
		specs = append(specs, f.Names.Claim(bindgen.Unexported(k.Name)+"Kernel"))
	}
	return specs
}

func (f *file) writeSpecs(kernels []Kernel, specs []string) {
	for i, k := range kernels {
		w := &kernelWriter{file: f, Kernel: k.Kernel, spec: specs[i]}
		w.writeSpec(f.EmbedPTX(k.Name, k.Stem, w.spec+".Module()"))
	}
}

// mention names the kernels' functions, so that tools see that they are used. Go compiles no function that is named _.
func (f *file) mention(kernels []Kernel) {
	if len(kernels) == 0 {
		return
	}
	f.Decls.Linef("// The kernels are compiled from these functions.\nfunc _() {")
	for _, k := range kernels {
		f.Decls.Linef("_ = %s", f.funcName(k.Func, k.TypeArgs))
	}
	f.Decls.Linef("}\n")
}

// addOperator declares the algo.Op of a user's operator.
func (f *file) addOperator(op compiler.Operator, kernels []Kernel) {
	specs, typ, combine := f.claimSpecs(kernels), f.typeName(op.Type), f.funcName(op.Func, op.TypeArgs)
	f.Decls.Comment(comment(op.Name, op.Func, op.Doc, fmt.Sprintf("is %s in %s, for package algo.", combine, fileName(op.Pos))))
	f.Decls.Linef("var %s = %s[%s](%s(%s[%[3]s]{", op.Name, f.own("algo", "Op"), typ, f.abi("NewOp"), f.abi("Operator"))
	f.Decls.Linef("Name: %q,", op.Name)
	if len(kernels) > 0 {
		f.Decls.Linef("Revision: %d,", kernels[0].Algorithm.Revision)
	}
	f.Decls.Linef("Combine: %s,", combine)
	if op.Identity != nil {
		f.Decls.Linef("Identity: %s,", f.funcName(op.Identity, op.TypeArgs[:op.Identity.Signature().TypeParams().Len()]))
	}
	if op.Commutative {
		f.Decls.Linef("Commutative: true,")
	}
	f.Decls.Linef("Kernels: map[string]*%s{", f.abi("Kernel"))
	for i, k := range kernels {
		f.Decls.Linef("%q: %s,", k.Func.Name(), specs[i])
	}
	f.Decls.Linef("},\n}))\n")
	f.writeSpecs(kernels, specs)
}

// addBuiltins writes, for each of algo's generic kernels, the function that returns its instance for an operator.
// The size of the element is a constant there, so a program has no kernels for sizes that it does not use.
func (f *file) addBuiltins(kernels []Kernel) {
	for len(kernels) > 0 {
		fn := kernels[0].Func
		n := slices.IndexFunc(kernels, func(k Kernel) bool { return k.Func != fn })
		if n < 0 {
			n = len(kernels)
		}
		name, specs, cases := f.Names.Claim(fn.Name()+"Kernel"), f.claimSpecs(kernels[:n]), map[int]string{}
		for i, k := range kernels[:n] {
			cases[k.Algorithm.ElemSize] += fmt.Sprintf("case %d:\nreturn %s\n", k.Algorithm.Builtin, specs[i])
		}
		f.Decls.Comment(fmt.Sprintf("%s returns %s as it was compiled for op.", name, fn.Name()))
		f.Decls.Linef("func %s[T any](op *%s[T]) *%s {", name, f.own("algo/internal/operator", "Op"), f.abi("Kernel"))
		f.Decls.Linef("switch %s.Sizeof(*new(T)) {", f.Qualifier("unsafe"))
		for _, size := range slices.Sorted(maps.Keys(cases)) {
			f.Decls.Linef("case %d:\nswitch op.Builtin {\n%s}", size, cases[size])
		}
		f.Decls.Linef("}\nreturn op.Kernels[%q]\n}\n", fn.Name())
		f.writeSpecs(kernels[:n], specs)
		kernels = kernels[n:]
	}
}
