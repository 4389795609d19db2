package frontend

import (
	"encoding/binary"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A constantVariable is a package variable as read-only data, or the reason why it cannot be that.
type constantVariable struct {
	object  *object
	refusal *reason
	deep    bool // it points at memory that Go code could write
}

const passItAdvice = "Pass its value as a parameter, or give it a constant initialiser and never write it."

func (k *kernel) constantVariable(g *ssa.Global) *constantVariable {
	if c := k.constants[g]; c != nil {
		return c
	}
	c := &constantVariable{}
	k.constants[g] = c
	name, t := g.Pkg.Pkg.Name()+"."+g.Name(), elemOf(g.Type())
	refuse := func(format string, args ...any) *constantVariable {
		c.refusal = &reason{message: "the package variable " + name + " " + fmt.Sprintf(format, args...), advice: passItAdvice}
		return c
	}
	pkg := k.source.Package(g.Pkg.Pkg)
	if err, broken := pkg.Broken[g.Object()]; broken {
		c.refusal = brokenCode(err)
		return c
	}
	e := &evaluator{kernel: k, info: pkg.Info, variable: c}
	data := e.allocate(name, t)
	if sizeOf(t) == 0 {
		c.object = data.object
		return c
	}
	if text, ok := runtimeErrors[g.String()]; ok {
		e.pointAt(data, k.constantBox(types.Typ[types.String], constant.MakeString(text)))
		c.object = data.object
		return c
	}
	var init *types.Initializer
	if !pkg.HostOnly {
		if i := slices.IndexFunc(pkg.Info.InitOrder, func(init *types.Initializer) bool { return init.Lhs[0] == g.Object() && len(init.Lhs) == 1 }); i >= 0 {
			init = pkg.Info.InitOrder[i]
		}
	}
	isConstant := init != nil && !e.tooLarge && e.evaluate(data, t, init.Rhs)
	switch {
	case e.tooLarge:
		return refuse("has more than %d bytes", maxConstantBytes)
	case !isConstant:
		return refuse("has no constant initialiser")
	}
	if w := k.firstWrite(g, c.deep); w != nil && w.certain {
		return refuse("is written at %s", k.position(w.pos))
	} else if w != nil {
		return refuse("may be written by way of %s", k.position(w.pos))
	}
	c.object = data.object
	return c
}

// runtimeErrors has the variables that the linker sets, with their messages.
var runtimeErrors = map[string]string{
	"math/bits.divideError":   divideByZero,
	"math/bits.overflowError": "runtime error: integer overflow",
}

// An evaluator turns an initialiser into data.
type evaluator struct {
	*kernel
	info     *types.Info
	variable *constantVariable
	bytes    int64
	tooLarge bool
}

// A place is where in some data a value goes. factAt is the same place as facts count it.
type place struct {
	object         *object
	offset, factAt int64
}

func (p place) field(offset int64) place {
	return place{p.object, p.offset + offset, p.factAt + offset}
}

func (p place) element(i, size int64) place { return place{p.object, p.offset + i*size, p.factAt} }

func (p place) put(bits uint64, size int64) {
	copy(p.object.data.Data[p.offset:p.offset+size], binary.LittleEndian.AppendUint64(nil, bits))
}

func (e *evaluator) allocate(name string, t types.Type) place {
	size := max(sizeOf(t), 1)
	if e.bytes += size; size > maxConstantBytes || e.bytes > maxConstantBytes {
		e.tooLarge, size = true, 1
	}
	return place{object: &object{data: &ir.Global{Name: name, Size: size, Align: max(alignOf(t), 16), Data: make([]byte, size)}}}
}

// pointAt stores a pointer to o, or an interface if o is a box.
func (e *evaluator) pointAt(p place, o *object) {
	if isBox(o) {
		p.put(uint64(e.typeID(o.dynamic)), wordSize)
		p = p.field(wordSize)
	}
	if isFunction(o) {
		p.put(plainFunction, wordSize)
	} else {
		p.object.data.Pointers = append(p.object.data.Pointers, ir.Reloc{Offset: p.offset, Target: o.data})
	}
	p.object.contents.add(pointerTo(o).placedAt(p.factAt))
}

// evaluate stores x as a t, and reports whether it is made of constants alone.
func (e *evaluator) evaluate(p place, t types.Type, x ast.Expr) bool {
	x = ast.Unparen(x)
	tv := e.info.Types[x]
	switch {
	case tv.IsNil():
		return true
	case types.IsInterface(t) && !types.IsInterface(tv.Type):
		if tv.Value != nil {
			e.pointAt(p, e.constantBox(types.Default(tv.Type), tv.Value))
			return true
		}
		box := e.allocate("interface", tv.Type)
		box.object.dynamic = tv.Type
		e.pointAt(p, box.object)
		return !e.tooLarge && e.evaluate(box, tv.Type, x)
	case tv.Value != nil:
		e.putConstant(p, t, tv.Value)
		return true
	}
	switch x := x.(type) {
	case *ast.CompositeLit:
		return e.composite(p, t, x)
	case *ast.UnaryExpr:
		literal, ok := ast.Unparen(x.X).(*ast.CompositeLit)
		return ok && x.Op == token.AND && e.composite(p, t, literal)
	case *ast.CallExpr:
		return e.call(p, t, x)
	case *ast.Ident:
		return e.named(p, e.info.Uses[x])
	case *ast.SelectorExpr:
		return e.info.Selections[x] == nil && e.named(p, e.info.Uses[x.Sel])
	}
	return false
}

func (e *evaluator) named(p place, obj types.Object) bool {
	switch obj := obj.(type) {
	case *types.Func:
		if obj.Signature().TypeParams().Len() == 0 {
			e.pointAt(p, e.functionObject(e.source.SSA.FuncValue(obj)))
			return true
		}
	case *types.Var:
		if other := e.constantVariable(e.source.SSA.Package(obj.Pkg()).Var(obj.Name())); other.object != nil && !HasPointers(obj.Type()) {
			copy(p.object.data.Data[p.offset:], other.object.data.Data[:sizeOf(obj.Type())])
			return true
		}
	}
	return false
}

func (e *evaluator) composite(p place, t types.Type, x *ast.CompositeLit) bool {
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		to := e.allocate("literal", u.Elem())
		e.variable.deep = true
		e.pointAt(p, to.object)
		return !e.tooLarge && e.composite(to, u.Elem(), x)
	case *types.Struct:
		fields := fieldsOf(u)
		for i, value := range x.Elts {
			if pair, ok := value.(*ast.KeyValueExpr); ok {
				i, value = slices.IndexFunc(fields, func(f *types.Var) bool { return f.Name() == pair.Key.(*ast.Ident).Name }), pair.Value
			}
			if fields[i].Name() != "_" && !e.evaluate(p.field(offsetOf(u, i)), fields[i].Type(), value) {
				return false
			}
		}
		return true
	case *types.Slice:
		n := int64(0)
		for i := range e.elements(x) {
			n = max(n, i+1)
		}
		p = e.slice(p, u.Elem(), n)
	case *types.Array:
	default:
		return false
	}
	for i, value := range e.elements(x) {
		if e.tooLarge || !e.evaluate(p.element(i, sizeOf(elemOf(t))), elemOf(t), value) {
			return false
		}
	}
	return true
}

// slice stores a slice of n new elements, and returns the first.
func (e *evaluator) slice(p place, elem types.Type, n int64) place {
	elements := e.allocate("literal", types.NewArray(elem, n))
	e.variable.deep = true
	e.pointAt(p, elements.object)
	p.field(wordSize).put(uint64(n), wordSize)
	p.field(2*wordSize).put(uint64(n), wordSize)
	return elements
}

// elements yields the indices and values of an array or slice literal.
func (e *evaluator) elements(x *ast.CompositeLit) func(yield func(int64, ast.Expr) bool) {
	return func(yield func(int64, ast.Expr) bool) {
		i := int64(-1)
		for _, value := range x.Elts {
			i++
			if pair, ok := value.(*ast.KeyValueExpr); ok {
				i, _ = constant.Int64Val(constant.ToInt(e.info.Types[pair.Key].Value))
				value = pair.Value
			}
			if !yield(i, value) {
				return
			}
		}
	}
}

// call evaluates a conversion that changes no bits, []byte of a constant, or a call of one of the wrappers.
func (e *evaluator) call(p place, t types.Type, x *ast.CallExpr) bool {
	if len(x.Args) != 1 {
		return false
	}
	arg := e.info.Types[x.Args[0]]
	isText := arg.Value != nil && arg.Value.Kind() == constant.String
	if e.info.Types[x.Fun].IsType() {
		if isText && isA[*types.Slice](t) && sizeOf(elemOf(t)) == 1 {
			text := constant.StringVal(arg.Value)
			copy(e.slice(p, elemOf(t), int64(len(text))).object.data.Data, text)
			return !e.tooLarge
		}
		return (arg.IsNil() || types.IsInterface(t) || types.Identical(t.Underlying(), arg.Type.Underlying())) && e.evaluate(p, t, x.Args[0])
	}
	fn := typeutil.StaticCallee(e.info, x)
	if fn == nil || fn.Pkg() == nil {
		return false
	}
	wrapper := fn.Pkg().Scope().Lookup(wrappers[fn.FullName()])
	if wrapper == nil {
		return false
	}
	field, box := e.allocate(wrapper.Name(), wrapper.Type()), e.allocate("interface", types.NewPointer(wrapper.Type()))
	box.object.dynamic = types.NewPointer(wrapper.Type())
	if isText {
		text := constant.StringVal(arg.Value)
		box.object.text = &text
	}
	e.pointAt(box, field.object)
	e.pointAt(p, box.object)
	return e.evaluate(field, fieldsOf(wrapper.Type())[0].Type(), x.Args[0])
}

// wrappers has the functions that return, in an interface, a pointer to a struct that holds their argument and never changes.
var wrappers = map[string]string{"errors.New": "errorString", "image/color.ModelFunc": "modelFunc"}

func (e *evaluator) putConstant(p place, t types.Type, c constant.Value) {
	if is(t, types.IsString) {
		if text := constant.StringVal(c); text != "" {
			e.pointAt(p, e.stringObject(text))
			p.field(wordSize).put(uint64(len(text)), wordSize)
		}
		return
	}
	for i, s := range e.scalarsOf(t) {
		p.field(s.offset).put(constantBits(c, t, i), s.typ.Size())
	}
}

// constantBits returns a bool or a number as its bits. Part 1 is the imaginary part.
func constantBits(c constant.Value, t types.Type, part int) uint64 {
	size := sizeOf(t)
	switch {
	case is(t, types.IsBoolean):
		if constant.BoolVal(c) {
			return 1
		}
		return 0
	case is(t, types.IsInteger) || isUnsafePointer(t):
		if x, exact := constant.Int64Val(constant.ToInt(c)); exact {
			return uint64(x)
		}
		x, _ := constant.Uint64Val(constant.ToInt(c))
		return x
	case is(t, types.IsComplex):
		size /= 2
	}
	if part == 0 {
		c = constant.Real(c)
	} else {
		c = constant.Imag(c)
	}
	// A constant that rounds to zero is +0, whatever its sign.
	if size == 4 {
		x, _ := constant.Float32Val(c)
		return uint64(math.Float32bits(x + 0))
	}
	x, _ := constant.Float64Val(c)
	return math.Float64bits(x + 0)
}

// stringObject returns the bytes of text, which a zero follows for printf.
func (k *kernel) stringObject(text string) *object {
	if k.strings[text] == nil {
		k.strings[text] = &object{data: &ir.Global{Name: "string", Size: int64(len(text)) + 1, Align: 1, Data: append([]byte(text), 0)}}
	}
	return k.strings[text]
}

// constantBox returns the box of an interface that holds c, or the zero t if c is nil.
func (k *kernel) constantBox(t types.Type, c constant.Value) *object {
	e := &evaluator{kernel: k}
	box := e.allocate("interface", t)
	box.object.dynamic = t
	if c != nil {
		e.putConstant(box, t, c)
		if c.Kind() == constant.String && types.Unalias(t) == t.Underlying() {
			text := constant.StringVal(c)
			box.object.text = &text
		}
	}
	return box.object
}
