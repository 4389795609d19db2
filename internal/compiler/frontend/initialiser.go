package frontend

import (
	"encoding/binary"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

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
