package frontend

import (
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A callee is what a call comes to. One of its fields is set.
type callee struct {
	intrinsic *intrinsic
	unit      *unit
	operator  *unit // a user's operator or its identity, which keeps its own Mode
	frame     *frame
	refusal   *reason
}

// A callKey names a call. A panic makes one for each type whose Error or String method it may need.
type callKey struct {
	instr ssa.Instruction
	fn    *ssa.Function
}

// candidates returns the functions that a call may reach, as far as is known.
func (f *frame) candidates(call *ssa.CallCommon) (fns []*ssa.Function) {
	known := f.factsOf(call.Value)
	f.work += instructionWork * len(known) * len(known)
	if call.IsInvoke() {
		for _, t := range known.dynamicTypes() {
			fns = append(fns, f.method(t, call.Method.Pkg(), call.Method.Name()))
		}
		return slices.DeleteFunc(fns, func(fn *ssa.Function) bool { return fn == nil })
	}
	for _, o := range known.objects(isFunction) {
		if !slices.Contains(fns, o.fn) {
			fns = append(fns, o.fn)
		}
	}
	return fns
}

// method returns a method of t, or nil.
func (p *Program) method(t types.Type, pkg *types.Package, name string) *ssa.Function {
	if selection := p.source.SSA.MethodSets.MethodSet(t).Lookup(pkg, name); selection != nil {
		return p.source.SSA.MethodValue(selection)
	}
	return nil
}

func (f *frame) analyseCall(call *ssa.Call) facts {
	common := call.Common()
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		return f.analyseBuiltin(builtin.Name(), call)
	}
	fns := f.candidates(common)
	if len(fns) != 1 {
		return nil
	}
	var args []facts
	value := f.factsOf(common.Value)
	if common.IsInvoke() {
		args = append(args, value.unboxed(fns[0].Signature.Recv().Type()))
	}
	for _, arg := range common.Args {
		args = append(args, f.factsOf(arg))
	}
	var through *object
	if common.StaticCallee() == nil {
		through = value[0].object
	}
	c := f.calleeOf(callKey{call, fns[0]}, through)
	if c.frame != nil {
		environment := environmentOf(fns[0])
		for i, free := range fns[0].FreeVars {
			for _, closure := range value.objects(isFunction) {
				c.frame.flowsTo(free, closure.contents.part(offsetOf(environment, i), free.Type()))
			}
		}
	}
	return f.pass(c, args)
}

// pass gives a callee its arguments, and returns its results.
func (f *frame) pass(c *callee, args []facts) (results facts) {
	switch {
	case c.intrinsic != nil && c.intrinsic.writes:
		f.store(args[0], nil)
	case c.frame != nil:
		for i, param := range c.frame.fn.Params {
			c.frame.flowsTo(param, args[i])
		}
		c.frame.analyse()
		return c.frame.results
	case c.unit != nil:
		for _, in := range c.unit.inputs {
			if in.object.written {
				f.store(in.given(args), nil)
			}
		}
		for _, result := range c.unit.root.results {
			i := slices.IndexFunc(c.unit.inputs, func(in input) bool { return in.object == result.object })
			if i < 0 {
				results.add(facts{result})
				continue
			}
			for _, arg := range c.unit.inputs[i].given(args) { // where in pointer-free memory it points does not matter
				results.add(facts{{result.at, arg.target}})
			}
		}
	}
	return results
}

func (f *frame) calleeOf(key callKey, through *object) *callee {
	if f.callees[key] == nil {
		f.callees[key] = f.resolve(key.fn, key.instr, through)
	}
	return f.callees[key]
}

func (f *frame) resolve(fn *ssa.Function, call ssa.Instruction, through *object) *callee {
	if in := findIntrinsic(fn); in != nil {
		return &callee{intrinsic: in}
	}
	if u := f.userFunction(fn); u != nil {
		return &callee{operator: u}
	}
	if qualifiedName(f.fn) == "math.pow" && qualifiedName(fn) == "math.Pow" { // the only recursion in package math
		return &callee{unit: f.supportUnit("PowOfNegativeZero")}
	}
	if name, ok := inAssembly[qualifiedName(fn)]; ok {
		return &callee{unit: f.supportUnit(name)}
	}
	if !f.hasBody(fn) {
		return &callee{refusal: f.whyNoBody(fn)}
	}
	if r := f.checkDepth(fn, through); r != nil {
		return &callee{refusal: r}
	}
	if canBeUnit(fn) {
		if u := f.unitOf(Function{fn, f.Mode}, f, call); !u.needsCaller {
			return &callee{unit: u}
		}
	}
	next := f.newFrame(fn, f, call)
	next.through = through
	return &callee{frame: next}
}

// userFunction returns the user's function that fn stands for in a kernel of package algo, or nil.
func (k *kernel) userFunction(fn *ssa.Function) *unit {
	switch {
	case k.operator == nil:
	case qualifiedName(fn) == OperatorPath+".userCombine":
		return k.units[k.operator.Operator]
	case qualifiedName(fn) == OperatorPath+".userIdentity":
		return k.units[Function{k.operator.Identity, k.operator.Operator.Mode}]
	}
	return nil
}

// inAssembly has the functions of the standard library that have no Go version for the target, with those of package support that do the same.
var inAssembly = map[string]string{
	"internal/bytealg.Compare": "CompareBytes", "internal/bytealg.CompareString": "CompareStrings",
	"internal/bytealg.IndexByte": "IndexInBytes", "internal/bytealg.IndexByteString": "IndexInString",
}

// canBeUnit reports whether fn can be analysed without its callers, as far as its signature tells.
func canBeUnit(fn *ssa.Function) bool {
	if len(fn.FreeVars) > 0 || hidesPosition(fn) || !hasShallowParams(fn) {
		return false
	}
	for result := range fn.Signature.Results().Variables() {
		if !isShallow(result.Type()) || inMemory(result.Type()) {
			return false
		}
	}
	return true
}

func hasShallowParams(fn *ssa.Function) bool {
	return !slices.ContainsFunc(fn.Params, func(p *ssa.Parameter) bool { return !isShallow(p.Type()) })
}

// hidesPosition reports whether what happens in fn is reported at its caller's line.
func hidesPosition(fn *ssa.Function) bool {
	pkg := packageOf(fn)
	return pkg == nil || slices.Contains([]string{GPUPath, halfPath, intrinsicPath, warpPath}, pkg.Path())
}

// checkDepth refuses a call of fn that is recursive, or too deep.
//
// A function may be on the stack twice without recursion, as an iterator is for two nested loops.
// Then a call in between went through a function value, and the two differ in theirs.
func (f *frame) checkDepth(fn *ssa.Function, through *object) *reason {
	depth, reentries, indirect := 0, 0, through != nil
	for up := f; up != nil; up = up.caller {
		if up.fn == fn {
			reentries++
			sameValue := through != nil && through == up.through && len(fn.FreeVars) > 0
			if !indirect || sameValue || len(fn.FreeVars) == 0 && hasShallowParams(fn) || reentries > maxReentries {
				return &reason{message: displayName(fn) + " is recursive", advice: "Write it as a loop, with an array as its stack if it needs one."}
			}
		}
		depth, indirect = depth+1, indirect || up.through != nil
	}
	if depth >= maxCallDepth {
		return &reason{message: fmt.Sprintf("calls are nested more than %d deep", maxCallDepth), advice: "Use fewer levels of functions.", always: true}
	}
	return nil
}

func (p *Program) whyNoBody(fn *ssa.Function) *reason {
	pkg := p.source.Package(packageOf(fn))
	if pkg != nil {
		if origin := fn.Origin(); origin != nil {
			fn = origin
		}
		if err, broken := pkg.Broken[fn.Object()]; broken {
			return brokenCode(err)
		}
		if err := pkg.Build(); err != nil {
			return &reason{message: err.Error(), always: true}
		}
	}
	if pkg == nil || !pkg.HostOnly {
		return &reason{
			message: displayName(fn) + " is not written in Go",
			advice:  "Call a version in Go. Kernels are loaded with the build tags purego and goptx.",
		}
	}
	advice := "Do this on the host, and pass the result as a parameter."
	switch pkg.Types.Path() {
	case "fmt", "log":
		advice = "Print with println, and panic with a constant string or a number."
	case "sync":
		advice = "Use sync/atomic, or the Fetch functions and barriers of package gpu."
	case "math/big":
		advice = "Use math/bits on arrays of words."
	}
	return &reason{message: displayName(fn) + " needs the Go runtime", advice: advice}
}
